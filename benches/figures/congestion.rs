//! What an incast costs its neighbours under congestion control.

use crate::{number, run};

/// Each with its endpoints, and a length in which every sender of one incast sends 50 frames.
const NETWORKS: [(&str, usize, &str); 2] = [
    ("", 72, "--warmup 3000 --cycles 20000"),
    ("examples/large/dragonfly1056.toml", 1_056, "--warmup 20000 --cycles 110000"),
];
/// The hot endpoints, and the length of a burst.
const CASES: [(usize, usize); 4] = [(1, 1), (4, 1), (1, 16), (4, 16)];

fn job(endpoints: usize, traffic: &str, load: f64) -> String {
    format!(
        "[[job]]\nendpoints = {endpoints}\nplacement = 'random'\ntraffic = '{traffic}'\nload = {load}\n"
    )
}

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    let file = work.path().join("jobs.toml");
    println!("victims: kept  mean   p99  hot: busy  shares      flitsmith sim ...");
    for (spec, endpoints, length) in NETWORKS {
        for (algorithm, (hot, burst)) in
            ["minimal", "ugal"].into_iter().flat_map(|it| CASES.map(|case| (it, case)))
        {
            let line = format!("{spec} routing.algorithm={algorithm} --burst {burst} {length}");
            let (victims, each) = (job(endpoints / 2, "uniform", 0.3), endpoints / 2 / hot);
            let [quiet, loaded] = [0, hot].map(|incasts| {
                let jobs = victims.clone() + &job(each, "incast", 1.0).repeat(incasts);
                std::fs::write(&file, jobs).expect("the folder takes a file");
                run(&format!(
                    "sim {line} congestion.control={} --workload {}",
                    incasts > 0,
                    file.display()
                ))
            });
            let [kept, mean, p99] = ["accepted", "latency/mean", "latency/p99"].map(|figure| {
                let pointer = format!("/jobs/0/{figure}");
                number(&loaded, &pointer) / number(&quiet, &pointer)
            });
            let (mut busy, mut least, mut most) = (1.0f64, 1.0f64, 1.0f64);
            for incast in (1..=hot).map(|index| &loaded["jobs"][index]) {
                let total = number(incast, "/accepted") * each as f64;
                let share = |key| number(incast, key) * (each - 1) as f64 / total;
                (least, most) = (
                    least.min(share("/accepted_min_source")),
                    most.max(share("/accepted_max_source")),
                );
                busy = busy.min(total);
            }
            println!(
                "{kept:13.3} {mean:5.2} {p99:5.2} {busy:10.3}  {least:.2}-{most:.2}  {hot} {line}"
            );
        }
    }
}
