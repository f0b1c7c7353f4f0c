//! `flitsmith._native`: the commands, for the Python code beside it.

use flitsmith::command::{self, Caller};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::ffi::OsString;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How often a call looks for Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs a command without the GIL. `keywords` are JSON. Gives the exit status, the text, the JSON and the notes.
///
/// The command has a thread of its own, as Python handles signals only in its main one. After Ctrl-C a
/// simulation stops within 100 cycles, and any other work runs to its end unheeded.
#[pyfunction]
#[pyo3(signature = (name, spec, has_blank_spec, keywords))]
fn call(
    py: Python,
    name: String,
    spec: Option<OsString>,
    has_blank_spec: bool,
    keywords: &str,
) -> PyResult<(u8, String, String, Vec<String>)> {
    let keywords =
        serde_json::from_str(keywords).map_err(|it| PyValueError::new_err(it.to_string()))?;
    let (caller, (sender, receiver)) =
        (Arc::new(Caller { has_blank_spec, ..Caller::default() }), mpsc::channel());
    let (shared, receiver) = (caller.clone(), Mutex::new(receiver));
    let work = move || sender.send(command::call(&name, spec, &keywords, shared)).is_ok();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
    loop {
        match py.detach(|| receiver.lock().expect("no holder panics").recv_timeout(SIGNAL_PERIOD)) {
            Ok((status, text, json)) => {
                let notes = caller.notes.lock().expect("no holder panics").clone();
                return Ok((status, text, json.to_string(), notes));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("Flitsmith has panicked"));
            }
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals()
                    .inspect_err(|_| caller.is_cancelled.store(true, Ordering::Relaxed))?;
            }
        }
    }
}

/// Is the program `flitsmith`, started with these words. Gives its exit status.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    command::is_script(words);
    py.detach(command::main)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(call, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
