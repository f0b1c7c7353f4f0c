"""A subordinate whose clock stops, and reads that must touch only their own bytes."""

from typing import Any

import cocotb
from bus_clients import CLOCKS, OKAY, SLVERR, start
from cocotb.triggers import ClockCycles, RisingEdge

SRAM, REGISTERS, FLASH = 0x1000_0000, 0x2000_0000, 0x3000_0000


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_stopped_clock_blocks_nobody_else(dut: Any) -> None:
    [cpu, _, debug, _], memories = await start(dut, pause=0)
    CLOCKS["slow_"].stop()
    write = cocotb.start_soon(cpu.write(REGISTERS, b"\xff" * 1024, {}))
    await ClockCycles(dut.clk, 400)
    assert await debug.read(SRAM, 4, {}) == (bytes(4), OKAY)
    assert await cpu.read(SRAM, 4, {}) == (bytes(4), OKAY)
    assert await write == SLVERR
    CLOCKS["slow_"].start()
    await ClockCycles(dut.clk, 100)
    assert await cpu.read(REGISTERS, 4, {}) == (bytes(4), OKAY)
    assert memories[REGISTERS].read(REGISTERS, 1024) == bytes(1024)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_narrow_read_selects_only_its_bytes(dut: Any) -> None:
    [cpu, _, _, mcu], _ = await start(dut, pause=0)
    for manager, lane, options in [(cpu, 1, {"size": 0}), (mcu, 2, {}), (mcu, 3, {})]:
        read = cocotb.start_soon(manager.read(FLASH + lane, 1, options))
        await RisingEdge(dut.m_wb_flash_stb)
        await RisingEdge(dut.clk)
        assert dut.m_wb_flash_sel.value == 1 << lane
        await read
