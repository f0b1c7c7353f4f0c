//! The wires between routers: watches them, and injects their faults.

use super::circuit::{Circuit, Net};
use crate::engine::bits::get;
use crate::engine::injector::{Injector, LinkFault};
use crate::engine::layout::{Bits, FlitLayout, WordLayout};
use crate::engine::monitor::{FlitSummary, Monitor, ports};
use crate::engine::symbols::{Analyser, Record};
use flitsmith_formats::RetryParams;
use flitsmith_gen::Fabric;
use flitsmith_net::{Port, RouterId};

/// The nets that leave a router by one port.
pub(crate) struct LinkNets {
    pub router: RouterId,
    pub port: Port,
    /// The flit, the link word that holds it, or a symbol.
    pub main: Net,
    pub kind: LinkKind,
    /// Where the far router reads `main`, if that is in another instance.
    reader: Option<Net>,
    /// Its number among all ports.
    index: usize,
}

pub(crate) enum LinkKind {
    Plain { credit: Net, hints: Option<Net>, freed: Option<Net> },
    Words { sizes: RetryParams, layout: Box<WordLayout>, analyser: Option<Box<Analyser>> },
}

impl LinkNets {
    /// Whether it is a link between boards that is between two symbols.
    fn rests(&self, circuit: &Circuit) -> bool {
        matches!(self.kind, LinkKind::Words { analyser: Some(_), .. })
            && circuit.read(self.main).iter().all(|&byte| byte == 0)
    }
}

pub(crate) struct Links {
    pub all: Vec<LinkNets>,
    flit: FlitLayout,
    payload: Vec<usize>,
}

impl Links {
    pub(super) fn new(fabric: &Fabric, circuit: &Circuit) -> Self {
        let (network, params, readers) =
            (fabric.network(), &fabric.hardware().fabric, circuit.readers());
        let link = |(index, (router, port)): (usize, (RouterId, Port))| {
            let node = fabric.hardware().node(router);
            let link = node.links[port.index().checked_sub(node.endpoints)?];
            let net = |wire| circuit.optional_net(&format!("r{router}_p{port}_{wire}"));
            let (main, kind) = match link.layer(params) {
                Some(sizes) => (
                    net("frame")?,
                    LinkKind::Words {
                        sizes,
                        layout: WordLayout::new(params, &sizes).into(),
                        analyser: sizes.packets.map(|it| Analyser::new(params, &sizes, it).into()),
                    },
                ),
                None => (
                    net("flit")?,
                    LinkKind::Plain {
                        credit: net("credit")?,
                        hints: net("hints"),
                        freed: net("freed"),
                    },
                ),
            };
            Some(LinkNets { router, port, main, kind, reader: readers.get(&main).copied(), index })
        };
        let flit = FlitLayout::new(params);
        Self {
            all: ports(network, network.routers()).enumerate().filter_map(link).collect(),
            payload: flit.payload_places(),
            flit,
        }
    }

    pub(super) fn watch(&mut self, circuit: &Circuit, monitor: &mut Monitor, cycle: u64) {
        for link in self.all.iter_mut().filter(|link| !link.rests(circuit)) {
            let mut bytes = circuit.read(link.main);
            if let LinkKind::Words { analyser: Some(analyser), .. } = &mut link.kind {
                analyser.take(bytes);
            }
            if let LinkKind::Words { analyser: Some(analyser), .. } = &link.kind {
                let (Record::Flit(word) | Record::Packet(Some(word))) = &analyser.record else {
                    continue;
                };
                bytes = word;
            }
            let flit = |base: usize| {
                let field = |bits: &Bits| get(bytes, base + bits.start, bits.len());
                let data = &self.flit.beat[0];
                let summary = || FlitSummary {
                    last: field(&self.flit.last)
                        > field(&self.flit.collective) + field(&self.flit.notice),
                    leg: field(&self.flit.leg) as u8,
                    dest: field(&self.flit.dest) as u32,
                    source: field(&self.flit.source) as u32,
                    word: get(bytes, base + data.start, data.len().min(64)),
                };
                (get(bytes, base, 1) == 1).then(summary)
            };
            match &link.kind {
                LinkKind::Plain { .. } => {
                    flit(0).into_iter().for_each(|flit| monitor.flit(link.index, cycle, flit))
                }
                LinkKind::Words { sizes, layout, analyser } => {
                    let has_flit =
                        analyser.as_ref().is_none_or(|it| matches!(it.record, Record::Flit(_)));
                    let [state, seq, epoch] = [&layout.state, &layout.seq, &layout.epoch]
                        .map(|it| get(bytes, it.start, it.len()));
                    let header = (state as u8, seq as u16, epoch == 1);
                    monitor.link_word(
                        link.index,
                        cycle,
                        header,
                        sizes.seq_bits(),
                        flit(layout.payload.start).filter(|_| has_flit),
                    );
                }
            }
        }
    }

    /// Changes what the far ends are about to take.
    pub(super) fn inject(
        &self,
        circuit: &mut Circuit,
        injector: &mut Injector,
        monitor: &mut Monitor,
        cycle: u64,
    ) {
        for (link, reader) in self.all.iter().filter_map(|link| Some((link, link.reader?))) {
            if link.rests(circuit) {
                continue;
            }
            let (bytes, fault) = (circuit.write(reader), injector.fault_at(link.index, cycle));
            monitor.counts.unseen += u64::from(matches!(fault, LinkFault::Missed { .. }));
            let bits = match (fault, &link.kind) {
                (LinkFault::Nothing, _) => continue,
                (LinkFault::Silence, _) => {
                    bytes.fill(0);
                    continue;
                }
                (LinkFault::Flips(bits), LinkKind::Plain { .. }) => {
                    bits.iter().map(|&bit| self.payload[bit]).collect()
                }
                (
                    LinkFault::Flips(bits)
                    | LinkFault::Corrected(bits)
                    | LinkFault::Spoilt { bits, .. }
                    | LinkFault::Missed { bits, .. },
                    _,
                ) => bits,
            };
            bits.iter().for_each(|bit| bytes[bit / 8] ^= 1 << (bit % 8));
        }
    }
}
