"""Networks that are proven free of deadlock: simulate them, and write their Verilog.

>>> import flitsmith
>>> fabric = flitsmith.Fabric({"topology": {"kind": "mesh", "dims": [4, 4]}})
>>> fabric.check()["routers"]
16
>>> round(fabric.sim(load=0.3, seed=2)["accepted"], 1)
0.3
"""

from flitsmith._fabric import Fabric
from flitsmith._native import VERSION as __version__
from flitsmith._result import Error, Result

__all__ = ["Error", "Fabric", "Result", "__version__"]
