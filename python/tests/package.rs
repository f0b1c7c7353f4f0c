//! Runs the Python tests against the package, laid out as its wheel is.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

#[test]
fn the_python_package_passes_its_tests() {
    let (own, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let package = folder.path().join("flitsmith");
    std::fs::create_dir(&package).unwrap();
    for entry in std::fs::read_dir(own.join("flitsmith")).unwrap().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|it| it == "py") {
            symlink(entry.path(), package.join(entry.file_name())).unwrap();
        }
    }
    let library = std::env::current_exe().unwrap().with_file_name("libflitsmith_python.so");
    symlink(library, package.join("_native.abi3.so")).unwrap();
    let output = Command::new("pytest")
        .args(["-q", "-p", "no:cacheprovider"])
        .arg(own.join("tests"))
        .env("PYTHONPATH", folder.path())
        .current_dir(&folder)
        .output()
        .expect("pytest is installed; run `make tools`");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
