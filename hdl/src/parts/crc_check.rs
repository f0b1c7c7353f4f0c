use super::Parities;
use crate::rtl::prelude::*;
use flitsmith_formats::Crc;

/// Checks a word that lies above its inverted CRC. All of a link waits for the answer, so it is a tree of
/// whole LUTs.
///
/// It is combinational. Its size grows with the width, and its depth with the logarithm of that.
#[derive(LogicBlock, Documented)]
pub(crate) struct CrcCheck {
    about: About,
    /// The word and its CRC.
    pub(crate) received: Wire<In>,
    /// The CRC holds.
    pub(crate) good: Bit<Out>,
    syndrome: Parities,
    gates: Vec<Ecp5Gate>,
    /// Before each layer of gates: the bits that must all be set, filled up with ones.
    left: Vec<Wire<Local>>,
    filling: Vec<Const>,
    width: Vec<Const>,
    inputs: Const,
}

impl CrcCheck {
    pub(crate) fn new(crc: Crc, message_bits: usize) -> Self {
        let columns: Vec<_> =
            (0..crc.bits).map(|bit| 1 << bit).chain(crc.columns(message_bits)).collect();
        let first = crc.bits.div_ceil(GATE_INPUTS);
        let widths = [first, first.div_ceil(GATE_INPUTS)];
        let filling =
            |(used, gates): (usize, usize)| Const::new(!Word::zero(GATE_INPUTS * gates) << used);
        Self {
            about: About::of::<Self>("crc_check").inline(),
            received: Wire::new(columns.len()),
            good: Bit::default(),
            syndrome: Parities::new(&format!("crc{}_syndrome", crc.bits), &columns, crc.bits),
            gates: widths.map(Ecp5Gate::and).into(),
            left: widths.map(|gates| Wire::new(GATE_INPUTS * gates)).into(),
            filling: [crc.bits, first].into_iter().zip(widths).map(filling).collect(),
            width: widths.map(Const::new).into(),
            inputs: Const::new(GATE_INPUTS),
        }
    }
}

impl Logic for CrcCheck {
    #[hdl_gen]
    fn update(&mut self) {
        self.syndrome.word.next = self.received.val();
        self.left[0].next = self.filling[0].val() | self.syndrome.check.val();
        self.left[1].next = self.filling[1].val() | self.gates[0].result.val();
        for l in 0..self.gates.len() {
            for k in 0..self.inputs.val().index() {
                self.gates[l].operand[k].next =
                    self.left[l].val().get_bits::<FIT>(k * self.width[l].val().index());
            }
        }
        self.good.next = self.gates[1].result.val().all();
    }
}
