//! Writes networks for other tools. [`import`](crate::import::import) reads each form back.

use crate::import::ENDPOINTS_MARK;
use crate::{LinkClass, NetError, Network, Port, RouterId};
use quick_xml::escape::escape;

/// The name and the GraphML type of each attribute of a router, and of a cable.
const OF_ROUTER: [(&str, &str); 2] = [("label", "string"), ("endpoints", "int")];
const OF_CABLE: [(&str, &str); 5] = [
    ("class", "string"),
    ("cycles", "int"),
    ("cycles_back", "int"),
    ("source_port", "string"),
    ("target_port", "string"),
];

type Attributes = Vec<(&'static str, String)>;

fn present<const N: usize>(
    keys: [(&'static str, &str); N],
    values: [Option<String>; N],
) -> Attributes {
    let plain = |text: String| text.replace(char::is_control, " ");
    keys.into_iter()
        .zip(values)
        .filter_map(|((name, _), value)| Some((name, plain(value?))))
        .collect()
}

fn routers(network: &Network) -> impl Iterator<Item = (RouterId, Attributes)> {
    network.routers().map(|router| {
        let values = [
            network.router_name(router).map(String::from),
            Some(network.endpoints(router).len().to_string()),
        ];
        (router, present(OF_ROUTER, values))
    })
}

fn cables(network: &Network) -> impl Iterator<Item = (RouterId, RouterId, Attributes)> {
    network.cables().map(|(router, port, link)| {
        let [there, back] = network.latencies(link);
        // A cable that has a latency of its own one way only has the default, 1, the other way.
        let [there, back] =
            [(there, back), (back, there)].map(|(own, other)| own.or(other.map(|_| 1)));
        let name = |router, port: Port| network.port_name(router, port).map(String::from);
        let values = [
            (link.class == LinkClass::Global).then(|| "global".into()),
            there.map(|cycles| cycles.to_string()),
            back.filter(|_| back != there).map(|cycles| cycles.to_string()),
            name(router, port),
            name(link.peer, link.peer_port),
        ];
        (router, link.peer, present(OF_CABLE, values))
    })
}

/// GraphML, with a node for each router.
pub fn graphml(network: &Network) -> String {
    let data = |attributes: Attributes| -> String {
        attributes
            .iter()
            .map(|(name, value)| format!("<data key=\"{name}\">{}</data>", escape(value)))
            .collect()
    };
    let mut text = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
    );
    for (owner, keys) in [("node", &OF_ROUTER[..]), ("edge", &OF_CABLE)] {
        text.extend(keys.iter().map(|(name, kind)| {
            format!(
                "  <key id=\"{name}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n"
            )
        }));
    }
    text += "  <graph edgedefault=\"undirected\">\n";
    text.extend(
        routers(network).map(|(id, own)| format!("    <node id=\"{id}\">{}</node>\n", data(own))),
    );
    text.extend(cables(network).map(|(a, b, own)| {
        format!("    <edge source=\"{a}\" target=\"{b}\">{}</edge>\n", data(own))
    }));
    text + "  </graph>\n</graphml>\n"
}

/// DOT, likewise.
pub fn dot(network: &Network) -> String {
    let list = |attributes: Attributes| {
        let quoted = |(name, value): &(&str, String)| {
            format!("{name}=\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
        };
        let all: Vec<_> = attributes.iter().map(quoted).collect();
        if all.is_empty() { String::new() } else { format!(" [{}]", all.join(", ")) }
    };
    let mut text = String::from("graph {\n");
    text.extend(routers(network).map(|(id, own)| format!("  {id}{};\n", list(own))));
    text.extend(cables(network).map(|(a, b, own)| format!("  {a} -- {b}{};\n", list(own))));
    text + "}\n"
}

/// A line for each cable, under comments that place the endpoints.
pub fn edge_list(network: &Network) -> Result<String, NetError> {
    if network.link_count() == 0 {
        return Err(NetError::new(
            "an edge list cannot hold a network without links",
            "export it as GraphML, DOT or anynet",
        ));
    }
    let counts = network
        .routers()
        .map(|router| format!("{ENDPOINTS_MARK} {router} {}\n", network.endpoints(router).len()));
    Ok(counts
        .chain(network.cables().map(|(router, _, link)| format!("{router} {}\n", link.peer)))
        .collect())
}

/// BookSim's anynet, with each link listed from both ends.
pub fn anynet(network: &Network) -> Result<String, NetError> {
    if let Some((router, _, link)) =
        network.cables().find(|(router, _, link)| network.ports_to(*router, link.peer).len() > 1)
    {
        let problem = format!(
            "anynet has no parallel links, and routers {router} and {} have some",
            link.peer
        );
        return Err(NetError::new(problem, "export it as GraphML, DOT or an edge list"));
    }
    let line = |router| {
        let mut line = format!("router {router}");
        line.extend(network.endpoints(router).map(|endpoint| format!(" node {endpoint}")));
        for (_, link) in network.links(router) {
            line += &format!(" router {}", link.peer);
            line.extend(link.latency.map(|cycles| format!(" {cycles}")));
        }
        line + "\n"
    };
    Ok(network.routers().map(line).collect())
}
