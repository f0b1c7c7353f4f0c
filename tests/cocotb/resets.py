"""Each clock domain of tests/cases/streams.toml is reset alone, at random, under traffic."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

RESETS = 200
PERIODS_PS = {"": 10_000, "pix_": 13_686, "mem_": 7_314}
MANIFEST = json.loads(Path("../manifest.json").read_text())
IDS = {endpoint["name"]: endpoint["id"] for endpoint in MANIFEST["endpoints"]}
DOMAINS = {
    keys["name"]: f"{keys['clock']}_" if "clock" in keys else ""
    for keys in MANIFEST["spec"]["endpoint"]
}


@dataclass
class Ledger:
    """What was sent and what has arrived. A frame's bytes are its key."""

    waiting: dict[bytes, tuple[str, str, int]] = field(default_factory=dict)
    latest: dict[tuple[str, str], int] = field(default_factory=dict)
    begun: int = 0
    flagged: int = 0
    is_sending: bool = True
    in_frame: set[str] = field(default_factory=set)

    def begin(self, source: str, dest: str) -> bytes:
        self.begun += 1
        data = self.begun.to_bytes(4, "little") + random.randbytes(random.choice([0, 5, 20, 60]))
        self.waiting[data] = (source, dest, self.begun)
        return data

    def arrive(self, data: bytes, tid: int, dest: str) -> None:
        assert data in self.waiting, f"{dest} got {data.hex()}, which nobody sent or it already has"
        source, wanted, number = self.waiting.pop(data)
        assert (IDS[source], wanted) == (tid, dest)
        assert number > self.latest.get((source, dest), 0), "out of order"
        self.latest[source, dest] = number


async def send(dut: Any, name: str, ledger: Ledger) -> None:
    clock, reset = dut[f"{DOMAINS[name]}clk"], dut[f"{DOMAINS[name]}rst"]
    data, keep, last, dest, user, valid, ready = (
        dut[f"s_axis_{name}_t{signal}"]
        for signal in ("data", "keep", "last", "dest", "user", "valid", "ready")
    )
    width, rest, is_offered = len(data) // 8, b"", False
    user.value = 0
    while True:
        valid.value = is_offered
        await RisingEdge(clock)
        if reset.value == 1:
            rest, is_offered = b"", False
        elif is_offered and ready.value == 1:
            rest, is_offered = rest[width:], False
            ledger.in_frame.add(name)
        if not rest:
            ledger.in_frame.discard(name)
            if ledger.is_sending and reset.value == 0 and random.random() < 0.05:
                to = random.choice(list(IDS))
                rest, dest.value = ledger.begin(name, to), IDS[to]
        if rest and not is_offered and random.random() < 0.8:
            beat, is_offered = rest[:width], True
            data.value, keep.value = int.from_bytes(beat, "little"), (1 << len(beat)) - 1
            last.value = len(rest) <= width


async def receive(dut: Any, name: str, ledger: Ledger) -> None:
    clock, reset = dut[f"{DOMAINS[name]}clk"], dut[f"{DOMAINS[name]}rst"]
    data, keep, last, tid, error, valid, ready = (
        dut[f"m_axis_{name}_{signal}"]
        for signal in ("tdata", "tkeep", "tlast", "tid", "error", "tvalid", "tready")
    )
    frame = b""
    while True:
        ready.value = is_ready = random.random() < 0.9
        await RisingEdge(clock)
        if reset.value == 1:
            frame = b""
        elif is_ready and valid.value == 1:
            if last.value == 1 and error.value == 1:
                frame, ledger.flagged = b"", ledger.flagged + 1
                continue
            kept, bits = int(str(keep.value), 2), str(data.value)[::-1]
            lanes = [lane for lane in range(len(data) // 8) if kept >> lane & 1]
            frame += bytes(int(bits[8 * lane : 8 * lane + 8][::-1], 2) for lane in lanes)
            if last.value == 1:
                ledger.arrive(frame, int(tid.value), name)
                frame = b""


async def fall_quiet(dut: Any, ledger: Ledger) -> None:
    ledger.is_sending, before = False, None
    while before != (before := (len(ledger.waiting), ledger.flagged)) or ledger.in_frame:
        await ClockCycles(dut.clk, 200)
    ledger.is_sending = True


@cocotb.test(timeout_time=2, timeout_unit="ms")
@cocotb.parametrize(domain=list(PERIODS_PS))
async def one_domain_is_reset(dut: Any, domain: str) -> None:
    ledger = Ledger()
    for each, period in PERIODS_PS.items():
        dut[f"{each}rst"].value = 1
        Clock(dut[f"{each}clk"], period, unit="ps").start(start_high=False)
    for name in IDS:
        cocotb.start_soon(send(dut, name, ledger))
        cocotb.start_soon(receive(dut, name, ledger))
    await ClockCycles(dut.pix_clk, 5)
    for each in PERIODS_PS:
        await RisingEdge(dut[f"{each}clk"])
        dut[f"{each}rst"].value = 0

    clock, in_mid_frame = dut[f"{domain}clk"], 0
    for count in range(RESETS):
        if count % 40 == 0:
            await fall_quiet(dut, ledger)
            await RisingEdge(clock)
        else:
            await ClockCycles(clock, random.randint(1, 90))
        in_mid_frame += any(DOMAINS[name] == domain for name in ledger.in_frame)
        dut[f"{domain}rst"].value = 1
        await ClockCycles(clock, random.choice([1, 1, 2, 5, 20]))
        dut[f"{domain}rst"].value = 0
    await fall_quiet(dut, ledger)
    dut._log.info(f"{in_mid_frame} resets in mid-frame; {ledger.begun} frames begun")
    dut._log.info(f"{len(ledger.waiting)} lost, {ledger.flagged} flagged")
    assert 10 < in_mid_frame < RESETS - 10 and ledger.flagged > 0

    # A frame passes through the domain of the fabric and those of its two ends.
    for source, dest, _ in ledger.waiting.values():
        assert domain in ("", DOMAINS[source], DOMAINS[dest])
    ledger.waiting.clear()
    ledger.latest.clear()
    while len(ledger.latest) < len(IDS) ** 2:
        await ClockCycles(dut.clk, 100)
    await fall_quiet(dut, ledger)
    assert not ledger.waiting
