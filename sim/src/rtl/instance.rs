//! One running copy of a Verilated module. All the `unsafe` code in Flitsmith is here.
#![allow(unsafe_code)]

use super::netlist::Unit;
use flitsmith_base::{Error, ErrorKind};
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::Arc;

const _: () = assert!(cfg!(target_endian = "little"), "pins are read as little-endian bytes");

/// A compiled unit, with the functions of `shim.cpp`.
pub(super) struct Library {
    new: unsafe extern "C" fn(c_int, *mut *mut u8) -> *mut c_void,
    delete: unsafe extern "C" fn(*mut c_void),
    tick: unsafe extern "C" fn(*mut c_void, bool, u64) -> bool,
    edge: unsafe extern "C" fn(*mut c_void, bool, bool) -> bool,
    settle: unsafe extern "C" fn(*mut c_void) -> bool,
    cover: unsafe extern "C" fn(*mut c_void, *const c_char),
    trace: unsafe extern "C" fn(*mut c_void, *const c_char),
    /// The bytes that Verilator gives each pin.
    sizes: Vec<usize>,
}

impl Library {
    /// `path` must be what `Toolchain::library` gave for `unit`.
    pub fn open(path: &Path, unit: &Unit) -> Result<Arc<Self>, Error> {
        let size = |width: usize| match width {
            ..=64 => width.div_ceil(8).next_power_of_two(),
            _ => width.div_ceil(32) * 4,
        };
        // SAFETY: the file's name is a digest of the shim, so it has these functions. It is never
        // unloaded, as Verilator keeps thread-local state.
        let load = || unsafe {
            let library = std::mem::ManuallyDrop::new(libloading::Library::new(path)?);
            Ok(Arc::new(Self {
                new: *library.get(b"flitsmith_new")?,
                delete: *library.get(b"flitsmith_delete")?,
                tick: *library.get(b"flitsmith_tick")?,
                edge: *library.get(b"flitsmith_edge")?,
                settle: *library.get(b"flitsmith_settle")?,
                cover: *library.get(b"flitsmith_cover")?,
                trace: *library.get(b"flitsmith_trace")?,
                sizes: unit.pins.iter().map(|pin| size(pin.width)).collect(),
            }))
        };
        load().map_err(|error: libloading::Error| {
            let fix = format!("delete {}, and it is built again", path.display());
            Error::new(ErrorKind::Tool, format!("cannot load a compiled model: {error}"), fix)
        })
    }
}

pub(super) struct Instance {
    library: Arc<Library>,
    handle: *mut c_void,
    pins: Vec<*mut u8>,
}

// SAFETY: each instance has a Verilator context of its own, which the shim selects on every call.
unsafe impl Send for Instance {}

impl Instance {
    /// Its inputs, like its state, hold random bits that depend on `seed`.
    pub fn new(library: &Arc<Library>, seed: usize) -> Self {
        let mut pins = vec![std::ptr::null_mut(); library.sizes.len()];
        // SAFETY: the shim writes one pointer for each pin of the unit.
        let handle = unsafe { (library.new)(seed as c_int + 1, pins.as_mut_ptr()) };
        Self { library: library.clone(), handle, pins }
    }

    /// Another of the same library.
    pub fn twin(&self, seed: usize) -> Self {
        Self::new(&self.library, seed)
    }

    pub fn pin(&self, index: usize) -> &[u8] {
        // SAFETY: the pin lives as long as the instance, and changes only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.pins[index], self.library.sizes[index]) }
    }

    pub fn pin_mut(&mut self, index: usize) -> &mut [u8] {
        // SAFETY: as for `pin`.
        unsafe { std::slice::from_raw_parts_mut(self.pins[index], self.library.sizes[index]) }
    }

    /// Takes the clock edge that ends `cycle`. False if the logic does not settle.
    pub fn tick(&mut self, reset: bool, cycle: u64) -> bool {
        // SAFETY: the handle is live, and the shim lets no exception out.
        unsafe { (self.library.tick)(self.handle, reset, cycle) }
    }

    /// Gives the clock a level. False as for `tick`.
    pub fn edge(&mut self, is_high: bool, reset: bool) -> bool {
        // SAFETY: as for `tick`.
        unsafe { (self.library.edge)(self.handle, is_high, reset) }
    }

    /// Follows a change of inputs. False as for `tick`.
    pub fn settle(&mut self) -> bool {
        // SAFETY: as for `tick`.
        unsafe { (self.library.settle)(self.handle) }
    }

    /// Writes its coverage so far to `path`, if its library was built for that.
    pub fn cover(&mut self, path: &Path) {
        let Ok(path) = CString::new(path.as_os_str().as_encoded_bytes()) else { return };
        // SAFETY: the handle is live, and the shim lets no exception out.
        unsafe { (self.library.cover)(self.handle, path.as_ptr()) }
    }

    /// Writes a waveform to `path` until it is dropped, if its library was built for that.
    pub fn trace(&mut self, path: &Path) {
        let Ok(path) = CString::new(path.as_os_str().as_encoded_bytes()) else { return };
        // SAFETY: the handle is live, and the shim copies the path.
        unsafe { (self.library.trace)(self.handle, path.as_ptr()) }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.library.delete)(self.handle) }
    }
}
