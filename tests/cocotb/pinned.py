"""Streams go by their pinned numbers, and only where they reach."""

from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

NUMBERS = {"a": 40, "b": 0, "c": 2}
REACHES = {"a": "b", "b": "abc", "c": "abc"}


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def every_pair(dut: Any) -> None:
    def drivers(kind: Any, side: str) -> dict[str, Any]:
        buses = {name: AxiStreamBus.from_prefix(dut, f"{side}_axis_{name}") for name in NUMBERS}
        return {name: kind(bus, dut.clk, dut.rst) for name, bus in buses.items()}

    for signal in ["awvalid", "wvalid", "arvalid"]:
        dut[f"s_axil_cpu_{signal}"].value = 0
    dut.rst.value = 1
    Clock(dut.clk, 10, unit="ns").start(start_high=False)
    sources, sinks = drivers(AxiStreamSource, "s"), drivers(AxiStreamSink, "m")
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    for source in NUMBERS:
        for number in [*NUMBERS.values(), 1, 3, 63]:
            await sources[source].send(AxiStreamFrame(bytes([number]) * 9, tdest=number))
    await ClockCycles(dut.clk, 200)
    for dest, sink in sinks.items():
        frames = [sink.recv_nowait() for _ in range(sink.count())]
        expected = sorted(NUMBERS[source] for source in NUMBERS if dest in REACHES[source])
        assert sorted(frame.tid for frame in frames) == expected
        assert all(frame.tdata == bytes([NUMBERS[dest]]) * 9 for frame in frames)
