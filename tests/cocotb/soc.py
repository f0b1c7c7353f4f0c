"""The named endpoints of examples/soc.toml, each with its own width and clock."""

import json
import logging
import random
from collections import defaultdict, deque
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, RisingEdge, Timer
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource
from fabric import pauses

PERIODS_PS = {"": 10_000, "memory_": 7_314, "io_": 13_686}
MANIFEST = json.loads(Path("../manifest.json").read_text())
IDS = {endpoint["name"]: endpoint["id"] for endpoint in MANIFEST["endpoints"]}
KEYS = {endpoint["name"]: endpoint for endpoint in MANIFEST["spec"]["endpoint"]}


def drivers(dut: Any, kind: Any, side: str) -> dict[tuple[str, str], Any]:
    """By endpoint, and the suffix of a message class."""
    found = {}
    for name, keys in KEYS.items():
        domain = f"{keys['clock']}_" if "clock" in keys else ""
        for suffix in ["", "_c1"] if hasattr(dut, f"{side}_{name}_tvalid") else []:
            bus = AxiStreamBus.from_prefix(dut, f"{side}_{name}{suffix}")
            found[name, suffix] = kind(bus, dut[f"{domain}clk"], dut[f"{domain}rst"])
            found[name, suffix].log.setLevel(logging.WARNING)
    return found


async def start(dut: Any) -> tuple[dict[tuple[str, str], Any], dict[tuple[str, str], Any]]:
    """Resets the fabric, and gives its sources and sinks."""
    for domain, period in PERIODS_PS.items():
        dut[f"{domain}rst"].value = 1
        Clock(dut[f"{domain}clk"], period, unit="ps").start(start_high=False)
    both = drivers(dut, AxiStreamSource, "s_axis"), drivers(dut, AxiStreamSink, "m_axis")
    await ClockCycles(dut.io_clk, 4)
    for domain in PERIODS_PS:
        await RisingEdge(dut[f"{domain}clk"])
        dut[f"{domain}rst"].value = 0
    return both


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def random_frames(dut: Any) -> None:
    sources, sinks = await start(dut)
    for driver in [*sources.values(), *sinks.values()]:
        driver.set_pause_generator(pauses(0.2))
    expected: dict[tuple[str, str], Any] = defaultdict(lambda: defaultdict(deque))
    for (name, suffix), source in sources.items():
        for length in [1, 3, 32, 33, 256, *random.choices(range(1, 100), k=10)]:
            dest = random.choice([dest for dest, own in sinks if own == suffix])
            data, user = random.randbytes(length), random.randrange(16)
            expected[dest, suffix][IDS[name]].append((data, user))
            await source.send(AxiStreamFrame(data, tdest=IDS[dest], tuser=user))
    for stream, sink in sinks.items():
        while any(expected[stream].values()):
            frame = await sink.recv()
            assert (frame.tdata, frame.tuser) == expected[stream][frame.tid].popleft()
    await ClockCycles(dut.clk, 100)
    assert all(sink.empty() for sink in sinks.values())


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_frame_that_is_too_long_is_dropped_and_reported(dut: Any) -> None:
    sources, sinks = await start(dut)
    for length in [601, 600]:
        await sources["camera", ""].send(AxiStreamFrame(bytes(length), tdest=IDS["dram"]))
    await RisingEdge(dut.s_axis_camera_oversize)
    assert len((await sinks["dram", ""].recv()).tdata) == 600


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_stopped_source_delays_others_only_without_a_store(dut: Any) -> None:
    sources, sinks = await start(dut)

    async def latency() -> int:
        await ClockCycles(dut.clk, 50)
        began = get_sim_time("ps")
        await sources["flash", ""].send(AxiStreamFrame(bytes(20), tdest=IDS["cache"]))
        await sinks["cache", ""].recv()
        return get_sim_time("ps") - began

    async def stop_in_mid_frame(name: str) -> None:
        await sources[name, ""].send(AxiStreamFrame(bytes(200), tdest=IDS["cache"]))
        await ClockCycles(dut.clk, 10)
        sources[name, ""].pause = True

    alone = await latency()
    await stop_in_mid_frame("cpu")
    assert await latency() == alone
    await stop_in_mid_frame("cache")
    blocked = cocotb.start_soon(latency())
    await Timer(10, "us")
    assert not blocked.done()
