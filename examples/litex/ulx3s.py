"""A LiteX design for the ULX3S, in which a counter crosses a generated fabric to the LEDs.

The fabric is `blink`, with the endpoints `source` and `leds`; put its folder on PYTHONPATH.
"""

from blink_litex import ADDRESSES, Fabric
from litex.build.generic_platform import IOStandard, Pins
from litex.build.lattice import LatticeECP5Platform
from migen import ClockDomain, If, Module, Signal

PINS = [
    ("clk25", 0, Pins("G2"), IOStandard("LVCMOS33")),
    ("leds", 0, Pins("B2 C2 C1 D2 D1 E2 E1 H3"), IOStandard("LVCMOS33")),
]


class Top(Module):
    def __init__(self, platform: LatticeECP5Platform) -> None:
        self.clock_domains.cd_sys = ClockDomain("sys")
        self.submodules.fabric = fabric = Fabric(platform)
        clock, leds = platform.request("clk25"), platform.request("leds")
        platform.add_period_constraint(clock, 40)
        has_started, count = Signal(reset_less=True), Signal(30)
        source, sink = fabric.s_axis_source, fabric.m_axis_leds
        self.comb += [
            self.cd_sys.clk.eq(clock),
            self.cd_sys.rst.eq(~has_started),
            source.valid.eq(has_started),
            source.last.eq(1),
            source.keep.eq(1),
            source.data.eq(count[22:]),
            source.dest.eq(ADDRESSES["leds"]),
            sink.ready.eq(1),
        ]
        self.sync += [
            has_started.eq(1),
            If(source.ready, count.eq(count + 1)),
            If(sink.valid, leds.eq(sink.data)),
        ]


if __name__ == "__main__":
    ulx3s = LatticeECP5Platform("LFE5U-85F-6BG381C", PINS, toolchain="trellis")
    ulx3s.build(Top(ulx3s))
