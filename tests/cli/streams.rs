//! The fabric under cocotb's AXI drivers; the benches are in `tests/cocotb`.

use crate::user::{REPOSITORY, User, cases};

/// The bench, and the arguments of `gen`.
fn passes((bench, arguments): (&str, &str)) {
    passes_for(User::new(), bench, arguments);
}

pub fn passes_for(user: User, bench: &str, arguments: &str) {
    let user = user.with("PYTHONDONTWRITEBYTECODE", "1");
    user.json(&format!("gen -o out {arguments}"));
    let runner =
        shlex::try_quote(&format!("{REPOSITORY}/tests/cocotb/run.py")).unwrap().into_owned();
    assert!(user.tool("out", &format!("python3 {runner} {bench}")).contains("FAIL=0"));
}

cases! { passes:
    frames_cross_a_mesh => ("frames", "topology.kind=mesh topology.dims=[3,2] router.vcs=2"),
    named_endpoints_on_three_clocks => ("soc", "examples/soc.toml"),
    each_clock_domain_is_reset_alone => ("resets", "tests/cases/streams.toml"),
    ends_of_one_width_and_their_buffers => ("widths", "topology.kind=crossbar topology.ports=2 router.data_bits=32 router.user_bits=1 \
        'endpoint=[{name=\"a\",direction=\"send\"},{name=\"b\",data_bits=24,receive_buffer=512}]'"),
    pinned_numbers_and_reaches => ("pinned", "tests/cases/pinned.toml"),
    counters_agree_with_the_traffic => ("counters", "examples/ring.toml link.retry=true management.enabled=true"),
}
