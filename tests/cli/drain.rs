//! Whatever `check` accepts must drain from full load.

use crate::user::User;

const ALGORITHMS: [&str; 10] = [
    "minimal",
    "ecmp",
    "spray",
    "minimal-adaptive",
    "valiant",
    "ugal-l",
    "ugal",
    "par",
    "dal",
    "updown",
];

#[test]
fn every_topology_under_every_algorithm() {
    let (user, mut refused) = (User::new(), Vec::new());
    for (kind, algorithm) in
        flitsmith_gen::topology_kinds().flat_map(|k| ALGORITHMS.map(|a| (k, a)))
    {
        let starter = String::from_utf8(user.run(&format!("init {kind}")).stdout).unwrap();
        user.write("spec", starter.replace("\nvcs = 4", "\n#"));
        let spec = format!("spec routing.algorithm={algorithm}");
        if user.run(&format!("check {spec}")).status.code() == Some(2) {
            refused.push(algorithm);
            continue;
        }
        for queueing in ["vc", "voq"] {
            for sizes in ["", "router.buffer_flits=2 --packet-flits 1,3,60"] {
                let run = "--load 1 --warmup 0 --cycles 400 --ordered 0.1";
                let result =
                    user.json(&format!("sim {spec} router.queueing={queueing} {sizes} {run}"));
                assert_eq!(result["drained"], true);
            }
        }
    }
    refused.retain(|algorithm| !["par", "dal"].contains(algorithm));
    assert_eq!(refused, [""; 0]);
}
