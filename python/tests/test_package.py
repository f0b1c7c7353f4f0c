"""The package as a researcher uses it. `cargo test -p flitsmith-python` runs these."""

import doctest
import json
import re
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import flitsmith
import networkx
import numpy
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
MESH = {"topology": {"kind": "mesh", "dims": [4, 4]}}
COMMAND = [sys.executable, "-c", "from flitsmith._command import main; raise SystemExit(main())"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(page: str, capsys: pytest.CaptureFixture[str]) -> None:
    for code in re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.S):
        exec(code, {})
    assert capsys.readouterr().out


def test_the_docstrings_are_right() -> None:
    assert doctest.testmod(flitsmith) == (0, 4)


def test_the_worked_example_draws_its_figure(capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(REPOSITORY / "examples/python/dragonfly_routing.py"), run_name="__main__")
    accepts = dict(re.findall(r"group-shift, (\w+): accepts (\S+)", capsys.readouterr().out))
    assert float(accepts["ugal"]) > 3 * float(accepts["minimal"])
    assert "<svg" in Path("dragonfly.svg").read_text()


def test_a_result_is_what_the_command_prints() -> None:
    flags = "--set topology.kind=mesh --set topology.dims=[4,4] --load 0.3 --packet-flits 1,8"
    printed = subprocess.check_output([*COMMAND, "sim", *flags.split(), "--json"])
    fabric = flitsmith.Fabric(changes=MESH)
    result = fabric.sim(load=numpy.float64(0.3), packet_flits=numpy.array([1, 8]))
    assert result == json.loads(printed)
    assert result.to_pandas()["latency.p99"].tolist() == [result["latency"]["p99"]]


def test_a_graph_keeps_its_nodes_and_its_parallel_edges() -> None:
    graph = networkx.MultiGraph(networkx.grid_2d_graph(2, 3))
    graph.add_edge((0, 0), (0, 1), colour=object())
    sizes = flitsmith.Fabric(graph).check()
    assert (sizes["routers"], sizes["links"]) == (6, 8)


def test_jobs_and_their_messages_go_into_pandas() -> None:
    jobs = [
        {"name": "007", "endpoints": 4, "pattern": "alltoall", "bytes": 64},
        {"name": 'b, "c"', "endpoints": range(8, 10), "pattern": "ping-pong", "bytes": [4, 400]},
    ]
    run = flitsmith.Fabric(MESH).sim(workload=jobs, output=Path("out"))
    assert run.to_pandas("jobs")["messages.count"].tolist() == [12, 4]
    totals = run.to_pandas("messages").groupby("job")["bytes"].sum()
    assert totals.to_dict() == {"007": 12 * 64, 'b, "c"': 808}
    flitsmith.Fabric(MESH).sim(workload=jobs[0], output="out")
    with pytest.raises(flitsmith.Error, match="changed"):
        run.to_pandas("messages")


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"laod": 0.3}, "load"),
        ({"load": 7}, "load"),
        ({"load": float("nan")}, "finite"),
        ({"workload": "absent.goal"}, "absent.goal"),
        ({"workload": [{"pattern": "alreduce", "bytes": 4}]}, "(?s)^workload: .*allreduce"),
    ],
)
def test_bad_input_raises_an_error_that_names_it(keywords: dict[str, Any], words: str) -> None:
    with pytest.raises(flitsmith.Error, match=words) as caught:
        flitsmith.Fabric(MESH).sim(**keywords)
    assert caught.value.status == 2


def test_a_bad_spec_is_refused_at_once() -> None:
    with pytest.raises(flitsmith.Error, match="mesh"):
        flitsmith.Fabric({"topology": {"kind": "mehs"}})


def test_other_threads_run_during_a_simulation_and_ctrl_c_ends_it() -> None:
    code = """
import flitsmith, threading
fabric = flitsmith.Fabric()
try:
    threading.Timer(0.3, print, ["running"], {"flush": True}).start()
    fabric.sim(cycles=10**9)
except KeyboardInterrupt:
    print(fabric.sim(cycles=2000)["status"])
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout and child.stdout.readline() == "running\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate()[0] == "stable\n"
