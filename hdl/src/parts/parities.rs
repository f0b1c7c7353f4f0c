use super::xor_network::{Node, XorNetwork};
use crate::rtl::prelude::*;

/// The check bits of a CRC or an error-correcting code: each is the parity of some bits of a word.
/// The checks share the gates that they have in common.
///
/// It is combinational. Its size grows with the width times the checks, and its depth with the
/// logarithm of the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Parities {
    about: About,
    /// The bits that are covered.
    pub(crate) word: Wire<In>,
    /// Their check bits.
    pub(crate) check: Vec<Bit<Out>>,
    layer: Vec<XorLayer>,
    /// The word and a zero; and after each layer, those and the gates so far.
    known: Vec<Wire<Local>>,
    /// By check: its place among them all.
    root: Vec<Const>,
    layers: Const,
}

impl Parities {
    /// `columns` has, for each bit of the word, the checks that it is in.
    pub(crate) fn new(name: &str, columns: &[u32], checks: usize) -> Self {
        let (XorNetwork { layers, roots }, zero) =
            (XorNetwork::new(columns, checks), columns.len());
        let mut ends = vec![0, zero + 1];
        layers.iter().for_each(|gates| ends.push(ends[ends.len() - 1] + gates.len()));
        let place =
            |node: Option<&Node>| Const::new(node.map_or(zero, |&(layer, at)| ends[layer] + at));
        let layer = |(gates, &before): (&Vec<Vec<Node>>, _)| {
            let sources = |pin| gates.iter().map(|inputs| place(inputs.get(pin))).collect();
            XorLayer::new(before, (0..GATE_INPUTS).map(sources).collect())
        };
        Self {
            about: About::of::<Self>(format!("{name}_of_{}", columns.len())),
            word: Wire::new(columns.len()),
            check: many(checks, Bit::default),
            layer: layers.iter().zip(&ends[1..]).map(layer).collect(),
            known: ends[1..].iter().copied().map(Wire::new).collect(),
            root: roots.iter().map(|root| place(root.as_ref())).collect(),
            layers: Const::new(layers.len()),
        }
    }

    pub(crate) fn crc(crc: flitsmith_formats::Crc, message_bits: usize) -> Self {
        Self::new(&format!("crc{}", crc.bits), &crc.columns(message_bits), crc.bits)
    }

    pub(crate) fn secded(bits: usize) -> Self {
        Self::new(
            "secded",
            &flitsmith_formats::secded_columns(bits),
            flitsmith_formats::secded_bits(bits),
        )
    }
}

impl Logic for Parities {
    #[hdl_gen]
    fn update(&mut self) {
        self.known[0].next = self.word.val();
        for l in 0..self.layer.len() {
            self.layer[l].earlier.next = self.known[l].val();
            self.known[l + 1].next = self.layer[l].all.val();
        }
        for k in 0..self.check.len() {
            self.check[k].next =
                self.known[self.layers.val().index()].val().get_bit(self.root[k].val().index());
        }
    }
}

/// Gates side by side, each of which takes some of the bits that are known. It is one LUT deep.
#[derive(LogicBlock, Documented)]
struct XorLayer {
    about: About,
    /// The bits that are known.
    earlier: Wire<In>,
    /// Those, and above them the gates.
    all: Wire<Out>,
    gates: Ecp5Gate,
    /// By input, then gate.
    source: Vec<Vec<Const>>,
    operand: Vec<Vec<Bit<Local>>>,
    parts: Vec<Wire<Local>>,
}

impl XorLayer {
    fn new(known: usize, source: Vec<Vec<Const>>) -> Self {
        let gates = source[0].len();
        Self {
            about: About::of::<Self>("xor_layer").inline(),
            earlier: Wire::new(known),
            all: Wire::new(known + gates),
            gates: Ecp5Gate::xor(gates),
            source,
            operand: many(GATE_INPUTS, || many(gates, Bit::default)),
            parts: [known, gates].map(Wire::new).into(),
        }
    }
}

impl Logic for XorLayer {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.operand.len() {
            for g in 0..self.source[0].len() {
                self.operand[k][g].next =
                    self.earlier.val().get_bit(self.source[k][g].val().index());
            }
            self.gates.operand[k].next = self.operand[k].val();
        }
        self.parts[0].next = self.earlier.val();
        self.parts[1].next = self.gates.result.val();
        self.all.next = self.parts.val();
    }
}
