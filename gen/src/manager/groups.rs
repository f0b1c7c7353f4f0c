//! Changes the members of multicast groups.

use super::{Bus, Manager};
use flitsmith_base::Error;
use flitsmith_net::EndpointId;
use std::collections::BTreeSet;

impl Manager<'_> {
    /// Gives a multicast group new members, or none. Frames that are under way reach the old ones first.
    pub async fn set_group(
        &mut self,
        bus: &mut impl Bus,
        group: usize,
        members: &[EndpointId],
    ) -> Result<(), Error> {
        self.check_writable()?;
        let (access, endpoints) = (self.fabric.access(), self.fabric.network().endpoint_count());
        let is_sink = |it: &EndpointId| it.index() < endpoints && access.takes_streams(it.index());
        if group >= self.groups.len() || !members.iter().all(is_sink) {
            let groups = self.groups.len();
            let fix =
                format!("give a group below {groups}, and sinks of streams below {endpoints}");
            return Err(Error::input("that group or its members do not exist", fix));
        }
        self.groups[group] = Vec::from_iter(BTreeSet::from_iter(members.iter().copied()));
        self.reload(bus).await.map(drop)
    }
}
