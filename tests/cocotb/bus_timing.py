"""The latency and the rate between the first manager and the first memory, both of AXI4."""

import os
from typing import Any

import cocotb
from bus_clients import OKAY, SLVERR, start
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, RisingEdge, gather
from cocotbext.axi import AxiLockType

HOPS = int(os.environ.get("HOPS", 0))
LONG = 32 * 1024


def now() -> int:
    return int(get_sim_time("ns")) // 10


async def rises(dut: Any, signal: Any) -> int:
    """The cycle of the first edge at which it is high."""
    await RisingEdge(dut.clk)
    while not signal.value:
        await RisingEdge(dut.clk)
    return now()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_read_takes_twelve_cycles_more_and_eight_for_each_link(dut: Any) -> None:
    [cpu, *_], memories = await start(dut, pause=0)
    signals = dut.s_axi_cpu0_arvalid, dut.m_axi_ram0_arvalid, dut.m_axi_ram0_rvalid
    *times, _ = await gather(
        *(rises(dut, it) for it in [*signals, dut.s_axi_cpu0_rvalid]),
        cpu.read(min(memories), 4, {}),
    )
    added = times[1] - times[0] + times[3] - times[2]
    dut._log.info("the fabric adds %d cycles", added)
    assert added <= 12 + 8 * HOPS


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def long_bursts_fill_a_link(dut: Any) -> None:
    [cpu, *_], memories = await start(dut, pause=0)
    base, data = min(memories) + 0x80_0000, os.urandom(LONG)
    began = now()
    assert await cpu.write(base, data, {}) == OKAY
    written = now()
    assert await cpu.read(base, LONG, {}) == (data, OKAY)
    rates = [LONG / cpu.width / cycles for cycles in (written - began, now() - written)]
    dut._log.info("writes fill %.3f of a link, and reads %.3f", *rates)
    assert min(rates) >= 0.9


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_manager_that_stops_blocks_nobody(dut: Any) -> None:
    [slow, other], memories = await start(dut, pause=0)
    base = min(memories)
    slow.client.read_if.r_channel.pause = True
    stopped = [slow.read(base, 8192, {}), slow.write(base + 0x4000, bytes(1024), {})]
    tasks = [cocotb.start_soon(it) for it in stopped]
    await ClockCycles(dut.clk, 100)
    slow.client.write_if.w_channel.pause = True
    await ClockCycles(dut.clk, 700)
    began = now()
    assert await other.write(base, b"free", {}) == OKAY
    assert await other.read(base, 4, {}) == (b"free", OKAY)
    assert now() - began < 50 + 16 * HOPS and not any(task.done() for task in tasks)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_dead_memory_answers_slverr_and_comes_back(dut: Any) -> None:
    [cpu, *_], memories = await start(dut, pause=0)
    base = min(memories)
    memories[base].read_if.r_channel.pause = True
    assert await cpu.read(base, 64, {}) == (bytes(64), SLVERR)
    assert await cpu.write(base, b"lost", {}) == SLVERR
    memories[base].read_if.r_channel.pause = False
    await ClockCycles(dut.clk, 100)
    assert await cpu.read(base, 4, {}) == (bytes(4), OKAY)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def each_exclusive_access_has_an_id_of_its_own(dut: Any) -> None:
    managers, memories = await start(dut, pause=0)
    seen = []
    for manager, arid, lock in [(0, 0, 0), (0, 0, 1), (0, 15, 1), (1, 0, 1), (1, 15, 1)]:
        options = {"arid": arid, "lock": AxiLockType(lock)}
        read = cocotb.start_soon(managers[manager].read(min(memories), 4, options))
        await rises(dut, dut.m_axi_ram0_arvalid)
        assert dut.m_axi_ram0_arlock.value == lock
        seen.append(int(dut.m_axi_ram0_arid.value))
        await read
    assert len(set(seen)) == len(seen)
