"""The managers and memories of cocotbext-axi and cocotbext-wishbone on a fabric's buses."""

import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext import axi
from cocotbext.axi.memory import Memory
from cocotbext.wishbone.driver import WBOp, WishboneMaster
from cocotbext.wishbone.monitor import WishboneSlave
from fabric import pauses

OKAY, SLVERR, DECERR = 0, 2, 3
PERIODS_PS = {"": 10_000, "fast_": 7_314, "slow_": 13_686}
MANIFEST = json.loads(Path("../manifest.json").read_text())
WISHBONE = {it: it for it in ["cyc", "stb", "we", "adr", "ack"]} | {
    "datwr": "dat_w",
    "datrd": "dat_r",
}
CLOCKS: dict[str, Clock] = {}
Options = dict[str, Any]


def axi_client(dut: Any, keys: dict[str, Any], domain: str, pause: float) -> Any:
    """A manager or a memory that pauses on every channel."""
    is_lite, is_manager = keys["protocol"] == "axi4-lite", keys["role"] == "manager"
    prefix = f"{'s' if is_manager else 'm'}_axi{'l' if is_lite else ''}_{keys['name']}"
    bus = (axi.AxiLiteBus if is_lite else axi.AxiBus).from_prefix(dut, prefix)
    logging.getLogger(f"cocotb.{dut._name}.{prefix}").setLevel(logging.WARNING)
    ports = bus, dut[f"{domain}clk"], dut[f"{domain}rst"]
    if is_manager:
        client = (axi.AxiLiteMaster if is_lite else axi.AxiMaster)(*ports)
    else:
        client = (axi.AxiLiteRam if is_lite else axi.AxiRam)(*ports, size=2**32)
    for side, names in [(client.write_if, ["aw", "w", "b"]), (client.read_if, ["ar", "r"])]:
        for name in names if pause else []:
            getattr(side, f"{name}_channel").set_pause_generator(pauses(pause))
    return client


class Manager:
    """An AXI4-Lite manager."""

    most_at_once = 2
    code_of_a_hole = DECERR

    def __init__(self, client: Any, width: int) -> None:
        self.client, self.width = client, width

    def invent(self, base: int, size: int) -> tuple[list[int], Options]:
        """The address of each byte of a transaction, and its other keywords."""
        first = base + random.randrange(size)
        return list(range(first, first + random.randint(1, self.width - first % self.width))), {}

    async def write(self, address: int, data: bytes, options: Options) -> int:
        return int((await self.client.write(address, data, **options)).resp)

    async def read(self, address: int, length: int, options: Options) -> tuple[bytes, int]:
        answer = await self.client.read(address, length, **options)
        return answer.data, int(answer.resp)


class BurstManager(Manager):
    """An AXI4 manager."""

    most_at_once = 4

    def invent(self, base: int, size: int) -> tuple[list[int], Options]:
        kind, beats, width = random.randrange(10), random.choice([2, 4, 8, 16]), self.width
        block = base + random.randrange(size // 256) * 256
        if kind == 0:
            return list(range(block, block + width)) * beats, {"burst": axi.AxiBurstType.FIXED}
        if kind == 1:
            skip, total = random.randrange(beats) * width, beats * width
            wrapped = [block + (skip + k) % total for k in range(total)]
            return wrapped, {"burst": axi.AxiBurstType.WRAP}
        first = base + random.randrange(size)
        length = random.randint(1, random.choices([8, 40, 400], [60, 39, 1])[0])
        narrow = {"size": random.randrange(width.bit_length())} if kind < 4 else {}
        return list(range(first, min(first + length, base + size))), narrow


class WishboneManager(Manager):
    """A Wishbone manager, for which every failure is the same."""

    most_at_once = 1
    code_of_a_hole = SLVERR

    async def _transfer(self, address: int, length: int, data: int | None) -> tuple[bytes, int]:
        lane = address % self.width
        word = None if data is None else data << 8 * lane
        sel, idle = (2**length - 1) << lane, random.randrange(3)
        [answer] = await self.client.send_cycle([WBOp(address - lane, word, idle, sel)])
        read = int(answer.datrd).to_bytes(self.width, "little")[lane : lane + length]
        return read, OKAY if answer.ack == 1 else SLVERR

    async def write(self, address: int, data: bytes, options: Options) -> int:
        return (await self._transfer(address, len(data), int.from_bytes(data, "little")))[1]

    async def read(self, address: int, length: int, options: Options) -> tuple[bytes, int]:
        return await self._transfer(address, length, None)


class WishboneMemory(Memory):
    """The bytes behind a Wishbone subordinate, which waits at random."""

    def __init__(self, dut: Any, keys: dict[str, Any], domain: str) -> None:
        super().__init__(2**32)
        self.width = keys["data_bits"] // 8
        self.bus = WishboneSlave(
            dut,
            f"m_wb_{keys['name']}",
            dut[f"{domain}clk"],
            signals_dict=WISHBONE,
            datgen=self._reads(),
            ackgen=self._writes(),
            waitreplygen=iter(lambda: random.randrange(3), None),
        ).bus

    def _reads(self) -> Iterator[int]:
        while True:
            yield int.from_bytes(self.read(int(self.bus.adr.value), self.width), "little")

    def _writes(self) -> Iterator[int]:
        while True:
            for lane in range(self.width if self.bus.we.value else 0):
                if int(self.bus.sel.value) >> lane & 1:
                    byte = int(self.bus.datwr.value) >> 8 * lane & 0xFF
                    self.write_byte(int(self.bus.adr.value) + lane, byte)
            yield 1


async def start(dut: Any, pause: float = 0.2) -> tuple[list[Manager], dict[int, Any]]:
    """Resets the fabric, and gives its managers, and its memories by their first addresses."""
    domains = [domain for domain in PERIODS_PS if hasattr(dut, f"{domain}clk")]
    for domain in domains:
        dut[f"{domain}rst"].value = 1
        CLOCKS[domain] = Clock(dut[f"{domain}clk"], PERIODS_PS[domain], unit="ps")
        CLOCKS[domain].start(start_high=False)
    await ClockCycles(dut.clk, 3)
    managers: list[Manager] = []
    memories: dict[int, Any] = {}
    for keys in MANIFEST["spec"]["endpoint"]:
        domain, width = f"{keys['clock']}_" if "clock" in keys else "", keys["data_bits"] // 8
        match keys["protocol"], keys["role"]:
            case "wishbone", "manager":
                ports = dut, f"s_wb_{keys['name']}", dut[f"{domain}clk"]
                client = WishboneMaster(*ports, signals_dict=WISHBONE)
                managers.append(WishboneManager(client, width))
            case "wishbone", _:
                memories[keys["base"]] = WishboneMemory(dut, keys, domain)
            case protocol, "manager":
                kind = BurstManager if protocol == "axi4" else Manager
                managers.append(kind(axi_client(dut, keys, domain, pause), width))
            case _ if not keys.get("management"):
                memories[keys["base"]] = axi_client(dut, keys, domain, pause)
    await ClockCycles(dut.clk, 6)
    for domain in domains:
        await ClockCycles(dut[f"{domain}clk"], 1)
        dut[f"{domain}rst"].value = 0
    return managers, memories
