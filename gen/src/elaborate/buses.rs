//! The address map, and the stages between each user's bus and the fabric.

use super::access::Access;
use flitsmith_base::Error;
use flitsmith_formats::word::index_bits;
use flitsmith_formats::{
    BeatShape, BusParams, BusShape, BusStage, FabricParams, LEN_BITS, PAGE_BITS, RUN_BITS,
    TRANSACTIONS, Window,
};
use flitsmith_spec::{BusRole, BusSpec, Protocol, Spec};
use std::collections::BTreeMap;

/// The default timeouts. A manager may wait behind many slow bursts, and sees no progress in a write.
const SUBORDINATE_TIMEOUT: usize = 1 << 14;
const MANAGER_TIMES: usize = 64;
const LONGEST_TIMEOUT: usize = 1 << 32;

/// One endpoint's bus.
#[derive(Clone, Debug)]
pub struct BusEndpoint {
    /// Its position in the network.
    pub endpoint: usize,
    /// What the spec says of it.
    pub spec: BusSpec,
    /// The widths at the user's ports.
    pub shape: BusShape,
    /// A subordinate's addresses.
    pub window: Option<Window>,
    /// In the order that requests pass them, each with the widths before it and after it.
    pub stages: Vec<(BusStage, [BusShape; 2])>,
    /// Of its table in the spec.
    index: usize,
}

/// All the buses of a fabric.
#[derive(Clone, Debug)]
pub struct Buses {
    /// What their interfaces have in common.
    pub params: BusParams,
    /// By rising position.
    pub endpoints: Vec<BusEndpoint>,
}

impl BusEndpoint {
    fn new(spec: &Spec, fabric: &FabricParams, endpoint: usize, index: usize) -> Option<Self> {
        let described = &spec.streams().endpoints[index];
        let bus = described.bus?;
        let registers = fabric.management.map_or(0, |it| 1 << it.address_bits());
        let window = match bus.role {
            BusRole::Manager => None,
            BusRole::Subordinate { base, size } => {
                Some(Window { endpoint, base, size: size.unwrap_or(registers) })
            }
        };
        let managers = spec.streams().buses().filter(|it| it.role == BusRole::Manager);
        let widest_id = managers.filter_map(|it| it.id_bits).max().unwrap_or(0);
        let shape = BusShape {
            bytes: described.data_bits / 8,
            address_bits: bus.address_bits,
            id_bits: bus.id_bits.unwrap_or(widest_id + fabric.id_bits()),
            len_bits: if bus.protocol == Protocol::Axi4 { LEN_BITS } else { 0 },
        };
        Some(Self { endpoint, spec: bus, shape, window, stages: Vec::new(), index })
    }

    /// Where the user's ports are, if place `k` is before stage `k`.
    pub fn user_side(&self) -> usize {
        if self.window.is_some() { self.stages.len() } else { 0 }
    }

    /// The cycles for which the fabric waits for it, if it has a clock of its own that may stop.
    pub fn drain_timeout(&self) -> usize {
        let own = self.spec.timeout.map_or(SUBORDINATE_TIMEOUT, usize::next_power_of_two);
        if self.window.is_some() { own } else { own.min(SUBORDINATE_TIMEOUT) }
    }

    /// The widths between its network interface and its other stages.
    fn at_interface(&self, bytes: usize) -> BusShape {
        let BusShape { len_bits, address_bits, .. } = self.shape;
        let len_bits = match self.window {
            None if self.shape.bytes > bytes => RUN_BITS,
            None => len_bits,
            Some(_) => LEN_BITS,
        };
        BusShape { bytes, len_bits, address_bits: address_bits.max(PAGE_BITS), ..self.shape }
    }

    fn manager_stages(&self, bytes: usize, interface: BusStage) -> Vec<(BusStage, [BusShape; 2])> {
        let (own, inner, is_pipelined) =
            (self.shape, self.at_interface(bytes), self.spec.is_pipelined);
        let is_wishbone = self.spec.protocol == Protocol::Wishbone;
        let stages = [
            is_wishbone.then_some((BusStage::FromWishbone { is_pipelined }, [own; 2])),
            (own.bytes > bytes).then_some((BusStage::Downsize, [own, inner])),
            (own.bytes < bytes).then_some((BusStage::Upsize, [own, inner])),
            Some((interface, [inner; 2])),
        ];
        stages.into_iter().flatten().collect()
    }

    fn subordinate_stages(
        &self,
        buses: &BusParams,
        interface: BusStage,
    ) -> Vec<(BusStage, [BusShape; 2])> {
        let (bytes, is_pipelined) = (buses.sent.bytes, self.spec.is_pipelined);
        let inner = self.at_interface(bytes);
        let own = BusShape { address_bits: inner.address_bits, ..self.shape };
        let cuts = own.bytes < bytes || own.len_bits < buses.len_bits;
        let cut = BusShape { bytes: own.bytes.min(bytes), ..own };
        let inner = if cuts { BusShape { len_bits: buses.len_bits, ..inner } } else { cut };
        let is_wishbone = self.spec.protocol == Protocol::Wishbone;
        let stages = [
            Some((interface, [inner; 2])),
            cuts.then_some((BusStage::Downsize, [inner, cut])),
            (own.bytes > bytes).then_some((BusStage::Upsize, [cut, own])),
            is_wishbone.then_some((BusStage::ToWishbone { is_pipelined }, [own; 2])),
            self.spec.is_management().then_some((BusStage::WholeWords, [own; 2])),
        ];
        stages.into_iter().flatten().collect()
    }
}

impl Buses {
    /// `None` if no endpoint has a bus. `fabric` must then give its flits room for their tags.
    pub(super) fn new(
        spec: &Spec,
        fabric: &FabricParams,
        descriptions: &BTreeMap<usize, usize>,
        access: &Access,
    ) -> Result<Option<Self>, Error> {
        let bus = |(&endpoint, &index)| BusEndpoint::new(spec, fabric, endpoint, index);
        let endpoints = Vec::from_iter(descriptions.iter().filter_map(bus));
        if endpoints.is_empty() {
            return Ok(None);
        }
        check_management(spec, &endpoints)?;
        check_map(spec, &endpoints, access)?;
        let mut buses = Self { params: params(fabric, &endpoints), endpoints };
        let own = |it: &BusEndpoint| it.spec.timeout.map(usize::next_power_of_two);
        let subordinates = buses.endpoints.iter().filter(|it| it.window.is_some());
        let slowest = subordinates.filter_map(own).fold(SUBORDINATE_TIMEOUT, usize::max);

        let windows = buses.windows();
        for it in &mut buses.endpoints {
            it.stages = match it.window {
                Some(window) => {
                    let timeout = own(it).unwrap_or(SUBORDINATE_TIMEOUT);
                    it.subordinate_stages(&buses.params, BusStage::Subordinate { window, timeout })
                }
                None => {
                    let timeout = own(it).unwrap_or((MANAGER_TIMES * slowest).min(LONGEST_TIMEOUT));
                    let mut windows = windows.clone();
                    windows.retain(|window| access.reaches(it.endpoint, window.endpoint));
                    it.manager_stages(fabric.keep_bits(), BusStage::Manager { windows, timeout })
                }
            };
        }
        Ok(Some(buses))
    }

    /// The address map, by rising address.
    pub fn windows(&self) -> Vec<Window> {
        let mut windows = Vec::from_iter(self.endpoints.iter().filter_map(|it| it.window));
        windows.sort_by_key(|window| window.base);
        windows
    }
}

fn params(fabric: &FabricParams, endpoints: &[BusEndpoint]) -> BusParams {
    let (bytes, managers) =
        (fabric.keep_bits(), || endpoints.iter().filter(|it| it.window.is_none()));
    let is_axi = |it: &&BusEndpoint| it.spec.protocol == Protocol::Axi4;
    let has_axi_subordinate = endpoints.iter().filter(is_axi).any(|it| it.window.is_some());
    let beat = BeatShape { bytes, peer: fabric.id_bits(), ..BeatShape::default() };
    let windows = endpoints.iter().filter_map(|it| it.window);
    let mut params = BusParams {
        sent: BeatShape { ordered: fabric.routing.is_adaptive.into(), ..beat },
        received: BeatShape { error: fabric.flags_errors().into(), ..beat },
        offset_bits: windows.map(Window::offset_bits).max().unwrap_or(0),
        len_bits: managers().map(|it| it.at_interface(bytes).len_bits).max().unwrap_or(0),
        id_bits: managers()
            .filter(|it| is_axi(it) && has_axi_subordinate)
            .map(|it| it.shape.id_bits)
            .max(),
        has_narrow_beats: managers()
            .any(|it| it.spec.protocol != Protocol::Axi4Lite || it.shape.bytes < bytes),
        transactions: TRANSACTIONS,
        memory: fabric.router.memory,
    };
    (params.sent.user, params.received.user) = (params.tag_bits(), params.tag_bits());
    params
}

fn check_management(spec: &Spec, endpoints: &[BusEndpoint]) -> Result<(), Error> {
    for (count, it) in endpoints.iter().filter(|it| it.spec.is_management()).enumerate() {
        let (problem, fix): (String, String) = match it.window {
            _ if !spec.reliability().managed => {
                ("the fabric has no registers".into(), "set `management.enabled = true`".into())
            }
            _ if spec.reliability().writable_tables => (
                "a reroute pauses the fabric, so it cannot be made through the fabric".into(),
                "remove this endpoint, and drive `s_axil_*` from your own logic".into(),
            ),
            _ if count > 0 => ("the registers have one port".into(), "remove one of them".into()),
            Some(Window { base, size, .. }) if base % size != 0 => (
                format!("the registers take {size:#x} bytes, and {base:#x} is no multiple of that"),
                format!("give `base = {:#x}`", base.next_multiple_of(size)),
            ),
            _ => continue,
        };
        return Err(spec.locate_endpoint(Error::input(problem, fix), it.index, &["management"]));
    }
    Ok(())
}

fn check_map(spec: &Spec, endpoints: &[BusEndpoint], access: &Access) -> Result<(), Error> {
    let name = |it: &BusEndpoint| {
        let own = spec.streams().endpoints[it.index].name.as_ref();
        own.map_or(format!("endpoint {}", access.number(it.endpoint)), |name| format!("`{name}`"))
    };
    let span = |window: Window| format!("{:#x} to {:#x}", window.base, window.last());
    let mapped = || endpoints.iter().filter_map(|it| Some((it, it.window?)));
    for (it, window) in mapped() {
        let overlaps = |(other, theirs): &(&BusEndpoint, Window)| {
            other.index < it.index && theirs.base <= window.last() && window.base <= theirs.last()
        };
        if let Some((other, theirs)) = mapped().find(overlaps) {
            let problem = format!(
                "{} ({}) overlaps {} ({})",
                name(it),
                span(window),
                name(other),
                span(theirs)
            );
            let error = Error::input(problem, "change the `base` or the `size` of one of them");
            return Err(spec.locate_endpoint(error, it.index, &["base"]));
        }
        let askers = || endpoints.iter().filter(|from| access.reaches(from.endpoint, it.endpoint));
        // A beat goes whole to one subordinate.
        let widest = askers().map(|from| from.shape.bytes).fold(it.shape.bytes, usize::max);
        if let Some((key, value)) =
            [("base", window.base), ("size", window.size)].into_iter().find(|it| it.1 % widest != 0)
        {
            let problem =
                format!("`{key}` is no multiple of {widest} bytes, a beat that it may get");
            let fix = format!(
                "give {:#x}, or less `data_bits` to it and its managers",
                value.next_multiple_of(widest)
            );
            return Err(spec.locate_endpoint(Error::input(problem, fix), it.index, &[key]));
        }
        let needed = (usize::BITS - window.last().leading_zeros()) as usize;
        if needed == usize::BITS as usize {
            let error =
                Error::input("addresses must be below 2^63", "give a lower `base` or `size`");
            return Err(spec.locate_endpoint(error, it.index, &["size"]));
        } else if let Some(from) = askers().find(|from| from.shape.address_bits < needed) {
            let problem = format!(
                "{} has {} address bits, and {} ends at {:#x}",
                name(from),
                from.shape.address_bits,
                name(it),
                window.last()
            );
            let fix = format!("give it `address_bits = {needed}`, or a `reaches` without that");
            let keys = ["address_bits", "name", "role"];
            return Err(spec.locate_endpoint(Error::input(problem, fix), from.index, &keys));
        } else if it.shape.address_bits < index_bits(window.size) && !it.spec.is_management() {
            let problem = format!(
                "{} address bits cannot tell {} apart",
                it.shape.address_bits,
                span(window)
            );
            let fix = format!("give `address_bits = {}` or more", index_bits(window.size));
            return Err(spec.locate_endpoint(
                Error::input(problem, fix),
                it.index,
                &["address_bits", "size"],
            ));
        }
    }
    Ok(())
}
