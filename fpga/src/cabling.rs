//! The pins of the links between boards, and the table of wires that joins them.

use crate::Placement;
use flitsmith_base::{Error, one_of};
use flitsmith_constraints::{LinkTiming, Pin, Pull, Wire, link_constraints};
use flitsmith_formats::PhyKind;
use flitsmith_gen::emit::{CableEnd, Share};
use flitsmith_gen::{Fabric, Folder};

impl Placement<'_> {
    /// The timing of each of a part's links that has a forwarded clock.
    pub(crate) fn link_timing(&self, part: usize) -> Vec<LinkTiming> {
        let timing = |end: CableEnd| {
            let far = self.fabric.network().link(end.router, end.port)?.peer;
            let (kind, far_mhz) =
                (end.phy.kind, self.clocks[self.fabric.hardware().part_of[far.index()]].mhz);
            (kind != PhyKind::Serdes).then(|| LinkTiming {
                name: end.name(),
                lanes: end.phy.lanes,
                clock_mhz: if kind.has_link_clock() { 2.0 * far_mhz } else { far_mhz },
                bit_ns: 1e3 / far_mhz / kind.word_bits() as f64,
            })
        };
        self.share(part).phy_ends().into_iter().filter_map(timing).collect()
    }

    /// Those links' pins. A SERDES has pins of its own, which need no constraint.
    pub(crate) fn link_pins(&self, part: usize) -> Result<Vec<Pin>, Error> {
        let (mut pins, is_fast) =
            (Vec::new(), self.fabric.spec().boards().phy.kind == PhyKind::Geared);
        for (link, wires) in self.link_timing(part).iter().zip(&self.link_wires()?[part]) {
            for (way, wires) in [("tx", &wires.outputs), ("rx", &wires.inputs)] {
                pins.extend(wires.iter().enumerate().map(|(bit, wire)| {
                    let (is_pair, is_input) = (matches!(wire, Wire::Pair(_)), way == "rx");
                    let pull = if is_input && !is_pair { Pull::Up } else { Pull::None };
                    Pin {
                        is_pair,
                        is_fast: is_fast && !is_input,
                        clock_mhz: (is_input && bit == 0).then_some(link.clock_mhz),
                        ..Pin::new(format!("{}_{way}[{bit}]", link.name), &wire.pins()[0], pull)
                    }
                }));
            }
        }
        Ok(pins)
    }

    /// `cabling.csv`, with a row for each pin that sends; nothing for one board.
    pub(crate) fn cabling(&self) -> Result<Option<(String, String)>, Error> {
        let (parts, mut text) =
            (self.fabric.parts(), String::from("from_part,from_pin,to_part,to_pin,signal\n"));
        let wires = self.link_wires()?;
        for (from, part) in parts.iter().enumerate() {
            for ((router, port, link), own) in self.share(from).cables().zip(&wires[from]) {
                let to = self.fabric.hardware().part_of[link.peer.index()];
                let far = self
                    .share(to)
                    .cables()
                    .position(|it| (it.0, it.1) == (link.peer, link.peer_port));
                let inputs = far.iter().flat_map(|&far| &wires[to][far].inputs);
                for (bit, (output, input)) in own.outputs.iter().zip(inputs).enumerate() {
                    let signs: &[_] =
                        if matches!(output, Wire::Pair(_)) { &["+", "-"] } else { &[""] };
                    for ((output, input), sign) in output.pins().iter().zip(input.pins()).zip(signs)
                    {
                        let [output, input] =
                            [output, input].map(|pin| pin.to_string().to_uppercase());
                        text += &format!(
                            "{},{output},{},{input},r{router}_p{port}_tx[{bit}]{sign}\n",
                            part.name, parts[to].name
                        );
                    }
                }
                if from < to {
                    text += &format!("{},GND,{},GND,ground\n", part.name, parts[to].name);
                }
            }
        }
        Ok((parts.len() > 1).then(|| ("cabling.csv".into(), text)))
    }
}

pub(crate) fn part_index(fabric: &Fabric, name: &str) -> Result<usize, Error> {
    let names = || fabric.parts().iter().map(|part| part.name.as_str());
    names().position(|known| known.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let fix = format!("give {}", one_of(name, names()));
        Error::input(format!("there is no part {name:?}"), fix)
    })
}

/// One board's share, with its pin constraints, for a user's own logic to sit on.
pub fn part_folder(fabric: &Fabric, name: &str, board: Option<&str>) -> Result<Folder, Error> {
    let part = part_index(fabric, name)?;
    if board.is_none() && fabric.parts().iter().any(|part| part.board.is_none()) {
        return Folder::of_share(&Share::part(fabric, part), None, Vec::new());
    }
    let placement = Placement::new(fabric, board)?;
    let pins = placement.boards[part].constraints(&placement.link_pins(part)?);
    Folder::of_share(
        &placement.share(part),
        None,
        [pins]
            .into_iter()
            .chain(link_constraints(&placement.link_timing(part)))
            .chain(placement.cabling()?)
            .collect(),
    )
}
