"""Frames of 1 to 2,000 bytes arrive whole, in order, and with their source in `tid`."""

import random
from collections import defaultdict, deque
from typing import Any

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiStreamFrame
from fabric import Fabric


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def random_frames(dut: Any) -> None:
    fabric = Fabric(dut)
    await fabric.reset()
    expected: dict[tuple[int, int], deque[bytes]] = defaultdict(deque)
    for source in fabric.endpoints:
        lengths = [1, 7, 8, 9, 2000, *random.choices(range(1, 2001), k=3)]
        lengths += random.choices(range(1, 65), k=20)
        random.shuffle(lengths)
        for length in lengths:
            dest, data = random.choice(fabric.endpoints), random.randbytes(length)
            expected[source, dest].append(data)
            await fabric.sources[source].send(AxiStreamFrame(data, tdest=dest))
    for dest, sink in enumerate(fabric.sinks):
        while any(expected[source, dest] for source in fabric.endpoints):
            frame = await sink.recv()
            assert frame.tdata == expected[frame.tid, dest].popleft()
    await ClockCycles(dut.clk, 100)
    assert all(sink.empty() for sink in fabric.sinks)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_frame_for_nobody_is_dropped(dut: Any) -> None:
    fabric = Fabric(dut)
    await fabric.reset()
    await fabric.sources[0].send(AxiStreamFrame(bytes(40), tdest=len(fabric.endpoints)))
    await fabric.sources[0].send(AxiStreamFrame(b"next", tdest=1))
    await RisingEdge(dut.s_axis_0_dropped)
    assert (await fabric.sinks[1].recv()).tdata == b"next"
    await ClockCycles(dut.clk, 100)
    assert all(sink.empty() for sink in fabric.sinks)
