"""The program `flitsmith`."""

import sys

from flitsmith import _native


def main() -> int:
    """Run the command that the arguments give."""
    return _native.main(sys.argv)
