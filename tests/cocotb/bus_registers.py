"""A 64-bit manager reaches the management registers through the address map."""

from typing import Any

import cocotb
from bus_clients import MANIFEST, OKAY, SLVERR, start

BASE = MANIFEST["address_map"][0]["base"]
NAMED, MARK = 1 << 31, 1 << 30


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def only_whole_words_are_written(dut: Any) -> None:
    [cpu], _ = await start(dut)

    async def router_id() -> int:
        data, resp = await cpu.read(BASE, 4, {})
        assert resp == OKAY
        return int.from_bytes(data, "little")

    assert await cpu.write(BASE + 3, b"\xff", {}) == SLVERR
    assert await router_id() == NAMED
    assert await cpu.write(BASE, MARK.to_bytes(4, "little"), {}) == OKAY
    assert await router_id() == NAMED | MARK
