//! What BookSim would do otherwise than Flitsmith's router, and how that changes the result.

use super::BookSimRun;
use super::settings::Settings;
use flitsmith_base::Error;

const MORE: &str = "so BookSim can carry more";
const LESS: &str = "so BookSim can carry less";
const OTHER: &str = "so latency under load differs";

/// A key, BookSim's default, the value that describes our router, what that does, and the effect.
const FIXED: &[(&str, &str, &str, &str, &str)] = &[
    ("router", "iq", "iq", "ours is input-queued", OTHER),
    (
        "sw_allocator",
        "islip",
        "separable_input_first",
        "ours is separable, input first",
        "so the saturation differs",
    ),
    ("alloc_iters", "1", "1", "ours allocates in one pass", MORE),
    ("input_speedup", "1", "1", "ours has no speedup", MORE),
    ("output_speedup", "1", "1", "ours has no speedup", MORE),
    ("internal_speedup", "1", "1", "ours has no speedup", MORE),
    ("wait_for_tail_credit", "0", "0", "ours frees a VC with its tail flit", LESS),
    ("vc_busy_when_full", "0", "0", "ours gives out any free VC", OTHER),
    ("vct", "0", "0", "ours is wormhole", LESS),
    ("buffer_policy", "private", "private", "our VCs have their own slots", OTHER),
    ("buf_size", "-1", "-1", "our buffers follow `vc_buf_size`", OTHER),
    ("priority", "none", "none", "ours serves packets in turn", OTHER),
    ("subnets", "1", "1", "one network is run", MORE),
    ("network_count", "1", "1", "one network is run", MORE),
    ("link_failures", "0", "0", "no link fails unless `topology.failed_links` names it", LESS),
    (
        "include_queuing",
        "1",
        "1",
        "our latency includes the wait at the source",
        "so BookSim's is lower",
    ),
    ("perfect_icnt", "0", "0", "the network is simulated", MORE),
    ("fixed_lat_per_hop", "0", "0", "the network is simulated", MORE),
];

pub(super) fn find(settings: &mut Settings, run: &BookSimRun) -> Result<(), Error> {
    pipeline(settings)?;
    let has_long_packets = run.classes.iter().any(|class| class.mean_flits() > 1.0);
    let hold = ("hold_switch_for_packet", "0", "1", "ours holds the switch for a packet", OTHER);
    for &(key, default, ours, behaviour, effect) in
        FIXED.iter().chain(has_long_packets.then_some(&hold))
    {
        let given = settings.take(key);
        let value = given.unwrap_or(default);
        if !value.trim_end_matches(".0").eq_ignore_ascii_case(ours) {
            let origin = if given.is_some() { "" } else { ", its default" };
            settings.differ(&[key], format!("`{key} = {value}`{origin}: {behaviour}, {effect}"));
        }
    }
    if settings.number("num_vcs", 1..=u32::MAX, 16)? > 1 {
        let how = "BookSim allocates any free VC, and here a packet's VC is fixed with its route, so BookSim can carry more";
        settings.differ(&["vc_allocator"], how.into());
    }
    if run.classes.len() > 1 {
        let how = "each class has its own share of the VCs here, and BookSim's classes share them all, so latency under load differs";
        settings.differ(&[], how.into());
    }
    if run.classes.iter().any(|class| class.read_write.is_some()) {
        let kinds = ["read_request", "write_request", "read_reply", "write_reply"];
        let keys: Vec<_> = kinds
            .iter()
            .flat_map(|kind| ["begin", "end"].map(|end| format!("{kind}_{end}_vc")))
            .collect();
        let how = "requests and replies share their VCs here, so latency under load differs";
        settings.differ(&Vec::from_iter(keys.iter().map(String::as_str)), how.into());
    }
    match settings.take("sim_type").unwrap_or("latency") {
        "latency" | "throughput" => {}
        "gpgpusim" => {
            let how = "`sim_type = gpgpusim`: the traffic is `traffic` and not a GPU's; give that with ‹trace›";
            settings.differ(&["sim_type"], how.into());
        }
        _ => return Err(settings.refuse("sim_type", "latency or throughput")),
    }
    Ok(())
}

fn pipeline(settings: &mut Settings) -> Result<(), Error> {
    const STAGES: [(&str, u32); 6] = [
        ("routing_delay", 1),
        ("vc_alloc_delay", 1),
        ("sw_alloc_delay", 1),
        ("st_prepare_delay", 0),
        ("st_final_delay", 1),
        ("credit_delay", 0),
    ];
    let delays = STAGES.iter().map(|&(key, default)| settings.number(key, 0..=1_000, default));
    let delays = delays.collect::<Result<Vec<_>, _>>()?;
    let overlap = settings.number("speculative", 0..=1, 0)? * delays[1].min(delays[2]);
    let cycles = delays[..5].iter().sum::<u32>() - overlap;
    let how = format!(
        "BookSim's router takes {cycles} cycles and ours `router.pipeline`, so each router on a route changes the latency by the difference"
    );
    let keys: Vec<_> = STAGES.iter().map(|(key, _)| *key).chain(["speculative"]).collect();
    settings.differ(&keys, how);
    Ok(())
}
