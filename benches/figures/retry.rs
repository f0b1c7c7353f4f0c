//! What link retry costs, and a long run under bit errors, on the built-in dragonfly.

use crate::{number, run};

const RUNS: [&str; 6] = [
    "--load 1 --cycles 20000",
    "--load 1 --cycles 20000 link.retry=true",
    "--load 1 --cycles 20000 link.latency=10",
    "--load 1 --cycles 20000 link.latency=10 link.retry=true",
    "--load 1 --cycles 20000 link.latency=10 link.retry=true --ber 1e-5",
    "--load 0.6 --cycles 2400000 link.retry=true --ber 1e-4",
];

pub fn print() {
    for keys in ["", "--ber 1e-3", "link.fec=true", "link.fec=true --ber 1e-3"] {
        let line = format!(
            "sim link.retry=true link.latency=10 {keys} --load 1 --warmup 10000 --cycles 20000"
        );
        println!("{:.3}  {line}", number(&run(&line), "/accepted"));
    }
    println!("accepted    packets    retries  flitsmith sim ...");
    for arguments in RUNS {
        let result = run(&format!("sim {arguments}"));
        let [accepted, packets, retries] =
            ["/accepted", "/packets/delivered", "/retries"].map(|key| number(&result, key));
        println!("{accepted:8.4} {packets:10} {retries:10}  {arguments}");
    }
}
