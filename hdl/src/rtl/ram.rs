//! The RAM primitive, in the two forms that FPGAs have.

use super::basics::*;
use flitsmith_formats::Memory;

/// A RAM with one write port and one read port. Its name gives its words and their width.
///
/// With LUTs as its cells, it reads in the same cycle.
///
/// With a block RAM as its cells, it reads on the edge at which `read` is high. The result is
/// undefined if that edge writes the same word.
///
/// With a register behind its LUT RAM, it reads on the edge at which `read` is high.
///
/// With few words, it reads in the same cycle. Tools choose its form.
///
/// With two clocks, it reads in the same cycle, into a register of the other one. Tools choose its
/// form.
#[derive(LogicBlock, Documented)]
pub(crate) struct Ram {
    about: About,
    /// The clock of the write port.
    pub(crate) clk: Bit<In>,
    /// Stores `write_data` at this edge.
    pub(crate) write: Bit<In>,
    /// Where it goes.
    pub(crate) write_address: Wire<In>,
    /// The word to store.
    pub(crate) write_data: Wire<In>,
    /// Fetches a word at this edge.
    pub(crate) read: Wire<In>,
    /// Where it comes from.
    pub(crate) read_address: Wire<In>,
    /// That word.
    pub(crate) read_data: Wire<Out>,
    _memory: Memory,
    _words: usize,
    /// What synthesis is asked to build it from.
    _style: Option<&'static str>,
    _written: std::collections::HashMap<usize, Word>,
    _was_high: bool,
}

impl Ram {
    /// At least two `words` of `width` bits.
    pub(crate) fn new(memory: Memory, words: usize, width: usize) -> Self {
        let (name, style) = match memory {
            Memory::Lut => ("lut_ram", "distributed"),
            Memory::Block => ("block_ram", "block"),
        };
        Self {
            about: About::of::<Self>(format!("{name}_{words}x{width}"))
                .with("LUTs", memory == Memory::Lut)
                .with("a block", memory == Memory::Block),
            clk: Bit::default(),
            write: Bit::default(),
            write_address: Wire::new(index_bits(words)),
            write_data: Wire::new(width),
            read: Wire::new((memory == Memory::Block).into()),
            read_address: Wire::new(index_bits(words)),
            read_data: Wire::new(width),
            _memory: memory,
            _words: words,
            _style: Some(style),
            _written: Default::default(),
            _was_high: false,
        }
    }

    /// LUT RAM with a register behind it, so that it reads as block RAM does.
    pub(crate) fn registered(words: usize, width: usize) -> Self {
        let about =
            About::of::<Self>(format!("registered_ram_{words}x{width}")).with("a register", true);
        Self { about, _style: Some("distributed"), ..Self::new(Memory::Block, words, width) }
    }

    /// One that reads in the same cycle even on an FPGA without LUT RAM.
    pub(crate) fn small(words: usize, width: usize) -> Self {
        let about = About::of::<Self>(format!("small_ram_{words}x{width}")).with("few words", true);
        Self { about, _style: None, ..Self::new(Memory::Lut, words, width) }
    }

    /// One that reads in the same cycle, into a register of another clock. Tools choose its form.
    pub(crate) fn between_clocks(words: usize, width: usize) -> Self {
        let about =
            About::of::<Self>(format!("crossing_ram_{words}x{width}")).with("two clocks", true);
        Self { about, _style: None, ..Self::new(Memory::Lut, words, width) }
    }
}

impl Logic for Ram {
    fn update(&mut self) {
        let edge = self.clk.val() && !self._was_high;
        self._was_high = self.clk.val();
        if self._memory == Memory::Lut || (edge && self.read.val().any()) {
            let word = self._written.get(&self.read_address.val().index());
            self.read_data.next = word.cloned().unwrap_or(0.into());
        }
        if edge && self.write.val() {
            self._written.insert(self.write_address.val().index(), self.write_data.val());
        }
    }

    fn hdl(&self) -> ast::Verilog {
        let range = format!("[{}:0]", self.write_data.val().bits() - 1);
        let words = format!("reg {range} words [0:{}];", self._words - 1);
        let write = "always @(posedge clk) if (write) words[write_address] <= write_data;";
        ast::Verilog::Custom(match (self._memory, self._style) {
            (_, None) => format!("{words}\n{write}\nassign read_data = words[read_address];"),
            (Memory::Lut, Some(style)) => format!(
                "(* ram_style = \"{style}\" *) {words}\n{write}\n\
                 assign read_data = words[read_address];"
            ),
            (Memory::Block, Some(style)) => format!(
                "(* ram_style = \"{style}\", no_rw_check *) {words}\nreg {range} word;\n{write}\n\
                 always @(posedge clk) if (read) word <= words[read_address];\n\
                 assign read_data = word;"
            ),
        })
    }
}
