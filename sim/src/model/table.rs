//! A writable routing table: its words, and what each entry reads as.

use flitsmith_formats::word::Word;
use flitsmith_formats::{Entry as Stored, Value, secded_bits, secded_columns};
use flitsmith_gen::Fabric;
use flitsmith_net::{Entry, Port, PortSet, RouterId};

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub entry: Option<Entry>,
    pub guide: u32,
    pub substitute: u8,
    pub discards: bool,
    /// The wrong bits that its check shows: 0, 1, or 2 for more than can be put right.
    pub upsets: u8,
}

pub(super) struct Table {
    words: Vec<u32>,
    pub cells: Vec<Cell>,
    shape: Stored,
    stride: usize,
    /// With ECC, for each bit of an entry: the checks that it is in.
    columns: Vec<u32>,
    has_masks: bool,
}

impl Table {
    /// As it is after a reset.
    pub fn new(fabric: &Fabric, router: RouterId) -> Self {
        let params = &fabric.hardware().fabric;
        let shape = Stored::shape(params, fabric.hardware().node(router));
        let (bits, stride) = (shape.bits(), shape.stride(params));
        let mut words = fabric.table(router, 0).to_u32_digits();
        words.resize((stride * params.table_entries()).div_ceil(32), 0);
        let columns = if params.router.ecc { secded_columns(bits) } else { Vec::new() };
        let has_masks = params.routing.selection.is_some();
        let mut table = Self { words, cells: Vec::new(), shape, stride, columns, has_masks };
        table.cells = (0..params.table_entries()).map(|index| table.decode(index)).collect();
        table
    }

    pub fn write(&mut self, word: usize, value: u32) {
        let Some(stored) = self.words.get_mut(word) else { return };
        *stored = value;
        for index in
            word * 32 / self.stride..=((word * 32 + 31) / self.stride).min(self.cells.len() - 1)
        {
            self.cells[index] = self.decode(index);
        }
    }

    fn decode(&self, index: usize) -> Cell {
        let bit = |at: usize| self.words[at / 32] >> (at % 32) & 1 == 1;
        let mut bits: Vec<_> = (index * self.stride..(index + 1) * self.stride).map(bit).collect();
        let upsets = self.correct(&mut bits);
        let stored = self.shape.unpack(Word::concat(bits.into_iter().map(Word::from)));
        let entry = (stored.leaves && upsets < 2).then(|| {
            let ports = u128::try_from(stored.ports.value()).unwrap_or(0);
            let mut entry = Entry::new(
                PortSet(if self.has_masks { ports } else { 1 << ports }),
                stored.class.index() as u8,
            );
            entry.hops = stored.hops.index() as u8;
            entry.onward = stored.has_onward.any().then(|| Port(stored.onward.index() as u8));
            entry
        });
        Cell {
            entry,
            guide: stored.guide.index() as u32,
            substitute: stored.substitute.index() as u8,
            discards: stored.discards.any() || upsets == 2,
            upsets,
        }
    }

    fn correct(&self, bits: &mut [bool]) -> u8 {
        if self.columns.is_empty() {
            return 0;
        }
        let checks = (0..secded_bits(self.columns.len())).map(|check| 1 << check);
        let columns = self.columns.iter().copied().chain(checks);
        let syndrome = columns
            .clone()
            .zip(&*bits)
            .fold(0, |sum, (column, &bit)| sum ^ if bit { column } else { 0 });
        match { columns }.position(|column| column == syndrome) {
            Some(wrong) => {
                bits[wrong] ^= true;
                1
            }
            None => 2 * u8::from(syndrome != 0),
        }
    }
}
