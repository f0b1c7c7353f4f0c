//! What every part of Flitsmith needs: errors with a place, text and CSV input, safe writes, outside
//! tools and progress. It knows nothing of networks or hardware.

mod content;
mod decode;
mod digest;
mod error;
mod interrupt;
pub mod invocation;
mod progress;
mod results;
pub mod rows;
mod safe_write;
mod scratch;
mod sheet;
mod source;
pub mod tools;
mod words;

pub use content::{Content, OnDisk, Spool};
pub use digest::digest;
pub use error::{Error, ErrorKind, parameter, spelt, within};
pub use interrupt::exit_when_safe;
pub use progress::{Progress, Quiet, Silent};
pub use results::{check_results_folder, write_contents, write_file, write_results};
pub use safe_write::write_folder;
pub use scratch::Scratch;
pub use sheet::Sheet;
pub use source::Source;
pub use words::{csv_cell, items, nearest, one_of};

/// The version that results and manifests carry.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
