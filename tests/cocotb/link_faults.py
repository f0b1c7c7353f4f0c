"""Wrong bits and a cut on the links of a fabric's core, and the reroute that follows."""

import json
import math
import random
from pathlib import Path
from typing import Any

import cocotb
import networkx
from bus_clients import MANIFEST
from cocotb.handle import Force, Release
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster

LOADING, LOADED = 1, 2
PAUSE_REQUESTS, PAUSE_ALL = 1 << 9, 1


class Links:
    """`is_sound` says that no transaction may fail."""

    def __init__(self, dut: Any, ber: float) -> None:
        self.dut, self.ber, self.flips, self.is_rerouted = dut, ber, 0, False
        self.has_retry = MANIFEST["spec"]["link"]["retry"]
        self.is_sound = self.has_retry or ber == 0
        self.ports = {
            (router["id"], link["peer"]): link["port"]
            for router in MANIFEST["routers"]
            for link in router["links"]
        }
        if hasattr(dut, "s_axil_awvalid"):
            self.host = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)

    def _wire(self, ends: tuple[int, int]) -> Any:
        kind = "frame" if self.has_retry else "flit"
        return self.dut.core[f"r{ends[0]}_p{self.ports[ends]}_{kind}"]

    def start(self) -> None:
        for ends in self.ports if self.ber else []:
            cocotb.start_soon(self._spoil(ends))

    async def _spoil(self, ends: tuple[int, int]) -> None:
        """Without retry only the data is hit, which is the top of a flit."""
        wire = self._wire(ends)
        width = len(wire) if self.has_retry else MANIFEST["widths"]["tdata"]
        while True:
            await ClockCycles(self.dut.clk, math.ceil(random.expovariate(self.ber * width)))
            await FallingEdge(self.dut.clk)
            value, bit = wire.value, len(wire) - 1 - random.randrange(width)
            if ends in self.ports and value[bit].is_resolvable:
                value[bit] = ~value[bit]
                wire.value = Force(value)
                self.flips += 1
                await FallingEdge(self.dut.clk)
                if ends in self.ports:
                    wire.value = Release()

    async def cut_and_reroute(self, cycle: int) -> None:
        """Takes the steps of registers.md. What is left of a mesh of four is a line."""
        await ClockCycles(self.dut.clk, cycle)
        self.is_sound = False
        for ends in [(0, 1), (1, 0)]:
            self._wire(ends).value = Force(0)
            del self.ports[ends]
        await RisingEdge(self.dut.irq)
        layout = json.loads(Path("../registers.json").read_text())
        at = {it["name"]: layout["all_routers"] + it["offset"] for it in layout["router_registers"]}
        for state in LOADING, LOADED:
            await self.host.write_dword(at["TABLES"], state)
        for pause in PAUSE_REQUESTS, PAUSE_ALL:
            await self.host.write_dword(at["PAUSE"], pause)
            await ClockCycles(self.dut.clk, 200)
        while await self.host.read_dword(at["BUSY"]):
            pass
        for router in MANIFEST["routers"]:
            start = router["id"] * layout["router_stride"]
            await self.host.write_dword(start + layout["table"], self._table(router))
        await self.host.write_dword(at["TABLES"], LOADED)
        [errors] = [it["offset"] for it in layout["port_registers"] if it["name"] == "CRC_ERRORS"]
        sound_port = layout["first_port"] + self.ports[0, 2] * layout["port_stride"]
        assert await self.host.read_dword(sound_port + errors) > 0 or not self.ber
        await self.host.write_dword(at["PAUSE"], 0)
        self.is_sound = self.is_rerouted = True

    def _table(self, router: dict[str, Any]) -> int:
        stride, fields = router["table_entry"]["stride"], router["table_entry"]["fields"]
        table = 0
        for dest, path in networkx.shortest_path(
            networkx.Graph(list(self.ports)), router["id"]
        ).items():
            if dest != router["id"]:
                port = self.ports[path[0], path[1]]
                entry = 1 << fields["leaves"]["low"] | port << fields["ports"]["low"]
                table |= entry << dest * stride
        return table
