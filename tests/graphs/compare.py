"""Checks each analysis in the working directory against networkx on the exported graph."""

import json
import math
from collections import Counter
from itertools import combinations
from pathlib import Path

import networkx as nx


def path_counts(graph: nx.MultiGraph, source: str, dest: str) -> tuple[int, int]:
    """The shortest paths between two routers, and the most of them that share no cable."""
    paths, flows = 0, nx.DiGraph()
    for path in nx.all_shortest_paths(graph, source, dest):
        hops = [(a, b, graph.number_of_edges(a, b)) for a, b in nx.utils.pairwise(path)]
        paths += math.prod(cables for _, _, cables in hops)
        flows.add_weighted_edges_from(hops, weight="capacity")
    return paths, nx.maximum_flow_value(flows, source, dest)


def compare(result: Path) -> None:
    ours = json.loads(result.read_text())
    graph = nx.read_graphml(result.with_suffix(".graphml"), force_multigraph=True)
    assert (ours["routers"], ours["links"]) == (len(graph), graph.size()), result
    assert ours["diameter"] == nx.diameter(graph), result
    assert math.isclose(ours["mean_distance"], nx.average_shortest_path_length(graph)), result
    leaves = [router for router, count in graph.nodes(data="endpoints") if count]
    counts = [path_counts(graph, *pair) for pair in combinations(leaves, 2)]
    for index, key in enumerate(["minimal", "disjoint_minimal"]):
        assert ours["paths"][key] == Counter(str(pair[index]) for pair in counts), (result, key)


if __name__ == "__main__":
    results = sorted(Path().glob("*.json"))
    for each in results:
        compare(each)
    print(len(results), "agree")
