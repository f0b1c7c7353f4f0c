"""Endpoints of one width, on a fabric of another, get back the beats that were sent."""

import random
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource


async def start(dut: Any) -> tuple[AxiStreamSource, AxiStreamSink]:
    """Resets the fabric, and gives the streams of the endpoint `b`, which has 24 bits."""
    dut.rst.value = 1
    dut.s_axis_a_tvalid.value = 0
    Clock(dut.clk, 10, unit="ns").start(start_high=False)
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis_b"), dut.clk, dut.rst)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis_b"), dut.clk, dut.rst)
    await ClockCycles(dut.clk, 4)
    dut.rst.value = 0
    return source, sink


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def each_beat_keeps_its_tuser(dut: Any) -> None:
    source, sink = await start(dut)
    frames = [[1] + [0] * 7] + [random.choices([0, 1], k=beats) for beats in range(1, 20)]
    for users in frames:
        by_byte = [user for user in users for _ in range(3)]
        data = random.randbytes(len(by_byte))
        await source.send(AxiStreamFrame(data, tdest=1, tuser=by_byte))
        frame = await sink.recv(compact=False)
        assert (frame.tdata, frame.tuser) == (data, by_byte)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_frame_for_an_endpoint_that_only_sends_is_dropped_at_its_source(dut: Any) -> None:
    source, sink = await start(dut)
    for dest in (0, 1):
        await source.send(AxiStreamFrame(bytes([dest] * 9), tdest=dest))
    await RisingEdge(dut.s_axis_b_dropped)
    assert (await sink.recv()).tdata == bytes([1] * 9)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_receive_buffer_takes_what_its_sink_does_not(dut: Any) -> None:
    source, sink = await start(dut)
    sink.pause = True
    data = random.randbytes(480)
    await source.send(AxiStreamFrame(data, tdest=1))
    await source.wait()
    sink.pause = False
    assert (await sink.recv()).tdata == data
