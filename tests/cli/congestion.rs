//! Congestion control in the model. `docs/measurements.md` has the same for the large dragonfly.

use crate::user::{User, cases, number};

const VICTIMS: &str =
    "[[job]]\nendpoints = 36\nplacement = 'random'\ntraffic = 'uniform'\nload = 0.3\n";

/// A job of senders for each of so many hot endpoints.
fn incasts(count: usize) -> String {
    let job = format!("[[job]]\nendpoints = {}\nplacement = 'random'\n", 36 / count);
    format!("{job}traffic = 'incast'\nload = 1\n").repeat(count)
}

/// The hot endpoints, other arguments of `sim`, and how busy each hot endpoint must stay.
fn spares_the_victims((hot, arguments, least): (usize, &str, f64)) {
    let user = User::new();
    user.write("quiet.toml", VICTIMS);
    user.write("loaded.toml", VICTIMS.to_string() + &incasts(hot));
    let run = |rest| user.json(&format!("sim {arguments} --warmup 3000 --cycles 20000 {rest}"));
    let [quiet, loaded] =
        ["--workload quiet.toml", "--workload loaded.toml congestion.control=true"].map(run);
    let ratio = |figure: &str| {
        let pointer = format!("/jobs/0/{figure}");
        number(&loaded, &pointer) / number(&quiet, &pointer)
    };
    let ratios = ["accepted", "latency/mean", "latency/p99"].map(ratio);
    assert!(ratios[0] >= 0.97 && ratios[1] <= 1.3 && ratios[2] <= 2.0, "{ratios:?}");
    for job in &loaded["jobs"].as_array().unwrap()[1..] {
        let busy = number(job, "/accepted") * (36 / hot) as f64;
        let shares = ["/accepted_min_source", "/accepted_max_source"]
            .map(|key| number(job, key) * (36 / hot - 1) as f64 / busy);
        assert!(busy >= least && shares[0] >= 0.8 && shares[1] <= 1.2, "{busy} {shares:?}");
    }
}

cases! { spares_the_victims:
    one_incast => (1, "", 0.9),
    one_incast_under_ugal => (1, "routing.algorithm=ugal", 0.9),
    four_incasts => (4, "", 0.9),
    four_incasts_in_bursts_under_ugal => (4, "routing.algorithm=ugal --burst 16", 0.88),
}

#[test]
fn it_costs_little_without_congestion() {
    for traffic in ["uniform", "random-permutation"] {
        let line =
            |control| format!("sim congestion.control={control} --traffic {traffic} --load 1");
        let [off, on] = [false, true].map(|it| User::new().figure(&line(it), "/accepted"));
        assert!(on >= 0.97 * off, "{traffic}: {on} {off}");
    }
}

#[test]
fn an_incast_goes_on_after_resets_have_taken_notices_and_schedules() {
    let run = User::new().json(
        "sim congestion.control=true link.retry=true --traffic incast:0 --load 1 \
         --reset-router 0@2000 --reset-router 7@3000 --warmup 30000 --cycles 30000",
    );
    let busy = 72.0 * number(&run, "/accepted");
    assert!(busy > 0.9 && 71.0 * number(&run, "/accepted_min_source") > 0.8 * busy, "{run}");
}

#[test]
fn gpcnet_shows_an_impact_only_without_control() {
    let impacts = |control| {
        let line = format!("sim congestion.control={control} --workload examples/jobs/gpcnet.toml");
        let run = User::new().json(&line);
        assert!(run["jobs"][3]["impact"].is_null());
        (0..3).map(|job| number(&run, &format!("/jobs/{job}/impact/mean"))).fold(0.0, f64::max)
    };
    let [off, on] = [false, true].map(impacts);
    assert!(off > 5.0 && on < 1.6, "{off} {on}");
}
