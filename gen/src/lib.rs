//! Reads a spec, elaborates it into a proven [`Fabric`], and writes that as a folder of Verilog.
//!
//! ```
//! use flitsmith_gen::{Fabric, Folder, Silent, Spec};
//!
//! let spec = Spec::from_toml("[topology]\nkind = 'mesh'\ndims = [2, 2]", &[])?;
//! let fabric = Fabric::new(spec, &Silent)?;
//! let directory = tempfile::tempdir()?;
//! Folder::new(&fabric, None)?.write(directory.path(), false)?;
//! assert!(directory.path().join("rtl/fabric.v").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod constants;
mod error;
mod fabric;
mod folder;
mod forest;
mod hardware;
mod interrupt;
mod label;
mod manager;
mod parts;
mod progress;
mod roster;
mod routes;
mod routing_params;
mod scratch;
mod sheet;
mod source;
mod spec;
mod study;
mod summary;
mod table_file;
mod timing;

pub use error::{Error, ErrorKind};
pub use fabric::Fabric;
pub use folder::Folder;
pub use manager::{Bus, Manager, Reroute, Stall};
pub use progress::{Progress, Silent};
pub use spec::{Spec, starter_spec, topology_kinds};
pub use summary::Summary;

/// For the other Flitsmith crates; no part of the supported interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::folder::results::check_results_folder;
    pub use crate::folder::results::write_file;
    pub use crate::folder::results::write_results;
    pub use crate::folder::{
        Edges, Net, Placed, Share, Top, literal, modules, reset_of, split_port,
    };
    pub use crate::folder::{StoredFolder, digest};
    pub use crate::hardware::Hardware;
    pub use crate::interrupt::exit_when_safe;
    pub use crate::parts::Part;
    pub use crate::scratch::Scratch;
    pub use crate::sheet::Sheet;
    pub use crate::source::Source;
    pub use crate::spec::{
        BookSim, BookSimClass, OnOff, ReadWrite, items, nearest, one_of, stream_name,
    };
    pub use crate::study::{
        Analysis, Candidate, Demand, Overlay, Prices, Wish, draw, explore, export, side_by_side,
    };
}

/// The version that results and manifests carry.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
