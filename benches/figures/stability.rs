//! How `ugal` fares past saturation.

use crate::{number, run};

const NETWORKS: [(&str, &str); 4] = [
    ("dragonfly", "examples/large/dragonfly1056.toml router.vcs=4"),
    ("slimfly", "topology.kind=slimfly topology.q=5"),
    ("torus", "topology.kind=torus topology.dims=[8,8]"),
    ("mesh", "topology.kind=mesh topology.dims=[8,8]"),
];
const TRAFFIC: [&str; 5] =
    ["uniform", "group-shift", "worst-case", "tornado", "random-permutation"];

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    println!("stable  over the better  load 1 over the peak  worst source over stable");
    let cases = NETWORKS.into_iter().flat_map(|network| TRAFFIC.map(|traffic| (network, traffic)));
    for ((name, spec), traffic) in
        cases.filter(|((name, _), it)| (*name, *it) != ("slimfly", "group-shift"))
    {
        let sweep = run(&format!(
            "sweep {spec} --algorithms minimal,valiant,ugal --traffic {traffic} --seeds 1 -o {}",
            work.path().display()
        ));
        let [minimal, valiant, stable] =
            [0, 1, 2].map(|it| number(&sweep, &format!("/curves/{it}/saturation")));
        let points = sweep["curves"][2]["points"].as_array().expect("a curve has points");
        let peak = points.iter().map(|point| number(point, "/accepted")).fold(0.0, f64::max);
        let [full, worst] =
            ["/accepted", "/accepted_min_source"].map(|key| number(&points[points.len() - 1], key));
        let [gain, kept, fair] = [stable / minimal.max(valiant), full / peak, worst / stable];
        println!("{stable:6.2} {gain:16.2} {kept:21.2} {fair:25.2}  {name}, {traffic}");
    }
}
