//! Decides what happens to each link in each cycle. It depends on the seed alone, so both engines
//! get the same faults.

use crate::engine::bits::mix;
use crate::engine::checksum::misses;
use crate::engine::fec::Decoder;
use crate::engine::layout::{FlitLayout, WordLayout};
use crate::engine::monitor::ports;
use crate::run::{Faults, Schedule};
use flitsmith_formats::{Fec, symbol_kind};
use flitsmith_gen::Fabric;
use flitsmith_net::RouterId;
use std::ops::Range;

/// Two bits of a symbol's payload that belong to one code of FEC.
const UNCORRECTABLE: [usize; 2] = [symbol_kind::BITS, symbol_kind::BITS + Fec::CODES];

pub(crate) enum LinkFault {
    Nothing,
    /// Every bit reads 0.
    Silence,
    /// These bits of a link word flip, or of a flit's payload if the link has no retry.
    Flips(Vec<usize>),
    /// These bits of a symbol flip, and those in `left` are still wrong after any FEC.
    Spoilt {
        bits: Vec<usize>,
        left: Vec<usize>,
    },
    /// These flip, and FEC puts the word right.
    Corrected(Vec<usize>),
    /// These flip in a way that the link's CRC cannot see. If they change nothing but that CRC and the
    /// flit's payload, `payload` has the latter.
    Missed {
        bits: Vec<usize>,
        payload: Option<Vec<usize>>,
        /// Some check of FEC fails.
        is_noticed: bool,
    },
}

#[derive(Clone, Default)]
struct Channel {
    /// The bits that it carries in a cycle, and those of its CRC.
    bits: u64,
    crc_bits: usize,
    has_symbols: bool,
    /// The last of those vanished.
    was_silent: bool,
    decoder: Option<Decoder>,
    /// Where a link word has its flit.
    flit_low: usize,
    /// The place of the next error among all the bits that it ever carries.
    next_error: u64,
    key: u64,
    cuts: Vec<Range<u64>>,
}

#[derive(Clone)]
pub(crate) struct Injector {
    /// By router and port.
    channels: Vec<Channel>,
    resets: Vec<(u64, RouterId)>,
    payload: Vec<usize>,
    log_good: f64,
    burst: u64,
    drop_below: u64,
}

impl Injector {
    pub fn new(fabric: &Fabric, faults: &Faults, schedule: &Schedule, seed: u64) -> Self {
        let (params, log_good) = (&fabric.hardware().fabric, (-faults.ber).ln_1p());
        let payload = FlitLayout::new(params).payload_places();
        let channel = |(index, (router, port)): (usize, (RouterId, flitsmith_net::Port))| {
            let node = fabric.hardware().node(router);
            let link = port.index().checked_sub(node.endpoints).map(|link| node.links[link]);
            let word =
                link.and_then(|link| link.layer(params)).map(|it| WordLayout::new(params, &it));
            let bits = word.as_ref().map_or(payload.len(), |word| word.bits);
            let cuts = schedule.cuts.iter().filter(|(ends, _)| ends.contains(&(router, port)));
            let key = mix(mix(seed) ^ index as u64);
            Channel {
                bits: bits as u64,
                decoder: word.as_ref().and_then(|word| word.decoder.clone()),
                flit_low: word.as_ref().map_or(0, |word| word.payload.start),
                was_silent: false,
                has_symbols: link.is_some_and(|link| link.board.is_some()),
                crc_bits: word.map_or(0, |word| word.crc.len()),
                next_error: good_bits(mix(!key), log_good),
                key,
                cuts: cuts.map(|(_, cycles)| cycles.clone()).collect(),
            }
        };
        Self {
            channels: ports(fabric.network(), fabric.network().routers())
                .enumerate()
                .map(channel)
                .collect(),
            resets: schedule.resets.clone(),
            payload,
            log_good,
            burst: faults.error_burst as u64,
            drop_below: (faults.drop_rate * u64::MAX as f64) as u64,
        }
    }

    /// The routers whose reset is high in this cycle.
    pub fn resets(&self, cycle: u64) -> impl Iterator<Item = RouterId> {
        self.resets.iter().filter(move |(when, _)| *when == cycle).map(|(_, router)| *router)
    }

    /// For what leaves a port. The cycles asked for must rise, and may have gaps.
    pub fn fault_at(&mut self, port: usize, cycle: u64) -> LinkFault {
        let channel = &mut self.channels[port];
        let (first, mut flips) = (cycle * channel.bits, Vec::new());
        while channel.next_error < first + channel.bits {
            let (start, span) = (channel.next_error, self.burst);
            let is_wrong = |&at: &u64| {
                at == start || at == start + span - 1 || mix(channel.key ^ !at) & 1 == 1
            };
            let within =
                (start..(start + span).min(first + channel.bits)).filter(|_| start >= first);
            flips.extend(within.filter(is_wrong).map(|at| (at - first) as usize));
            channel.next_error += span + good_bits(mix(channel.key ^ start), self.log_good);
        }
        let is_dropped =
            || self.drop_below > 0 && mix(mix(channel.key).wrapping_add(cycle)) < self.drop_below;
        if (channel.crc_bits > 0 || channel.has_symbols)
            && (channel.cuts.iter().any(|cycles| cycles.contains(&cycle)) || is_dropped())
        {
            channel.was_silent = channel.has_symbols;
            return LinkFault::Silence;
        } else if std::mem::take(&mut channel.was_silent) {
            // Otherwise the ends of two like packets could make a good one, which the model cannot foresee.
            return LinkFault::Spoilt { bits: UNCORRECTABLE.into(), left: UNCORRECTABLE.into() };
        } else if flips.is_empty() {
            return LinkFault::Nothing;
        }
        let left = channel.decoder.as_ref().map_or(flips.clone(), |it| it.left(&flips));
        if left.is_empty() {
            return LinkFault::Corrected(flips);
        } else if channel.has_symbols {
            return LinkFault::Spoilt { bits: flips, left };
        } else if channel.crc_bits > 0 && misses(channel.crc_bits, &left) {
            let in_payload = |bit: &usize| {
                self.payload.iter().position(|place| channel.flit_low + place == *bit)
            };
            let payload =
                left.iter().filter(|&&bit| bit >= channel.crc_bits).map(in_payload).collect();
            let is_noticed =
                channel.decoder.iter().flat_map(|it| it.syndromes(&flips)).any(|it| it != 0);
            return LinkFault::Missed { bits: flips, payload, is_noticed };
        }
        LinkFault::Flips(flips)
    }
}

/// How many bits pass before the next error, if `log_good` is the logarithm of a bit's chance.
fn good_bits(random: u64, log_good: f64) -> u64 {
    let chance = ((random >> 11) + 1) as f64 / (1u64 << 53) as f64;
    if log_good == 0.0 { u64::MAX / 2 } else { ((chance.ln() / log_good) as u64).min(u64::MAX / 4) }
}
