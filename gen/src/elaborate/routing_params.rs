//! Sizes route selection for a set of tables.

use flitsmith_formats as formats;
use flitsmith_formats::word::index_bits;
use flitsmith_formats::{DetourParams, HINT_BITS, LayerParams, RoutingParams, Weighing};
use flitsmith_net::{
    Detours, LayerChoice, Network, Port, RouterId, Scope, Selection, Sensing, Tables, Via,
};
use flitsmith_spec::Spec;
use rayon::prelude::*;
use std::ops::Range;

const MOST_SPARE_LAYERS: usize = 4;

/// `levels` gives the digit of the address that indexes each table.
pub(crate) fn routing_params(
    spec: &Spec,
    network: &Network,
    (tables, longest_route): (&Tables, usize),
    levels: Vec<usize>,
    vcs: usize,
) -> RoutingParams {
    let selection = match tables.selection() {
        Selection::Destination => formats::Selection::Destination,
        Selection::Random => formats::Selection::Random,
        Selection::LeastLoaded => formats::Selection::LeastLoaded,
        Selection::Flow => formats::Selection::Flow,
    };
    let detours = tables.detours().map(|detours| DetourParams {
        levels: detours.levels,
        is_listed: detours.via == Via::Listed,
        is_steered: tables.layer_choice() == LayerChoice::User && tables.path_layers() == 1,
        level_links: if detours.via == Via::LeastLoaded {
            level_links(network, tables)
        } else {
            Vec::new()
        },
        is_global: detours.is_global,
        scope: match detours.scope {
            Scope::SourceGroup => formats::Scope::SourceGroup,
            Scope::EachLevel => formats::Scope::EachLevel,
            Scope::Source => formats::Scope::Source,
        },
        weighing: (detours.sensing != Sensing::Blind)
            .then(|| weighing(spec, network, tables, detours)),
    });
    RoutingParams {
        levels,
        classes: classes(spec, tables, vcs / spec.router().message_classes),
        is_adaptive: !tables.keeps_order(),
        has_both_orders: tables.has_both_orders(),
        selection: tables.has_choices().then_some(selection),
        detours,
        layers: layers(spec, tables),
        carried_hops: tables.is_carried().then(|| longest_route.saturating_sub(1)),
        load_bits: bits_for(4 * vcs * spec.deepest_buffer() - 1),
    }
}

fn layers(spec: &Spec, tables: &Tables) -> Option<LayerParams> {
    let choice = match tables.layer_choice() {
        LayerChoice::Flow => formats::LayerChoice::Flow,
        LayerChoice::Destination => formats::LayerChoice::Destination,
        LayerChoice::Random => formats::LayerChoice::Random,
        LayerChoice::RoundRobin => formats::LayerChoice::RoundRobin,
        LayerChoice::Flowlet => formats::LayerChoice::Flowlet,
        LayerChoice::Length => formats::LayerChoice::Length,
        LayerChoice::User => formats::LayerChoice::User,
    };
    let (count, routing) = (tables.path_layers(), spec.routing());
    let has_substitutes = tables.has_substitutes() || routing.migrates;
    (count > 1).then_some(LayerParams {
        count,
        choice,
        has_substitutes,
        period: routing.flowlet_gap,
    })
}

/// The bits of `tuser` by which the user steers a frame.
pub(crate) fn steering_bits(spec: &Spec, tables: &Tables) -> usize {
    match (spec.routing().choice, tables.detours().filter(|_| tables.path_layers() == 1)) {
        (Some(LayerChoice::User), Some(detours)) => {
            2 + tables.levels()[..detours.levels]
                .iter()
                .map(|it| index_bits(it.radix))
                .sum::<usize>()
        }
        (Some(LayerChoice::User), None) => index_bits(tables.path_layers()),
        _ => 0,
    }
}

/// By level of a HyperX: the links of that dimension, which are alike in every router.
fn level_links(network: &Network, tables: &Tables) -> Vec<Range<usize>> {
    let of_level = |level: &flitsmith_net::Level| {
        let differs = |(_, link): (_, &flitsmith_net::Link)| level.digit(link.peer) != 0;
        let all = Vec::from_iter(network.links(RouterId(0)).map(differs));
        all.iter().position(|it| *it).unwrap_or(0)
            ..all.iter().rposition(|it| *it).map_or(0, |last| last + 1)
    };
    tables.levels().iter().map(of_level).collect()
}

/// By leg, the VCs of each class. Writable tables also get the classes of every split into up to
/// [`MOST_SPARE_LAYERS`] layers a leg, among which a reroute can choose.
fn classes(spec: &Spec, tables: &Tables, vcs: usize) -> Vec<Vec<Range<usize>>> {
    let mut legs = tables.vc_ranges(vcs);
    if tables.has_both_orders() {
        return legs[0].chunks(legs[0].len() / 2).map(Vec::from).collect();
    }
    let sets = if tables.detours().is_some() { 2 } else { 1 };
    let most =
        if spec.reliability().writable_tables { MOST_SPARE_LAYERS.min(vcs / sets) } else { 0 };
    for (layers, layer) in
        (1..=most).flat_map(|layers| (0..layers).map(move |layer| (layers, layer)))
    {
        let range =
            |layer: usize| layer * vcs / (sets * layers)..(layer + 1) * vcs / (sets * layers);
        let class = [sets - 1, 0, 1].map(|set| range(set * layers + layer));
        if class_index(&legs, &class).is_none() {
            legs.iter_mut().zip(class).for_each(|(leg, range)| leg.push(range));
        }
    }
    legs
}

/// The class that has these VCs on each leg.
pub(crate) fn class_index(legs: &[Vec<Range<usize>>], class: &[Range<usize>]) -> Option<usize> {
    (0..legs[0].len()).find(|&index| legs.iter().zip(class).all(|(leg, vcs)| leg[index] == *vcs))
}

fn weighing(spec: &Spec, network: &Network, tables: &Tables, detours: &Detours) -> Weighing {
    let hops = |level| tables.entries(level).map(|entry| usize::from(entry.hops));
    let most = (0..tables.levels().len()).filter_map(|level| hops(level).max()).max();
    let mean = hops(0).sum::<usize>() as f64 / hops(0).count().max(1) as f64;
    let onward = |level| tables.entries(level).filter_map(|entry| entry.onward);
    let nearest = (0..tables.levels().len()).filter_map(|level| onward(level).min()).min();
    let nearest = nearest.filter(|_| detours.sensing == Sensing::Far);
    Weighing {
        hop_bits: bits_for(most.unwrap_or(1)),
        hops_after_via: if detours.scope == Scope::EachLevel { 1 } else { mean.round() as usize },
        bias: spec.bias(),
        tries_two: detours.sensing == Sensing::Far,
        has_guides: tables.has_guides(),
        hint_ports: nearest.map_or(0, |_| network.max_radix()),
        // A reroute may name any port.
        first_hint_port: nearest
            .filter(|_| !spec.reliability().writable_tables)
            .map_or(0, Port::index),
        hint_shift: bits_for(8 * spec.deepest_buffer() - 1).saturating_sub((1 << HINT_BITS) - 2),
    }
}

fn bits_for(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()) as usize
}
