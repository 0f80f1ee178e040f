"""What surrounds each call into the library."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ._core import Error

# From the library's names for arguments to this package's.
_NAMES = {
    "positions": "vertices",
    "triangles": "faces",
    "uvs": "uv",
    "aov": "passes",
    "matrix": "pose",
    "rotate": "rotation",
    "fov_degrees": "fov",
    "orthographic_size": "ortho",
    "focus_distance": "focus",
    "fisheye_degrees": "fisheye",
    "intrinsics": "K",
    "file": "source",
    "instance": "object",
}

_first_user: int | None = None


class RenderWarning(UserWarning):
    """Something was substituted, or had no effect."""


def warn_of(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, RenderWarning, stacklevel=4)


def refuse_after_fork() -> None:
    """A child has neither its parent's threads nor its CUDA context, and would wait for them for ever."""
    global _first_user
    _first_user = _first_user or os.getpid()
    if _first_user != os.getpid():
        raise Error(
            "sundog cannot be used after a fork from a process that has used it. Start workers with the method"
            ' "spawn", or use sundog only in them'
        )


@contextmanager
def library_call(needs_threads: bool = True) -> Iterator[None]:
    if needs_threads:
        refuse_after_fork()
    try:
        yield
    except Error as error:
        error.args = (str(error).removeprefix("properties: "),)
        raise
    except ValueError as error:
        start = re.match(r"""(?:properties: |there is no setting )?"?([\w-]+)""", str(error))
        name = _NAMES.get(start[1], start[1].replace("-", "_")) if start else ""
        if start and start[0].startswith("there is no"):
            raise TypeError(f"{name}: this call has no such option; help() says which call takes what") from None
        raise ValueError(
            str(error).replace(start[1], name, 1).removeprefix("properties: ") if start else error
        ) from None
