//! The pins of the links between boards, and the table of wires that joins them.

use crate::Placement;
use flitsmith_base::{Error, one_of};
use flitsmith_constraints::{Pin, Pull};
use flitsmith_gen::emit::Share;
use flitsmith_gen::{Fabric, Folder};

impl Placement<'_> {
    /// Each link takes the next free pins: its outputs, and then its inputs, the strobe first.
    pub(crate) fn link_pins(&self, part: usize) -> Result<Vec<Pin>, Error> {
        let (share, board, mut ports) = (self.share(part), &self.boards[part], Vec::new());
        for (router, port, _) in share.cables() {
            let lanes = self.fabric.hardware().link(router, port).lanes;
            for (way, pull) in [("tx", Pull::None), ("rx", Pull::Up)] {
                ports.extend(
                    (0..=lanes).map(|bit| (format!("r{router}_p{port}_{way}[{bit}]"), pull)),
                );
            }
        }
        if ports.len() > board.link_pins.len() {
            let (name, links, pins) =
                (&self.fabric.parts()[part].name, share.cables().count(), board.link_pins.len());
            let problem = format!(
                "the {links} links of `{name}` take {} pins, and {} has {pins}",
                ports.len(),
                board.name
            );
            let fix = match pins / links / 2 {
                0 | 1 => "choose parts with fewer links between them".into(),
                wires => format!("set `link.board.lanes = {}`", wires - 1),
            };
            return Err(self
                .fabric
                .spec()
                .locate(Error::input(problem, fix), &["link.board.lanes"]));
        }
        Ok(ports
            .into_iter()
            .zip(&board.link_pins)
            .map(|((port, pull), site)| Pin::new(port, site, pull))
            .collect())
    }

    /// `cabling.csv`, with a row for each wire; nothing for one board.
    pub(crate) fn cabling(&self) -> Result<Option<(String, String)>, Error> {
        let (parts, mut text) =
            (self.fabric.parts(), String::from("from_part,from_pin,to_part,to_pin,signal\n"));
        let pins: Vec<_> =
            (0..parts.len()).map(|part| self.link_pins(part)).collect::<Result<_, _>>()?;
        for (from, part) in parts.iter().enumerate() {
            for (router, port, link) in self.share(from).cables() {
                let to = self.fabric.hardware().part_of[link.peer.index()];
                let (sent, heard) = (
                    format!("r{router}_p{port}_tx"),
                    format!("r{}_p{}_rx", link.peer, link.peer_port),
                );
                let outputs = pins[from].iter().filter(|pin| pin.port.starts_with(&sent));
                for (output, input) in
                    outputs.zip(pins[to].iter().filter(|pin| pin.port.starts_with(&heard)))
                {
                    text += &format!(
                        "{},{},{},{},{}\n",
                        part.name, output.site, parts[to].name, input.site, output.port
                    );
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
        [pins].into_iter().chain(placement.cabling()?).collect(),
    )
}
