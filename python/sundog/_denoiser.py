"""Shows the renderer the Open Image Denoise that `pip install sundog[denoise]` brings."""

import importlib.util
import os
from pathlib import Path


def offer_denoiser() -> None:
    """Through the environment, which the command line inherits. The package that holds the library is not imported."""
    package = importlib.util.find_spec("pyoidn")
    if package is not None and package.origin is not None:
        os.environ.setdefault("SUNDOG_OIDN", str(Path(package.origin).parent / "oidn"))
