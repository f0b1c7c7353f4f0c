//! Routing tables as CSV: a row for each router and destination, with its ports and its VC layers.

use crate::elaborate::{Fabric, label};
use flitsmith_base::{Error, ErrorKind, Sheet, Source};
use flitsmith_net::{
    Channel, Entry, Level, NetError, Network, Port, PortSet, RouteFault, RouterId, RouterNames,
    Selection, Tables, VcClasses, limits,
};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// The first two columns under these names hold routers as the topology file names them.
const NAMED: [&[&str]; 2] = [&["router_name"], &["dest_name"]];
const ROUTER: &[&str] = &["router", "switch", "router_name"];
const DEST: &[&str] = &["dest", "destination", "dst", "dest_name"];
const PORTS: &[&str] = &["ports", "port"];
const NEXT_HOP: &[&str] = &["next_hop", "next_hops", "nexthop", "next hop", "next-hop", "next"];
const CLASS: &[&str] = &["class", "vc_class", "layer"];
const MOST_CLASSES: usize = 32;
/// The most rows that are written; more would pass the limit on a file that is read.
const MOST_ROWS: usize = 8_000_000;

/// A fabric's tables, in the form that `routing.path` takes.
pub fn text(fabric: &Fabric) -> Result<String, Error> {
    let (network, tables, dests) =
        (fabric.network(), fabric.tables(), fabric.network().edge_routers());
    if dests.len() * network.router_count() > MOST_ROWS {
        return Err(Error::input(
            format!("the table would have more than the limit of {MOST_ROWS} rows"),
            "export a smaller network",
        ));
    }
    let columns: Vec<_> = dests.iter().map(|&dest| (dest, tables.towards(dest))).collect();
    let names = network.router_names();
    let first = if names.are_renumbered() { NAMED } else { [ROUTER, DEST] };
    let mut text = [first[0], first[1], PORTS, CLASS].map(|names| names[0]).join(",") + "\n";
    let cell = |router| match names.spelling(router) {
        number if number.parse::<u64>().is_ok() => number,
        name => format!(
            "\"{}{}\"",
            if name.starts_with(['=', '+', '-', '@']) { "'" } else { "" },
            name.replace('"', "\"\"")
        ),
    };
    for router in network.routers() {
        for (dest, entry) in
            columns.iter().filter_map(|(dest, column)| Some((dest, column(router)?)))
        {
            let ports: Vec<_> = entry.ports.iter().map(|port| port.to_string()).collect();
            let layers: Vec<_> = tables.layers_of(entry).map(|layer| layer.to_string()).collect();
            text += &format!(
                "{},{},{},{}\n",
                cell(router),
                cell(*dest),
                ports.join(" "),
                layers.join(" ")
            );
        }
    }
    Ok(text)
}

/// A router's name without what a spreadsheet adds to it.
fn plain(text: &str) -> String {
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.fract() == 0.0 && text.contains(['.', 'e', 'E']));
    number.map_or_else(
        || text.trim_start_matches('\'').replace("\"\"", "\""),
        |number| number.to_string(),
    )
}

/// Whether a table with plain headings names routers as the topology file does. Format 1 had positions,
/// and they win where a table can be read both ways and the spec does not say.
fn is_by_name(sheet: &Sheet, names: &RouterNames, format: Option<usize>) -> bool {
    let cells =
        || (0..sheet.rows()).flat_map(|row| [0, 1].map(|column| plain(sheet.text(row, column))));
    let are_names = || cells().all(|cell| names.find(&cell).is_ok());
    !cells().all(|cell| names.at(&cell).is_ok())
        || (format > Some(1) && names.are_renumbered() && are_names())
}

/// The ports of all cables to the neighbours that `text` names.
fn next_hops(
    network: &Network,
    router: RouterId,
    text: &str,
    find: impl Fn(&str) -> Result<RouterId, NetError>,
) -> Option<PortSet> {
    let words = text
        .split(|c: char| c.is_whitespace() || "+|;,".contains(c))
        .filter(|word| !word.is_empty());
    let peers = find(text).map(|peer| vec![peer]).or_else(|_| words.map(&find).collect()).ok()?;
    let ports: Vec<_> = peers.into_iter().map(|peer| network.ports_to(router, peer)).collect();
    let are_neighbours = !ports.is_empty() && ports.iter().all(|ports| !ports.is_empty());
    are_neighbours.then(|| ports.into_iter().flat_map(|ports| ports.iter()).collect())
}

/// A user's table, with the row that gave each entry.
pub(crate) struct TableFile {
    sheet: Sheet,
    classes: Vec<Range<usize>>,
    /// By router and destination.
    entries: HashMap<[RouterId; 2], (Entry, usize)>,
}

impl TableFile {
    /// `format` is that of the spec, if it states one.
    pub fn read(
        source: &Arc<Source>,
        network: &Network,
        format: Option<usize>,
    ) -> Result<Self, Error> {
        let has = |column| Sheet::has(source, &[ROUTER, DEST, column]);
        let by_hop = has(NEXT_HOP) && !has(PORTS);
        let columns = [ROUTER, DEST, if by_hop { NEXT_HOP } else { PORTS }, CLASS];
        let has_class = has(CLASS) || !has(columns[2]);
        let sheet = Sheet::parse(source.clone(), &columns[..3 + usize::from(has_class)])?;
        let (mut classes, mut entries, names) =
            (Vec::new(), HashMap::new(), network.router_names());
        let is_named = by_hop
            || !has_class
            || Sheet::has(source, &NAMED)
            || is_by_name(&sheet, &names, format);
        let find =
            |text: &str| if is_named { names.find(&plain(text)) } else { names.at(&plain(text)) };
        for row in 0..sheet.rows() {
            let router = |column| {
                find(sheet.text(row, column))
                    .map_err(|fault| sheet.refuse(row, column, &format!("a router; {}", fault.fix)))
            };
            let numbers = |column| {
                let words = sheet
                    .text(row, column)
                    .split(|c: char| c.is_whitespace() || "+|;,".contains(c))
                    .filter(|word| !word.is_empty());
                words
                    .map(|word| word.trim_end_matches(".00").trim_end_matches(".0").parse().ok())
                    .collect::<Option<Vec<u8>>>()
                    .filter(|all| !all.is_empty())
            };
            let (router, dest) = (router(0)?, router(1)?);
            let is_needless = dest == router || network.endpoints(dest).is_empty();
            if is_needless && by_hop {
                continue;
            } else if is_needless {
                return Err(sheet.refuse(row, 1, "another router, and one that has endpoints"));
            }
            let links = network.endpoints(router).len()..network.radix(router);
            let ports =
                numbers(2).filter(|ports| ports.iter().all(|&port| links.contains(&port.into())));
            let expected = || {
                format!(
                    "ports of links, between blanks; those of {} are {} to {}",
                    label::router(network, router),
                    links.start,
                    links.end - 1
                )
            };
            let ports = match by_hop {
                true => next_hops(network, router, sheet.text(row, 2), find).ok_or_else(|| {
                    sheet.refuse(
                        row,
                        2,
                        &format!(
                            "neighbours of {}, between blanks",
                            label::router(network, router)
                        ),
                    )
                })?,
                false => ports
                    .ok_or_else(|| sheet.refuse(row, 2, &expected()))?
                    .into_iter()
                    .map(Port)
                    .collect(),
            };
            let layers = if has_class { numbers(3) } else { Some(vec![0]) }.filter(|all| {
                all.iter().all(|&layer| usize::from(layer) < limits::VCS)
                    && all.windows(2).all(|two| two[0] + 1 == two[1])
            });
            let expected = || {
                format!("a layer from 0 to {}, or a run of layers such as `0 1`", limits::VCS - 1)
            };
            let layers = layers
                .map(|all| all[0].into()..usize::from(all[0]) + all.len())
                .ok_or_else(|| sheet.refuse(row, 3, &expected()))?;
            let class = classes.iter().position(|known| *known == layers).unwrap_or(classes.len());
            classes.extend((class == classes.len()).then_some(layers));
            if class == MOST_CLASSES {
                return Err(sheet.refuse(
                    row,
                    3,
                    &format!("at most {MOST_CLASSES} different classes"),
                ));
            }
            let entry = Entry::new(ports, class as u8);
            if let Some((_, earlier)) = entries.insert([router, dest], (entry, row)) {
                return Err(sheet.refuse(
                    row,
                    1,
                    &format!(
                        "each router and destination once; {} has these too",
                        sheet.place(earlier)
                    ),
                ));
            }
        }
        Ok(Self { sheet, classes, entries })
    }

    pub fn tables(&self, network: &Network, selection: Selection) -> Result<Tables, NetError> {
        let column = |_, dest| {
            network
                .routers()
                .map(|router| Some(self.entries.get(&[router, RouterId::at(dest)])?.0))
                .collect()
        };
        Ok(Tables::new(
            network,
            vec![Level::flat(network)],
            VcClasses { classes: self.classes.clone() },
            column,
        )?
        .with_selection(selection))
    }

    /// Where the entry is, and what it is for.
    fn name(&self, network: &Network, key @ [router, dest]: [RouterId; 2]) -> String {
        let place = self.entries.get(&key).map_or(String::new(), |(_, row)| self.sheet.place(*row));
        format!(
            "{place}: the entry of {} for {}",
            label::router(network, router),
            label::router(network, dest)
        )
    }

    /// The fault, with the entries that make it.
    pub fn explain(&self, network: &Network, fault: &RouteFault) -> Error {
        let (file, label) = (self.sheet.name(), |router| label::router(network, router));
        let (problem, fix): (_, String) = match *fault {
            RouteFault::Missing { router, dest, .. } => (
                format!("{file} has no entry of {} for {}", label(router), label(dest)),
                "add a row for them".into(),
            ),
            RouteFault::Loop { router, dest, .. } => {
                let rows: Vec<_> = self
                    .circle(network, router, dest)
                    .into_iter()
                    .map(|router| self.name(network, [router, dest]))
                    .collect();
                (
                    format!("these entries send packets round a loop:\n  {}", rows.join("\n  ")),
                    "change the ports of one of them".into(),
                )
            }
            _ => (format!("{file}: {fault}"), "correct that row".into()),
        };
        Error::new(ErrorKind::Design, problem, fix)
    }

    /// The shortest way from `start` back to it, along the entries for `dest`.
    fn circle(&self, network: &Network, start: RouterId, dest: RouterId) -> Vec<RouterId> {
        let (mut before, mut pending) = (HashMap::new(), std::collections::VecDeque::from([start]));
        while let Some(router) = pending.pop_front() {
            let ports = self
                .entries
                .get(&[router, dest])
                .into_iter()
                .flat_map(|(entry, _)| entry.ports.iter());
            for link in ports.filter_map(|port| network.link(router, port)) {
                before.entry(link.peer).or_insert_with(|| {
                    pending.push_back(link.peer);
                    router
                });
            }
        }
        let back = std::iter::successors(before.get(&start), |&router| {
            before.get(router).filter(|_| *router != start)
        });
        back.copied().collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// An entry by which packets on the channel `from` wait for `to`. `vcs` are those of each class.
    pub fn cause(
        &self,
        network: &Network,
        vcs: &[Range<usize>],
        [from, to]: [Channel; 2],
    ) -> Option<String> {
        let takes = |channel: Channel, dest| {
            let entry = self.entries.get(&[channel.router, dest]);
            entry.is_some_and(|(entry, _)| {
                entry.ports.contains(channel.port)
                    && vcs[usize::from(entry.class)].contains(&channel.vc.index())
            })
        };
        let dest = network.routers().find(|&dest| takes(from, dest) && takes(to, dest))?;
        Some(self.name(network, [from.router, dest]))
    }
}
