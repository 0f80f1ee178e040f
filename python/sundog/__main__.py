"""The sundog command."""

import os
import signal
import sys
from pathlib import Path

from . import _core


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execv(Path(_core.__file__).parent / "native" / "sundog", ["sundog", *sys.argv[1:]])


if __name__ == "__main__":
    main()
