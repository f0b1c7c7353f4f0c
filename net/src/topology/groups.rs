//! Fully connected groups, whose routers take the group's global links in turn.

use crate::{LinkClass, NetError, Network, NetworkBuilder, RouterId};

/// `groups` of `size` routers with `endpoints` each, and a global link for each of `pairs` of groups.
pub(super) fn joined(
    [groups, size, endpoints]: [usize; 3],
    pairs: impl IntoIterator<Item = [usize; 2]>,
) -> Result<Network, NetError> {
    let (mut builder, mut taken) =
        (NetworkBuilder::new(vec![endpoints; groups * size]), vec![0; groups]);
    for a in 0..groups * size {
        (a + 1..(a / size + 1) * size).for_each(|b| builder.join(a, b));
    }
    for pair in pairs {
        let [a, b] = pair.map(|group| {
            taken[group] += 1;
            RouterId::at(group * size + (taken[group] - 1) % size)
        });
        builder.link(a, b, LinkClass::Global);
    }
    builder.build()
}
