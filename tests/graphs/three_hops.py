"""Prints the share of an edge list's router pairs that two or more paths of three hops join."""

import sys
from collections import Counter

import networkx as nx


def share(graph: nx.Graph) -> float:
    peers = {router: set(graph[router]) for router in graph}
    joined = 0
    for source in graph:
        ends: Counter[str] = Counter()
        for first in peers[source]:
            for second in peers[first] - {source}:
                ends.update(peers[second] - {source, first})
        joined += sum(paths >= 2 for paths in ends.values())
    return joined / (len(graph) * (len(graph) - 1))


if __name__ == "__main__":
    print(share(nx.read_edgelist(sys.argv[1])))
