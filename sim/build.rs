//! Passes the target on, for `cc` to find a compiler at run time.

fn main() {
    let target = std::env::var("TARGET").expect("Cargo sets it");
    println!("cargo::rustc-env=FLITSMITH_TARGET={target}");
    println!("cargo::rerun-if-changed=build.rs");
}
