"""Two RDMA endpoints with cocotbext-axi memories, driven as docs/rdma.md describes.

OPERATIONS gives the length of the random test.
"""

import logging
import os
import random
import re
import struct
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam
from fabric import pauses

HEADER = Path("../fabric_rdma.h").read_text()
CODES = {name: int(value, 16) for name, value in re.findall(r"define RDMA_(\w+) (0x\w+)u", HEADER)}
ENTRIES, KEY = 4, 0x1234
WORK, COMPLETIONS, RECEIVES = 0x100, 0x200, 0x300
# The other end may use the region. The rest is for this end's own operations, and for messages.
ZONE = 0x2_0000
REGION, LOCAL, INBOX, END = (zones * ZONE for zones in (1, 2, 3, 4))


class Node:
    """An interface, its memory, and what that memory should hold beyond the queues."""

    def __init__(self, dut: Any, index: int) -> None:
        self.dut, self.index, self.irq = dut, index, dut[f"irq_{index}"]
        self.ram = AxiRam(AxiBus.from_prefix(dut, f"m_axi_{index}"), dut.clk, dut.rst, size=END)
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, f"s_axil_{index}"), dut.clk, dut.rst)
        writes, reads = self.ram.write_if, self.ram.read_if
        for side in [writes, reads, self.bus.write_if, self.bus.read_if]:
            side.log.setLevel(logging.WARNING)
        for channel in [writes.w_channel, writes.b_channel, reads.ar_channel]:
            channel.set_pause_generator(pauses(0.1))
        self.expected = bytearray(REGION) + random.randbytes(END - REGION)
        self.ram.write(0, self.expected)
        self.posted = self.polled = self.offered = 0

    async def set(self, register: str, value: int, offset: int = 0) -> None:
        await self.bus.write_dword(CODES[f"REG_{register}"] + offset, value)

    async def open(self) -> None:
        for register, value in [
            ("MASK", ENTRIES - 1),
            ("WORK_BASE", WORK),
            ("COMPLETION_BASE", COMPLETIONS),
            ("RECEIVE_BASE", RECEIVES),
            ("CONTROL", CODES["CONTROL_IRQ_ON_COMPLETION"]),
        ]:
            await self.set(register, value)
        rights = CODES["RIGHT_READ"] | CODES["RIGHT_WRITE"]
        for word, value in enumerate([REGION, ZONE, rights << 16 | KEY]):
            await self.set("REGION", value, 16 * (KEY % 16) + 4 * word)

    async def post(self, op: str, local: int, offset: int, length: int, key: int = KEY) -> None:
        fields = CODES[op], 0, 1 - self.index, key, self.posted, local, offset, length, 0, 0
        self.ram.write(WORK + self.posted % ENTRIES * 32, struct.pack("<BBHHHIIIIQ", *fields))
        self.posted += 1
        await self.set("WORK_TAIL", self.posted)

    async def offer(self, address: int, size: int) -> int:
        """Gives the address of the entry."""
        entry = RECEIVES + self.offered % ENTRIES * 16
        self.ram.write(entry, struct.pack("<IIQ", address, size, 0))
        self.offered += 1
        await self.set("RECEIVE_TAIL", self.offered)
        return entry

    async def status(self) -> int:
        """That of the next completion, for which it waits on the interrupt."""
        await ClockCycles(self.dut.clk, 3)
        if not self.irq.value:
            await RisingEdge(self.irq)
        entry = self.ram.read(COMPLETIONS + self.polled % ENTRIES * 8, 6)
        own, status, serial = struct.unpack("<HHH", entry)
        assert (own, serial) == (self.polled, self.polled + 1)
        self.polled += 1
        await self.set("COMPLETION_HEAD", self.polled)
        return int(status)

    def copy(self, address: int, source: "Node", first: int, length: int) -> None:
        self.expected[address : address + length] = source.expected[first : first + length]

    def is_as_expected(self) -> bool:
        return bool(self.ram.read(REGION, END - REGION) == self.expected[REGION:])


async def start(dut: Any) -> list[Node]:
    dut.rst.value = 1
    Clock(dut.clk, 10, unit="ns").start(start_high=False)
    nodes = [Node(dut, index) for index in range(2)]
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    for node in nodes:
        await node.open()
    return nodes


@cocotb.test(timeout_time=50, timeout_unit="ms")
async def random_transfers_leave_the_memories_as_a_plain_copy_does(dut: Any) -> None:
    async def run(own: Node, other: Node) -> None:
        for _ in range(int(os.environ["OPERATIONS"]) // 2):
            op, length = random.choice(["PUT", "GET", "SEND"]), int(65_537 ** random.random())
            local, offset = LOCAL + random.randrange(8_192), random.randrange(8_192)
            entry = await other.offer(INBOX + offset, length) if op == "SEND" else None
            await own.post(op, local, 0 if entry else offset, length)
            assert await own.status() == CODES["OK"]
            if op == "GET":
                own.copy(local, other, REGION + offset, length)
            else:
                other.copy((INBOX if entry else REGION) + offset, own, local, length)
            if entry:
                assert struct.unpack("<IHH", other.ram.read(entry + 8, 8)) == (length, own.index, 1)
            for node, first in [(own, LOCAL), (other, REGION), (other, INBOX)]:
                assert node.ram.read(first, ZONE) == node.expected[first : first + ZONE]

    west, east = await start(dut)
    for task in [cocotb.start_soon(run(west, east)), cocotb.start_soon(run(east, west))]:
        await task
    assert west.is_as_expected() and east.is_as_expected()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_refused_operation_has_a_status_and_writes_nothing(dut: Any) -> None:
    own, other = await start(dut)
    for status, work in [
        ("BAD_KEY", ("PUT", LOCAL, 0, 100, KEY ^ 0x100)),
        ("BAD_KEY", ("GET", LOCAL, 0, 100, KEY + 1)),
        ("OUT_OF_BOUNDS", ("PUT", LOCAL, ZONE - 4_999, 5_000, KEY)),
        ("OUT_OF_BOUNDS", ("GET", LOCAL, ZONE, 1, KEY)),
        ("OUT_OF_BOUNDS", ("PUT", LOCAL, 2**32 - 8, 5_000, KEY)),
        ("INVALID", ("GET", 2**32 - 8, 0, 16, KEY)),
        ("NO_RIGHT", ("ADD", LOCAL, 0, 1, KEY)),
        ("NO_RECEIVE", ("SEND", LOCAL, 0, 5_000, 0)),
    ]:
        await own.post(*work)
        assert await own.status() == CODES[status], work
    await other.offer(INBOX, 4_999)
    await own.post("SEND", LOCAL, 0, 5_000)
    assert await own.status() == CODES["OUT_OF_BOUNDS"]
    assert own.is_as_expected() and other.is_as_expected()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def work_waits_while_the_completion_queue_is_full_or_it_is_paused(dut: Any) -> None:
    own, other = await start(dut)
    for index in range(ENTRIES + 1):
        await own.post("PUT", LOCAL, 8 * index, 8)
        await ClockCycles(dut.clk, 200)
    for index in range(ENTRIES):
        other.copy(REGION + 8 * index, own, LOCAL, 8)
    state = await own.bus.read_dword(CODES["REG_STATE"])
    assert state == CODES["STATE_FULL"] | CODES["STATE_IDLE"] and other.is_as_expected()

    await own.set("CONTROL", CODES["CONTROL_IRQ_ON_COMPLETION"] | CODES["CONTROL_PAUSE"])
    assert [await own.status() for _ in range(ENTRIES)] == [CODES["OK"]] * ENTRIES
    await ClockCycles(dut.clk, 200)
    assert not own.irq.value and other.is_as_expected()

    await own.set("CONTROL", CODES["CONTROL_IRQ_ON_COMPLETION"])
    other.copy(REGION + 8 * ENTRIES, own, LOCAL, 8)
    assert await own.status() == CODES["OK"] and other.is_as_expected()
