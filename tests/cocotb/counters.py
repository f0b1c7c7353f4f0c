"""The counters that an AXI4-Lite master reads agree with the frames that were sent."""

import json
import logging
import random
from collections import Counter
from pathlib import Path
from typing import Any

import cocotb
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp, AxiStreamFrame
from fabric import Fabric, pauses


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def counters(dut: Any) -> None:
    fabric = Fabric(dut)
    host = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
    for channel in (host.write_if.aw_channel, host.write_if.w_channel, host.write_if.b_channel):
        channel.set_pause_generator(pauses(0.5))
    host.read_if.r_channel.set_pause_generator(pauses(0.5))
    for side in (host.write_if, host.read_if):
        side.log.setLevel(logging.WARNING)
    layout = json.loads(Path("../registers.json").read_text())
    rows = layout["router_registers"] + layout["port_registers"]
    offset = {row["name"]: row["offset"] for row in rows}

    async def of_port(router: int, port: int, name: str) -> int:
        start = router * layout["router_stride"] + layout["first_port"]
        return await host.read_dword(start + port * layout["port_stride"] + offset[name])

    await fabric.reset()
    beats: Counter[int] = Counter()
    frames: Counter[int] = Counter()
    for source in fabric.endpoints:
        dest = (source + 1) % len(fabric.endpoints)
        for length in random.choices(range(1, 30), k=10 + source):
            beats[dest] += length
            frames[dest] += 1
            await fabric.sources[source].send(AxiStreamFrame(bytes(4 * length), tdest=dest))
    for dest, sink in enumerate(fabric.sinks):
        for _ in range(frames[dest]):
            await sink.recv()

    for router in fabric.manifest["routers"]:
        here, ahead = router["id"], (router["id"] + 1) % len(fabric.endpoints)
        link = next(link for link in router["links"] if link["peer"] == ahead)
        assert await of_port(here, 0, "FLITS") == beats[here]
        assert await of_port(here, link["port"], "FLITS") == beats[ahead]
        assert await of_port(here, link["port"], "FRAMES_OUT") == frames[ahead]
        assert await of_port(ahead, link["peer_port"], "FRAMES_IN") == frames[ahead]
        assert await of_port(here, link["port"], "LINK") == 3
        assert await of_port(here, link["port"], "CRC_ERRORS") == 0

    everyone = layout["all_routers"]
    writes = [host.write_dword(everyone + offset["PAUSE"], n % 2) for n in range(8)]
    for write in [cocotb.start_soon(write) for write in writes]:
        await write
    assert await host.read_dword(2 * layout["router_stride"] + offset["PAUSE"]) == 1
    assert [await host.read_dword(everyone + offset["BUSY"]) for _ in range(2)] == [1, 0]
    assert (await host.read(offset["ID"] + 1, 1)).resp == AxiResp.SLVERR
    nobody = len(fabric.manifest["routers"]) * layout["router_stride"]
    assert (await host.read(nobody, 4)).resp == AxiResp.DECERR
    assert (await host.write(nobody + offset["PAUSE"], bytes(4))).resp == AxiResp.DECERR
