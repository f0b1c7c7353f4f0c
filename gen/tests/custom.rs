//! The example of a program's own topology and routing.

#[path = "../../examples/custom/wheel.rs"]
mod wheel;

use flitsmith_gen::{Fabric, Folder, Silent, Spec};

#[test]
fn a_wheel_is_proven_and_generated() {
    let spec = Spec::custom("name = 'wheel'", wheel::Wheel(6), wheel::ThroughHub).unwrap();
    let fabric = Fabric::new(spec, &Silent).unwrap();
    assert_eq!((fabric.network().link_count(), fabric.longest_route()), (12, 2));
    assert!(Folder::new(&fabric, None).unwrap().files().any(|(path, _)| path == "rtl/wheel.v"));
    assert!(
        Spec::custom("routing.algorithm = 'ugal'", wheel::Wheel(6), wheel::ThroughHub).is_err()
    );
}
