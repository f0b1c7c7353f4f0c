//! Groups a top level's ports into AXI interfaces, each with its clock.

use super::edges::reset_of;
use super::{Net, Share, Top};
use crate::spec::stream_name;
use std::collections::{BTreeMap, HashMap};

const STREAM_SIGNALS: [&str; 8] =
    ["tdata", "tkeep", "tuser", "tvalid", "tready", "tlast", "tdest", "tid"];

pub(super) struct Interface<'a> {
    pub name: &'a str,
    pub clock: String,
    /// By signal.
    pub ports: BTreeMap<&'a str, &'a Net>,
}

impl Interface<'_> {
    pub fn is_stream(&self) -> bool {
        self.name != "s_axil"
    }

    pub fn width(&self, signal: &str) -> usize {
        self.ports.get(signal).map_or(0, |port| port.width)
    }
}

pub(super) fn interfaces<'a>(share: &Share, top: &'a Top) -> Vec<Interface<'a>> {
    let mut clocks = HashMap::new();
    for (id, class) in share
        .endpoints()
        .into_iter()
        .flat_map(|id| (0..share.params.message_classes).map(move |class| (id, class)))
    {
        let clock = share.fabric.described(id).and_then(|it| it.clock.as_ref());
        clocks.extend(clock.map(|clock| {
            (
                format!("axis_{}", stream_name(share.fabric.port_name(id), class)),
                format!("{clock}_clk"),
            )
        }));
    }
    let (mut all, mut index) = (Vec::new(), HashMap::new());
    for port in &top.ports {
        let Some((name, signal)) = port
            .name
            .rsplit_once('_')
            .filter(|(name, signal)| *name == "s_axil" || STREAM_SIGNALS.contains(signal))
        else {
            continue;
        };
        let at = *index.entry(name).or_insert_with(|| {
            all.push(Interface {
                name,
                clock: clocks.get(&name[2..]).cloned().unwrap_or("clk".into()),
                ports: BTreeMap::new(),
            });
            all.len() - 1
        });
        all[at].ports.insert(signal, port);
    }
    all
}

/// The top level's clocks, its own first.
pub(super) fn clocks(top: &Top) -> impl Iterator<Item = &str> {
    top.ports
        .iter()
        .map(|port| port.name.as_str())
        .filter(|name| *name == "clk" || name.ends_with("_clk"))
}

/// By port: the attributes by which Vivado's IP integrator knows interfaces, clocks and resets.
pub(super) fn attributes(share: &Share, top: &Top) -> HashMap<String, Vec<String>> {
    let info = |kind: &str, name: &str, signal: &str| {
        format!("X_INTERFACE_INFO = \"xilinx.com:{kind}:1.0 {name} {}\"", signal.to_uppercase())
    };
    let parameter = |text: String| format!("X_INTERFACE_PARAMETER = \"{text}\"");
    let (all, mut attributes) = (interfaces(share, top), HashMap::new());
    for interface in &all {
        let kind = if interface.is_stream() { "interface:axis" } else { "interface:aximm" };
        attributes.extend(
            interface.ports.iter().map(|(signal, port)| {
                (port.name.clone(), vec![info(kind, interface.name, signal)])
            }),
        );
    }
    for clock in clocks(top) {
        let (reset, names) = (
            reset_of(clock),
            Vec::from_iter(all.iter().filter(|it| it.clock == clock).map(|it| it.name)),
        );
        // Icarus and Yosys take no longer text than this; the tool then asks for the clocks.
        let names = Some(names.join(":")).filter(|names| (1..8_000).contains(&names.len()));
        let buses = names.map_or(String::new(), |names| format!("ASSOCIATED_BUSIF {names}, "));
        attributes.insert(
            clock.into(),
            vec![
                info("signal:clock", clock, "clk"),
                parameter(format!("{buses}ASSOCIATED_RESET {reset}")),
            ],
        );
        attributes.insert(
            reset.clone(),
            vec![info("signal:reset", &reset, "rst"), parameter("POLARITY ACTIVE_HIGH".into())],
        );
    }
    attributes
}
