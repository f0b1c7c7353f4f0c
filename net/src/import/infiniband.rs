//! What `ibnetdiscover` prints and ibsim reads: a record for each node, with a line for each port.
//!
//! ```text
//! Switch 24 "S-01"        # "leaf 1" base port 0 lid 6 lmc 0
//! [22] "H-07"[1](8f1)     # "host 7" lid 4 4xSDR
//! ```

use super::draft::{Draft, DraftEndpoint, LOOPBACK, Mention, Name};
use super::lines::{Token, is_diagnostic};
use crate::NetError;
use std::collections::{BTreeMap, HashMap};

const FORM: &str =
    r#"a node starts as `Switch 8 "name"` or `Ca 1 "name"`, and a port is `[1] "peer"[2]`"#;
const KINDS: [&str; 4] = ["switch", "ca", "hca", "rt"];
/// The collective engine inside a switch, which shows as an adapter.
const NO_HOST: &str = "aggregation node";

pub(super) struct Node<'a> {
    pub id: Token<'a>,
    pub is_switch: bool,
    pub ports: u64,
    pub description: Option<&'a str>,
}

/// A node's index, and its port.
pub(super) type End = (usize, u64);

/// By each end of each cable: the other end, and the line that lists it.
#[derive(Default)]
pub(super) struct Cables<'a>(BTreeMap<End, (End, Token<'a>)>);

impl<'a> Cables<'a> {
    pub fn add(
        &mut self,
        nodes: &[Node],
        [near, far]: [End; 2],
        line: Token<'a>,
    ) -> Result<(), NetError> {
        for ((node, port), other) in [(near, far), (far, near)] {
            let Node { id, ports, .. } = &nodes[node];
            if !(1..=*ports).contains(&port) {
                return Err(line.error(
                    format!("{:?} has no port {port}", id.text),
                    format!("give a port from 1 to {ports}"),
                ));
            } else if self.0.entry((node, port)).or_insert((other, line)).0 != other {
                return Err(line.error(
                    format!("port {port} of {:?} has two cables", id.text),
                    "make the lines of both ends agree",
                ));
            }
        }
        Ok(())
    }
}

/// The text between the first two quotes, and what follows.
fn quoted(token: Token) -> Option<(Token, Token)> {
    let (inside, rest) = token.text.split_once('"')?.1.split_once('"')?;
    Some((token.part(inside), token.part(rest)))
}

fn port_number(text: &str) -> Option<u64> {
    text.trim_start().strip_prefix('[')?.split_once(']')?.0.trim().parse().ok()
}

fn heading(line: Token) -> Option<Node> {
    let mut words = line.text.split('"').next()?.split_whitespace();
    let kind =
        words.next().filter(|word| KINDS.iter().any(|kind| kind.eq_ignore_ascii_case(word)))?;
    let (ports, (id, rest)) = (words.next()?.parse().ok()?, quoted(line)?);
    let description = quoted(rest).map(|(text, _)| text.text).filter(|text| !text.is_empty());
    Some(Node { id, is_switch: kind.eq_ignore_ascii_case("switch"), ports, description })
}

pub(super) fn is_one(text: &str) -> bool {
    let mut lines = Token::whole(text).lines();
    lines.clone().any(|line| heading(line).is_some())
        && lines.any(|line| port_number(line.text).is_some())
}

/// Lines such as `vendid=0x2c9`, and the headings of chassis.
fn is_remark(line: &str) -> bool {
    let is_setting = line
        .split_once('=')
        .is_some_and(|(key, _)| key.trim().chars().all(|c| c.is_ascii_alphabetic()));
    let starts = ["#", "chassis", "non-chassis", "hostname", "do "];
    line.is_empty()
        || is_setting
        || starts.iter().any(|start| line.to_lowercase().starts_with(start))
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (mut nodes, mut index, mut listed) = (Vec::new(), HashMap::new(), Vec::new());
    for line in
        Token::whole(text).lines().filter(|line| !is_remark(line.text) && !is_diagnostic(line.text))
    {
        if let Some(node) = heading(line) {
            if index.insert(node.id.text, nodes.len()).is_some() {
                return Err(node
                    .id
                    .error(format!("{:?} has two records", node.id.text), "remove or rename one"));
            }
            nodes.push(node);
            continue;
        }
        let read = || {
            let (peer, rest) = quoted(line)?;
            Some((
                line,
                (nodes.len().checked_sub(1)?, port_number(line.text)?),
                peer,
                port_number(rest.text)?,
            ))
        };
        listed.push(
            read().ok_or_else(|| {
                line.error("this line is neither a node nor one of its ports", FORM)
            })?,
        );
    }

    let mut cables = Cables::default();
    for (line, near, peer, far_port) in listed {
        let missing =
            || peer.error(format!("{:?} has no record", peer.text), "check that the file is whole");
        let far = (*index.get(peer.text).ok_or_else(missing)?, far_port);
        cables.add(&nodes, [near, far], line)?;
    }
    draft(text, &nodes, &cables)
}

impl Node<'_> {
    fn label(&self) -> String {
        self.description.map_or(self.id.text.into(), |text| format!("{text} ({})", self.id.text))
    }
}

pub(super) fn draft(text: &str, nodes: &[Node], cables: &Cables) -> Result<Draft, NetError> {
    let (mut draft, mut routers) = (Draft::default(), Vec::new());
    draft.leave_out_diagnostics(text);
    for node in nodes {
        let router = node
            .is_switch
            .then(|| draft.router(Name::Text(node.id.text.into()), node.id))
            .transpose()?;
        router.iter().for_each(|&router| draft.routers[router].label = Some(node.label()));
        routers.push(router);
    }
    for (&near, &(far, line)) in &cables.0 {
        let host = &nodes[far.0];
        match (routers[near.0], routers[far.0]) {
            (Some(a), Some(b)) if near <= far && a == b => draft.leave_out(LOOPBACK),
            (Some(a), Some(b)) if near <= far => {
                let ports = [near, far].map(|(_, port)| Some(port.to_string()));
                draft.mention([a, b], Mention { ports, ..Mention::default() }, line)?;
            }
            (Some(router), None) if !host.label().to_lowercase().contains(NO_HOST) => {
                let name = if host.ports > 1 {
                    format!("{} port {}", host.label(), far.1)
                } else {
                    host.label()
                };
                draft.routers[router]
                    .endpoints
                    .push(DraftEndpoint { name: Name::Text(name), port: Some(near.1.to_string()) });
            }
            (None, None) => {
                return Err(line.error("two adapters are linked", "link each to a switch"));
            }
            _ => {}
        }
    }
    Ok(draft)
}
