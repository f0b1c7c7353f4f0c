//! Plans the gates of a set of parities, so that what they have in common is worked out once.

use crate::rtl::prelude::GATE_INPUTS;

/// A bit of the word, which is layer 0, or a gate of a later layer: that layer, and the place in it.
pub(super) type Node = (usize, usize);

pub(super) struct XorNetwork {
    /// By layer from 1 on, then gate: its inputs.
    pub layers: Vec<Vec<Vec<Node>>>,
    /// By parity: its node, unless it covers nothing.
    pub roots: Vec<Option<Node>>,
}

impl XorNetwork {
    /// `columns` has, for each bit of the word, the parities that it is in.
    pub fn new(columns: &[u32], parities: usize) -> Self {
        let (mut network, mut columns) =
            (Self { layers: Vec::new(), roots: Vec::new() }, columns.to_vec());
        let terms = network.take_terms(&mut columns);
        let nodes: Vec<_> = columns
            .into_iter()
            .enumerate()
            .map(|(bit, rows)| ((0, bit), rows))
            .chain(terms)
            .collect();
        for parity in 0..parities {
            let covered = nodes.iter().filter(|(_, rows)| rows >> parity & 1 == 1);
            let root = network.join(covered.map(|(node, _)| *node).collect());
            network.roots.push(root);
        }
        network
    }

    fn gate(&mut self, inputs: Vec<Node>) -> Node {
        let deepest = inputs.iter().map(|node| node.0).max().unwrap_or(0);
        self.layers.resize(self.layers.len().max(deepest + 1), Vec::new());
        self.layers[deepest].push(inputs);
        (deepest + 1, self.layers[deepest].len() - 1)
    }

    /// Makes a gate of each group of bits that several parities share, and takes those out of `columns`.
    /// Gives each gate, with its parities.
    fn take_terms(&mut self, columns: &mut [u32]) -> Vec<(Node, u32)> {
        let (mut terms, mut seeds) = (Vec::new(), Vec::from_iter(0..columns.len()));
        while let Some(at) = (0..seeds.len()).max_by_key(|&at| columns[seeds[at]].count_ones()) {
            let (mut group, mut rows) = (vec![seeds[at]], columns[seeds[at]]);
            while group.len() < GATE_INPUTS.min(columns.len()) {
                let others = (0..columns.len()).filter(|bit| !group.contains(bit));
                group.extend(others.max_by_key(|&bit| (columns[bit] & rows).count_ones()));
                rows &= columns[group[group.len() - 1]];
            }
            if rows.count_ones() > 1 {
                group.iter().for_each(|&bit| columns[bit] ^= rows);
                terms.push((self.gate(group.into_iter().map(|bit| (0, bit)).collect()), rows));
            } else {
                seeds.swap_remove(at);
            }
        }
        terms
    }

    /// Joins the earliest nodes first. Only the first gate may have inputs to spare.
    fn join(&mut self, mut nodes: Vec<Node>) -> Option<Node> {
        while nodes.len() > 1 {
            nodes.sort_unstable();
            let inputs = nodes.drain(..(nodes.len() - 2) % (GATE_INPUTS - 1) + 2).collect();
            nodes.push(self.gate(inputs));
        }
        nodes.pop()
    }
}
