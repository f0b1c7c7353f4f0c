"""Runs one bench of this folder in Icarus, on the generated fabric in the working directory."""

import json
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def main(bench: str) -> int:
    """Returns the exit status."""
    top = json.loads(Path("manifest.json").read_text())["top"]
    runner = get_runner("icarus")
    runner.build(sources=Path("files.f").read_text().split(), hdl_toplevel=top)
    results = runner.test(test_module=bench, hdl_toplevel=top, seed=1)
    ran, failed = get_results(results)
    return int(failed > 0 or ran == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
