//! Elaborates a [`Spec`] into a proven [`Fabric`], and writes that as a [`Folder`] of Verilog. A
//! [`Manager`] keeps a running fabric going.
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

pub mod elaborate;
pub mod emit;
mod manager;

pub use elaborate::{Fabric, Summary};
pub use emit::Folder;
pub use flitsmith_base::{Error, ErrorKind, Progress, Silent, VERSION};
pub use flitsmith_spec::{Spec, starter_spec, topology_kinds};
pub use manager::{Bus, Manager, Reroute, Stall};
