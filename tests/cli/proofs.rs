//! Each proof holds, and fails once its bug is planted.

use crate::user::{User, cases};

/// A proof, a module of it, a piece of that, and what the piece becomes.
fn holds_until((proof, module, old, new): (&str, &str, &str, &str)) {
    let user = User::new();
    assert_eq!(user.json(&format!("prove --only {proof} -o kept"))["failed"], 0);
    user.edit(&format!("kept/{proof}/rtl/small_{module}.v"), old, new);
    let result = user.exits(1, &format!("prove --only {proof} --rtl kept"));
    assert_eq!(
        (&result["proofs"][0]["name"], &result["proofs"][0]["holds"]),
        (&proof.into(), &false.into())
    );
}

cases! { holds_until:
    an_arbiter_grants_two => ("arbiter", "arbiter_4", "from_winner & ~", "from_winner | ~"),
    an_arbiter_starves_one => ("arbiter-carry", "arbiter_11", "(served & (|request))", "(served & request[0])"),
    a_buffer_overwrites_a_flit => ("buffer-staged", "queue_2", "assign cargo_slot = tail + 1'b1", "assign cargo_slot = tail"),
    a_credit_is_made => ("credits-staged", "credit_counter_8", "spare - 4'd1", "spare"),
    a_beat_is_withdrawn => ("stream-block-ram", "egress", "showing & ~m_axis_tready", "1'b0"),
    a_flit_is_taken_twice => ("retry", "link_receiver", "seq == expected", "seq <= expected"),
    a_replay_is_never_asked_for => ("retry", "link_receiver", "assign nak = asked", "assign nak = 1'b0"),
}
