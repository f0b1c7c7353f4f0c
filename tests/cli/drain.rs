//! Whatever `check` accepts must drain from full load.

use crate::user::User;

const ALGORITHMS: [&str; 12] = [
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
    "lash",
    "o1turn",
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
        let check = user.run(&format!("check {spec}"));
        if check.status.code() == Some(2) {
            // A Beneš network's links go one way.
            let message = String::from_utf8_lossy(&check.stderr);
            if kind != "benes" || !message.contains("needs links that work both ways") {
                refused.push(algorithm);
            }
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
    refused.retain(|algorithm| !["par", "dal", "o1turn"].contains(algorithm));
    assert_eq!(refused, [""; 0]);
}

#[test]
fn updown_drains_random_graphs_with_one_vc() {
    use flitsmith_gen::{Fabric, Silent, Spec};
    use rand::{Rng, SeedableRng};
    let (user, mut random, mut run) =
        (User::new(), rand_chacha::ChaCha8Rng::seed_from_u64(1), flitsmith_sim::Run::default());
    (run.load, run.warmup, run.cycles, run.threads) = (1.0, 0, 300, Some(1));
    for _ in 0..200 {
        let routers = random.random_range(2..40);
        // A random tree, and as many as twice its links again.
        let ends = (1..routers).cycle().take(random.random_range(routers - 1..3 * routers));
        user.write(
            "net",
            ends.map(|end| format!("{end} {}\n", random.random_range(0..end))).collect::<String>(),
        );
        let spec = Spec::load(
            &user.path("net"),
            &["routing.algorithm=updown".into(), "router.vcs=1".into()],
        )
        .unwrap();
        let report =
            flitsmith_sim::simulate(&Fabric::new(spec, &Silent).unwrap(), &run, &Silent).unwrap();
        assert!(report.drained && report.failure().is_none());
    }
}
