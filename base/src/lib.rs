//! What every part of Flitsmith needs: errors with a place, text and CSV input, safe writes, outside
//! tools and progress. It knows nothing of networks or hardware.

mod decode;
mod digest;
mod error;
mod interrupt;
mod progress;
mod results;
pub mod rows;
mod safe_write;
mod scratch;
mod sheet;
mod source;
pub mod tools;
mod words;

pub use digest::digest;
pub use error::{Error, ErrorKind, parameter};
pub use interrupt::exit_when_safe;
pub use progress::{Progress, Silent};
pub use results::{check_results_folder, write_file, write_results};
pub use safe_write::write_folder;
pub use scratch::Scratch;
pub use sheet::Sheet;
pub use source::Source;
pub use words::{items, nearest, one_of};

/// The version that results and manifests carry.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
