//! Addresses, the flow hash, and the table lookup.

use super::flit::{Flit, Step};
use flitsmith_gen::Fabric;
use flitsmith_net::{EndpointId, Port, RouterId, Tables};
use std::ops::Range;

pub(super) struct Routing<'a> {
    tables: &'a Tables,
    /// By endpoint.
    addresses: Vec<u32>,
    /// The bits of an address that index each table, and those that give the last port.
    level_fields: Vec<Range<usize>>,
    port_field: Range<usize>,
    hash_masks: Vec<(u32, u32)>,
    classes: &'a [Range<usize>],
    vcs: usize,
}

impl<'a> Routing<'a> {
    pub fn new(fabric: &'a Fabric) -> Self {
        let (hardware, network) = (fabric.hardware(), fabric.network());
        let params = &hardware.fabric;
        let address = |endpoint| hardware.address(network, EndpointId::at(endpoint));
        Self {
            tables: fabric.tables(),
            addresses: (0..params.endpoints).map(address).collect(),
            level_fields: params.levels.iter().map(|&digit| params.digit_field(digit)).collect(),
            port_field: params.digit_field(0),
            hash_masks: params.hash_masks(),
            classes: &params.classes,
            vcs: params.vcs,
        }
    }

    /// The header of a frame from `src` to the endpoint `dest`, if there is one.
    pub fn header(&self, src: u32, dest: u32) -> Option<Flit> {
        let dest = *self.addresses.get(dest as usize)?;
        let parity = |(of_src, of_dest): &(u32, u32)| {
            ((src & of_src).count_ones() + (dest & of_dest).count_ones()) as u8 & 1
        };
        let hash = self.hash_masks.iter().rev().fold(0, |hash, masks| hash << 1 | parity(masks));
        Some(Flit { dest, src, hash, vc: self.hashed_vc(hash, &(0..self.vcs)), ..Flit::default() })
    }

    pub fn step(&self, router: RouterId, flit: &Flit) -> Step {
        let digit =
            |field: &Range<usize>| (flit.dest as usize & ((1 << field.end) - 1)) >> field.start;
        let mut levels = self.level_fields.iter().enumerate();
        match levels.find_map(|(level, field)| self.tables.entry(router, level, digit(field))) {
            None => Step { port: Port::at(digit(&self.port_field)), vc: 0 },
            Some(entry) => Step {
                port: Port(entry.ports.0.trailing_zeros() as u8),
                vc: self.hashed_vc(flit.hash, &self.classes[usize::from(entry.class)]),
            },
        }
    }

    fn hashed_vc(&self, hash: u8, class: &Range<usize>) -> u8 {
        (class.start + ((usize::from(hash) * class.len()) >> self.hash_masks.len())) as u8
    }
}
