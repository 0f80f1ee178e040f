"""Finished images."""

import math
import operator
import os
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Floats, PathLike, as_path
from ._calls import library_call, warn_of
from ._cameras import Cameras

_MOST_SHOWN = 16


@dataclass(frozen=True, eq=False)
class ObjectInfo:
    """What an object ID stands for. In a Frame, the last two lack their first axis."""

    id: int
    name: str
    label: int | str | None
    pose: Floats
    """[4, 4], from the object to the world."""
    boxes: NDArray[np.int32]
    """[N, 4]: the left, top, right and bottom edges of the pixels that show it, or zeros."""
    pixels: NDArray[np.int32]
    """[N]: how many do."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


def _label_of(text: str) -> int | str | None:
    return int(text) if text.removeprefix("-").isdecimal() and str(int(text)) == text else text or None


def _png_of(pixels: NDArray[np.uint8]) -> bytes:
    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    height, width, channels = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, 2 if channels == 3 else 6, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")


class Frames:
    """One image for each camera, on the scene's device. Rows run from the top.

    A number gives one Frame. A name gives a pass, as [N, H, W] or [N, H, W, C]; IDs are int32, and the rest float32.
    """

    def __init__(self, frames: _core.Frames) -> None:
        self._frames = frames
        self._planes: dict[str, Array] = {}

    @cached_property
    def rgb(self) -> Array:
        """[N, H, W, 3] of linear float32. Premultiplied by the alpha if they are transparent."""
        return self._array(self._frames.rgb)

    @cached_property
    def rgba(self) -> Array:
        """[N, H, W, 4]: the same, and the share of each pixel that the scene covers."""
        return self._array(self._frames.rgba)

    @cached_property
    def srgb(self) -> Array:
        """[N, H, W, 3] of tone-mapped uint8, as a PNG has them. Transparent images have a straight alpha too."""
        return self._array(self._frames.srgb)

    @cached_property
    def objects(self) -> dict[int, ObjectInfo]:
        """All the scene's objects, by their values in the pass object_id."""
        with library_call():
            records, boxes = self._frames.objects(), self._frames.boxes().numpy()
        return {
            own.id: ObjectInfo(
                own.id,
                os.fsdecode(own.name),
                _label_of(os.fsdecode(own.label)),
                np.reshape(own.pose, (4, 4)),
                boxes[:, i, :4],
                boxes[:, i, 4],
            )
            for i, own in enumerate(records)
        }

    @cached_property
    def cameras(self) -> Cameras:
        _, height, width = self["alpha"].shape
        return Cameras([self._frames.view(index) for index in range(len(self))], (width, height))

    def __len__(self) -> int:
        return len(self._frames)

    def __contains__(self, name: str) -> bool:
        with suppress(KeyError):
            return self[name] is not None
        return False

    def __iter__(self) -> Iterator["Frame"]:
        return (Frame(self, index) for index in range(len(self)))

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: int) -> "Frame": ...
    def __getitem__(self, key: str | int) -> "Array | Frame":
        if not isinstance(key, str):
            return Frame(self, range(len(self))[operator.index(key)])
        if key in ("rgb", "rgba", "srgb"):
            image: Array = getattr(self, key)
            return image
        name = key.replace("_", "-")
        if name not in self._planes:
            try:
                self._planes[name] = self._array(lambda: self._frames.plane(name))
            except ValueError:
                raise KeyError(f"{key}: it was not among the passes of this render") from None
        return self._planes[name]

    def save(self, path: PathLike, fps: float = 24) -> None:
        """Writes images with their passes, as the command line does, or one .mp4, .webm or .gif.

        Of several images, a.png gives a.0000.png and so on, unless #### or %04d in the name places the number.
        """
        file = Path(as_path(path, "path"))
        if file.suffix.lower() in (".mp4", ".webm", ".gif"):
            with library_call():
                return warn_of(self._frames.save_video(file, float(fps)))
        name = re.sub(r"%(?:0(\d))?d|\$F(\d)?", lambda found: "#" * int(found[1] or found[2] or 1), file.name)
        name = name if "#" in name or len(self) == 1 else f"{file.stem}.####{file.suffix}"
        before, digits, after = re.split("(#+)(?!.*#)", name) if "#" in name else (name, "", "")
        for index, frame in enumerate(self):
            frame.save(file.parent / (before + (str(index).zfill(len(digits)) if digits else "") + after))

    def __repr__(self) -> str:
        count, height, width = self["alpha"].shape
        return f"<sundog.Frames: {count} of {width}x{height} on {self['alpha'].device}>"

    def _repr_png_(self) -> bytes:
        """The first few, as a contact sheet."""
        images = [self.srgb[index].numpy() for index in range(min(len(self), _MOST_SHOWN))]
        columns = math.ceil(math.sqrt(len(images)))
        images += [np.zeros_like(images[0])] * (-len(images) % columns)
        return _png_of(
            np.vstack([np.hstack(images[first : first + columns]) for first in range(0, len(images), columns)])
        )

    @staticmethod
    def _array(make: Callable[[], _core.Array]) -> Array:
        with library_call():
            return Array(make())


class Frame:
    """One of some Frames. Its arrays are theirs, without the first axis."""

    def __init__(self, frames: Frames, index: int) -> None:
        self._frames, self._index = frames, index

    @property
    def rgb(self) -> Array:
        return self["rgb"]

    @property
    def rgba(self) -> Array:
        return self["rgba"]

    @property
    def srgb(self) -> Array:
        return self["srgb"]

    @property
    def objects(self) -> dict[int, ObjectInfo]:
        """Those that it shows."""
        seen = [own for own in self._frames.objects.values() if own.pixels[self._index]]
        return {own.id: replace(own, boxes=own.boxes[self._index], pixels=own.pixels[self._index]) for own in seen}

    def __getitem__(self, name: str) -> Array:
        plane: Array = self._frames[name][self._index]
        return plane

    def save(self, path: PathLike) -> None:
        """Writes .png, .jpg, .exr, .pfm or .hdr, with the passes, as the command line does."""
        with library_call():
            warn_of(self._frames._frames.save(self._index, as_path(path, "path")))

    def __repr__(self) -> str:
        return f"<sundog.Frame {self._index} of {len(self._frames)}>"

    def _repr_png_(self) -> bytes:
        return _png_of(self.srgb.numpy())
