"""Random transactions from every manager to every memory, against a plain model of the bytes.

TRANSACTIONS is how many. BER is the chance of a wrong bit on a link, and CUT a cycle at which the
cable between routers 0 and 1 is cut.
"""

import os
import random
from collections import Counter, defaultdict
from typing import Any

import cocotb
from bus_clients import OKAY, SLVERR, Manager, start
from cocotb.triggers import ClockCycles, gather
from link_faults import Links

TRANSACTIONS = int(os.environ.get("TRANSACTIONS", 200))
BER = float(os.environ.get("BER", 0))
CUT = int(os.environ.get("CUT", 0))
# Each worker has so many bytes of each memory to itself, across the edge of a page.
SLICE = 0x300
HOLE = 0x4000_0000


class Model:
    """The values that each byte may have. A write that has failed may be done, or not."""

    def __init__(self) -> None:
        self.bytes: dict[int, set[int]] = defaultdict(lambda: {0})
        self.answers: Counter[str] = Counter()
        self.left = TRANSACTIONS

    def write(self, addresses: list[int], data: bytes, resp: int) -> None:
        for address, byte in zip(addresses, data, strict=True):
            self.bytes[address] = {byte} if resp == OKAY else {byte, *self.bytes[address]}

    def check(self, addresses: list[int], data: bytes) -> None:
        for address, byte in zip(addresses, data, strict=True):
            assert byte in self.bytes[address], f"{address:#x} has {byte:#x}"


async def work(manager: Manager, bases: list[int], model: Model, links: Links) -> None:
    base = random.choice(bases)
    while model.left > 0:
        model.left -= 1
        base = random.choice(bases) if random.random() < 0.3 else base
        is_hole, was_sound = random.random() < 0.03, links.is_sound
        was_rerouted = links.is_rerouted
        addresses, options = manager.invent(HOLE if is_hole else base, SLICE)
        if random.random() < 0.5:
            data = random.randbytes(len(addresses))
            resp = await manager.write(addresses[0], data, options)
            model.write(addresses, data, resp)
        else:
            data, resp = await manager.read(addresses[0], len(addresses), options)
            if resp == OKAY:
                model.check(addresses, data)
        model.answers["hole" if is_hole else "OKAY" if resp == OKAY else "SLVERR"] += 1
        if is_hole:
            assert resp == manager.code_of_a_hole
        elif resp != OKAY:
            stayed_sound = was_sound and links.is_sound and was_rerouted == links.is_rerouted
            assert resp == SLVERR and not stayed_sound, f"{addresses[0]:#x}"


@cocotb.test(timeout_time=1 + TRANSACTIONS // 200, timeout_unit="ms")
async def random_transactions(dut: Any) -> None:
    links, model = Links(dut, BER), Model()
    managers, memories = await start(dut)
    links.start()
    if CUT:
        cocotb.start_soon(links.cut_and_reroute(CUT))
    workers = [manager for manager in managers for _ in range(manager.most_at_once)]
    slices = [[base + 0xE00 + k * SLICE for base in memories] for k in range(len(workers))]
    await gather(
        *(work(it, bases, model, links) for it, bases in zip(workers, slices, strict=True))
    )
    await ClockCycles(dut.clk, 500)
    for base, memory in memories.items():
        size = 0x1000 + len(workers) * SLICE
        model.check(list(range(base, base + size)), memory.read(base, size))
    dut._log.info(
        "%s, %d wrong bits, rerouted: %s", dict(model.answers), links.flips, links.is_rerouted
    )
    assert model.answers["hole"] > 0 and (links.flips > 0) == (BER > 0)
    assert links.is_rerouted == (CUT > 0)
    assert (model.answers["SLVERR"] > 0) == (CUT > 0 or not links.is_sound)
