"""A generated fabric with a cocotbext-axi source and sink on each endpoint."""

import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource


def pauses(chance: float) -> Iterator[bool]:
    """Says for each cycle whether to pause."""
    while True:
        yield random.random() < chance


class Fabric:
    """Both sides of every stream pause at random."""

    def __init__(self, dut: Any) -> None:
        self.dut = dut
        self.manifest = json.loads(Path("../manifest.json").read_text())
        self.endpoints = range(len(self.manifest["endpoints"]))
        self.sources = [self._driver(AxiStreamSource, f"s_axis_{i}") for i in self.endpoints]
        self.sinks = [self._driver(AxiStreamSink, f"m_axis_{i}") for i in self.endpoints]

    def _driver(self, kind: Any, prefix: str) -> Any:
        driver = kind(AxiStreamBus.from_prefix(self.dut, prefix), self.dut.clk, self.dut.rst)
        driver.log.setLevel(logging.WARNING)
        driver.set_pause_generator(pauses(0.25))
        return driver

    async def reset(self) -> None:
        """Starts the clock and resets the fabric."""
        self.dut.rst.value = 1
        Clock(self.dut.clk, 10, unit="ns").start(start_high=False)
        await ClockCycles(self.dut.clk, 2)
        self.dut.rst.value = 0
