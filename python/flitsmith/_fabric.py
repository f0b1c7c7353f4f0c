"""A network, and the commands on it."""

from __future__ import annotations

import copy
import json
import os
import re
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flitsmith import _native
from flitsmith._result import Error, Result
from flitsmith._values import overrides, plain, write_graph

if TYPE_CHECKING:
    import networkx

PathLike = str | os.PathLike[str]

_BAD_INPUT = 2
_WARNING = "warning: "


class Fabric:
    """A network with its routers and routes.

    `spec` is a dict with the tables of a spec; the path of a spec, a topology file, a BookSim
    configuration or a manifest; or a networkx graph. Without one it is the built-in dragonfly.
    `changes` has keys that override it, such as `{"router": {"vcs": 4}}` or `{"router.vcs": 4}`.

    Each method is the command of its name. The command's flags are keywords, with `_` for `-`.
    A method raises `Error` where the command would exit with a status other than 0. It releases
    the GIL while it works, and Ctrl-C ends it.
    """

    def __init__(
        self,
        spec: Mapping[str, Any] | PathLike | networkx.Graph[Any] | None = None,
        changes: Mapping[str, Any] | None = None,
    ) -> None:
        self._path: str | None = None
        self._graph: Any = None
        self._is_blank = isinstance(spec, Mapping)
        self._overrides: list[str] = []
        if isinstance(spec, Mapping):
            self._overrides += overrides(plain("spec", spec))
        elif isinstance(spec, str | os.PathLike):
            self._path = os.path.abspath(spec)
        elif hasattr(spec, "is_multigraph"):
            self._graph = copy.deepcopy(spec)
        elif spec is not None:
            raise Error(f"a spec cannot be {spec!r}", "give a dict, a path or a networkx graph")
        if not isinstance(changes, Mapping | None):
            raise Error(f"`changes` cannot be {changes!r}", "give a dict of keys")
        self._overrides += overrides(plain("changes", changes))
        try:
            self.check()
        except Error as error:
            # A fabric that can deadlock may still be drawn and exported.
            if error.status == _BAD_INPUT:
                raise

    def check(self) -> Result:
        """Give the sizes, and prove the routes free of deadlock."""
        return self._call("check", {})

    def gen(self, output: PathLike, **flags: Any) -> Result:
        """Write the Verilog to a folder."""
        return self._call("gen", {"output": output, **flags})

    def sim(self, **flags: Any) -> Result:
        """Run traffic or a workload: `sim(load=0.3)`, or `sim(workload="step.goal")`.

        `workload` may also be a list of dicts, each with the keys of a `[[job]]`. With
        `output="DIR"` it writes `report.html` and the CSV files there.
        """
        return self._call("sim", flags)

    def verify(self, **flags: Any) -> Result:
        """Run the Verilog and the model in lockstep, with the keywords of `sim`."""
        return self._call("verify", flags)

    def sweep(self, output: PathLike | None = None, **flags: Any) -> Result:
        """Measure curves: `sweep(algorithms=["minimal", "ugal"], vary={"router.vcs": [2, 4]})`."""
        return self._call("sweep", {"output": output, **flags})

    def collective(self, **flags: Any) -> Result:
        """Run barriers, broadcasts and reductions in the routers."""
        return self._call("collective", flags)

    def rdma(self, **flags: Any) -> Result:
        """Runs puts, gets, sends or atomics between RDMA endpoints, and checks every result."""
        return self._call("rdma", flags)

    def analyze(self, **flags: Any) -> Result:
        """Give distances, bisection, the bound on throughput, resilience, cost and power."""
        return self._call("analyze", flags)

    def draw(self, output: PathLike, **flags: Any) -> Result:
        """Draw the network as SVG."""
        return self._call("draw", {"output": output, **flags})

    def export(self, output: PathLike | None = None, **flags: Any) -> Result:
        """Write the network for other tools, or its tables: `export(format="dot")["text"]`."""
        return self._call("export", {"output": output, **flags})

    def synth(self, output: PathLike, **flags: Any) -> Result:
        """Build a bitstream, or measure one router."""
        return self._call("synth", {"output": output, **flags})

    def _call(self, name: str, flags: Mapping[str, Any]) -> Result:
        keywords = {key: plain(key, value) for key, value in flags.items()}
        given = keywords.get("set") or []
        more = (
            given
            if isinstance(given, list)
            else overrides(given)
            if isinstance(given, dict)
            else [given]
        )
        keywords["set"] = [*self._overrides, *more]
        output, path = keywords.get("output"), self._path
        with tempfile.TemporaryDirectory(prefix="flitsmith-") as scratch:
            if self._graph is not None:
                path = os.path.join(scratch, "graph.graphml")
                write_graph(self._graph, Path(path))
            if isinstance(keywords.get("workload"), dict):
                keywords["workload"] = [keywords["workload"]]
            if isinstance(keywords.get("workload"), list):
                keywords["workload"] = _write_jobs(keywords["workload"], Path(scratch, "jobs.toml"))
            if name == "sweep" and output is None:
                keywords["output"] = os.path.join(scratch, "sweep")
            status, text, keys, notes = _native.call(
                name, path, self._is_blank, json.dumps(keywords)
            )
        for note in notes:
            if note.startswith(_WARNING):
                warnings.warn(note.removeprefix(_WARNING), stacklevel=3)
        result = Result(json.loads(keys))
        result.text = text
        result._written_to(Path(str(output)).absolute() if output else None)
        if status:
            problem = re.sub(
                rf"{re.escape(scratch)}/jobs\.toml[:\d]*", "workload:", result["error"]
            )
            raise Error(problem, result["fix"], status, result)
        return result


def _write_jobs(jobs: list[Any], path: Path) -> str:
    lines = []
    for job in jobs:
        if not isinstance(job, dict):
            raise Error(f"a job cannot be {job!r}", "give a dict with the keys of a `[[job]]`")
        files = {k: os.path.abspath(str(job[k])) for k in ("workload", "flow_sizes") if job.get(k)}
        lines += ["[[job]]", *overrides({**job, **files})]
    path.write_text("\n".join(lines or ["job = []"]), encoding="utf-8")
    return str(path)
