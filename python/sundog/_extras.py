"""Shows the renderer what `pip install sundog[denoise,usd]` brings."""

import importlib.util
import os
import sys
from pathlib import Path


def offer_extras() -> None:
    """Through the environment, which the command line inherits. The packages themselves are not imported."""
    package = importlib.util.find_spec("pyoidn")
    if package is not None and package.origin is not None:
        os.environ.setdefault("SUNDOG_OIDN", str(Path(package.origin).parent / "oidn"))
    if sys.executable and importlib.util.find_spec("pxr") is not None:
        os.environ.setdefault("SUNDOG_PYTHON", sys.executable)
