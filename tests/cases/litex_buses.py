"""Prints the Verilog of a LiteX design that holds the fabric in the working directory."""

import sys

from litex.build.lattice import LatticeECP5Platform
from litex.soc.interconnect import axi, wishbone
from migen import ClockDomain

sys.path.insert(0, ".")
from mixed_litex import REGIONS, Fabric

platform = LatticeECP5Platform("LFE5U-85F-6BG381C", [], toolchain="trellis")
fabric = Fabric(platform, fast_clk="sys", slow_clk="sys")
fabric.clock_domains.cd_sys = ClockDomain("sys")
assert isinstance(fabric.s_axi_dma, axi.AXIInterface) and len(fabric.s_axi_dma.w.data) == 64
assert isinstance(fabric.s_axil_debug, axi.AXILiteInterface)
assert isinstance(fabric.m_wb_flash, wishbone.Interface) and len(fabric.m_wb_flash.adr) == 30
assert REGIONS["flash"] == (0x3000_0000, 0x1_8000)
print(platform.get_verilog(fabric))
