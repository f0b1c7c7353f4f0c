"""Python's values as the commands take them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flitsmith._result import Error

if TYPE_CHECKING:
    import networkx


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(type(value).__name__)


def plain(name: str, value: Any) -> Any:
    """Give `value` with only the types that JSON has."""
    try:
        text = json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False)
        return json.loads(text.encode())
    except (TypeError, ValueError) as error:
        fix = "give text, a finite number, a path, or a list or a dict of those"
        raise Error(f"`{name}` cannot be {value!r}", fix) from error


def overrides(spec: Any, key: str = "") -> Iterator[str]:
    """Give `KEY=VALUE` for each value in a plain spec. `None` leaves a key out."""
    if isinstance(spec, dict) and (spec or not key):
        for name, value in spec.items():
            yield from overrides(value, f"{key}.{name}" if key else name)
    elif isinstance(spec, list) and spec and all(isinstance(item, dict) for item in spec):
        for index, table in enumerate(spec):
            yield from overrides(table, f"{key}[{index}]")
    elif spec is not None:
        yield f"{key}={json.dumps(spec, ensure_ascii=False)}"


def write_graph(graph: networkx.Graph[Any], path: Path) -> None:
    """Write GraphML, without the attributes that it has no type for."""
    import networkx

    def scalars(attributes: Mapping[Any, Any]) -> dict[str, Any]:
        values = {
            k: v.item() if hasattr(v, "item") and not v.ndim else v for k, v in attributes.items()
        }
        return {str(k): v for k, v in values.items() if isinstance(v, str | int | float)}

    copy: networkx.Graph[str]
    copy = networkx.MultiDiGraph() if graph.is_directed() else networkx.MultiGraph()
    copy.add_nodes_from((str(node), scalars(own)) for node, own in graph.nodes(data=True))
    if len(copy) < len(graph):
        raise Error("two nodes of the graph read the same as text", "rename one of them")
    copy.add_edges_from((str(a), str(b), scalars(own)) for a, b, own in graph.edges(data=True))
    networkx.write_graphml(copy, path)
