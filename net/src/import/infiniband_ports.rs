//! What `ibnetdiscover -p` prints: a line for each port, with its cable's far end if it has one.
//!
//! ```text
//! SW 1 2 0xf1 4x HDR - CA 12 1 0xa2 ( 'leaf' - 'host 7' )
//! ```

use super::draft::Draft;
use super::infiniband::{Cables, End, Node, draft};
use super::lines::{Token, is_diagnostic};
use crate::NetError;
use std::collections::HashMap;

const FORM: &str = "each line starts with `SW` or `CA`, a LID, a port and a GUID";
const MOST_PORTS: u64 = 255;

fn lines(text: &str) -> impl Iterator<Item = Token<'_>> {
    let is_port = |line: &Token| {
        !line.text.is_empty() && !line.text.starts_with('#') && !is_diagnostic(line.text)
    };
    Token::whole(text).lines().filter(is_port)
}

/// The node and the port that these words start with.
fn end<'a>(words: &[Token<'a>]) -> Option<(Node<'a>, u64)> {
    let [kind, lid, port, id, ..] = *words else { return None };
    let is_known = ["sw", "ca", "rt"].iter().any(|known| kind.is(known));
    let node = Node { id, is_switch: kind.is("sw"), ports: MOST_PORTS, description: None };
    (is_known && id.text.to_lowercase().starts_with("0x"))
        .then_some(node)
        .zip(lid.number().and(port.number()))
}

pub(super) fn is_one(text: &str) -> bool {
    lines(text).next().is_some_and(|line| end(&line.words()).is_some())
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (mut nodes, mut index, mut cables) = (Vec::new(), HashMap::new(), Cables::default());
    for line in lines(text) {
        let (ports, names) = line.text.split_once('\'').unwrap_or((line.text, ""));
        let names = names.trim_end_matches([')', ' ', '\t']).trim_end_matches('\'');
        let mut names = names.splitn(2, "' - '").map(Some);
        let words = line.part(ports).words();
        let mut ends: Vec<End> = Vec::new();
        for half in words.split(|word| word.is("-")) {
            let (mut node, port) =
                end(half).ok_or_else(|| line.error("this line lists no port", FORM))?;
            node.description = names.next().flatten().filter(|name| !name.is_empty());
            let next = nodes.len();
            ends.push((*index.entry(node.id.text).or_insert(next), port));
            nodes.extend((ends.last().is_some_and(|end| end.0 == next)).then_some(node));
        }
        if let [near, far] = ends[..] {
            cables.add(&nodes, [near, far], line)?;
        }
    }
    draft(text, &nodes, &cables)
}
