//! Routing tables as CSV: a row for each router and destination, with its ports and its VC layers.

use crate::sheet::Sheet;
use crate::source::Source;
use crate::{Error, ErrorKind, Fabric, label};
use flitsmith_net::{
    Channel, Entry, Level, Network, Port, RouteFault, RouterId, Selection, Tables, VcClasses,
    limits,
};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

const COLUMNS: [&[&str]; 4] = [
    &["router", "switch"],
    &["dest", "destination"],
    &["ports", "port"],
    &["class", "vc_class", "layer"],
];
const MOST_CLASSES: usize = 32;
/// The most rows that are written; more would pass the limit on a file that is read.
const MOST_ROWS: usize = 8_000_000;

/// A fabric's tables, in the form that [`TableFile`] reads.
pub(crate) fn text(fabric: &Fabric) -> Result<String, Error> {
    let (network, tables, dests) =
        (fabric.network(), fabric.tables(), fabric.network().edge_routers());
    if dests.len() * network.router_count() > MOST_ROWS {
        return Err(Error::input(
            format!("the table would have more than the limit of {MOST_ROWS} rows"),
            "export a smaller network",
        ));
    }
    let columns: Vec<_> = dests.iter().map(|&dest| (dest, tables.towards(dest))).collect();
    let mut text = COLUMNS.map(|names| names[0]).join(",") + "\n";
    for router in network.routers() {
        for (dest, entry) in
            columns.iter().filter_map(|(dest, column)| Some((dest, column(router)?)))
        {
            let ports: Vec<_> = entry.ports.iter().map(|port| port.to_string()).collect();
            let layers: Vec<_> = tables.layers_of(entry).map(|layer| layer.to_string()).collect();
            text += &format!("{router},{dest},{},{}\n", ports.join(" "), layers.join(" "));
        }
    }
    Ok(text)
}

/// A user's table, with the row that gave each entry.
pub(crate) struct TableFile {
    sheet: Sheet,
    classes: Vec<Range<usize>>,
    /// By router and destination.
    entries: HashMap<[RouterId; 2], (Entry, usize)>,
}

impl TableFile {
    pub fn read(source: &Arc<Source>, network: &Network) -> Result<Self, Error> {
        let sheet = Sheet::parse(source.clone(), &COLUMNS)?;
        let (mut classes, mut entries) = (Vec::new(), HashMap::new());
        for row in 0..sheet.rows() {
            let router = |column| {
                sheet
                    .number(row, column, &(0..=network.router_count() as u64 - 1))
                    .map(|id| RouterId(id as u32))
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
            if dest == router || network.endpoints(dest).is_empty() {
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
            let ports = ports.ok_or_else(|| sheet.refuse(row, 2, &expected()))?;
            let layers = numbers(3).filter(|all| {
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
            let entry = Entry::new(ports.into_iter().map(Port).collect(), class as u8);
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

    pub fn tables(
        &self,
        network: &Network,
        selection: Selection,
    ) -> Result<Tables, flitsmith_net::NetError> {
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
        let (problem, fix) = match *fault {
            RouteFault::Missing { router, dest, .. } => (
                format!("{file} has no entry of {} for {}", label(router), label(dest)),
                format!("add a row that starts `{router},{dest},`"),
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
