//! Proves the wheel's routes and writes its Verilog, whenever this crate is built.

mod wheel;

use flitsmith_gen::{Error, Fabric, Folder, Silent, Spec};
use std::path::Path;

fn main() -> Result<(), Error> {
    let keys = "name = 'wheel'\nrouter.data_bits = 32";
    let fabric = Fabric::new(Spec::custom(keys, wheel::Wheel(6), wheel::ThroughHub)?, &Silent)?;
    let out = std::env::var("OUT_DIR").expect("cargo sets it");
    Folder::new(&fabric, None)?.write(&Path::new(&out).join("wheel"), false)
}
