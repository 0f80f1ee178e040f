"""Any number of cameras, for images of one size."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, PathLike, as_floats, as_path, as_poses
from ._calls import library_call, warn_of

Size = int | Sequence[int]
_MAX_SIDE = 32768


def as_size(size: Size) -> tuple[int, int]:
    sides = as_floats(size, "size", (), (2,)) * np.ones(2)
    if (sides % 1 != 0).any() or sides.min() < 1 or sides.max() > _MAX_SIDE:
        raise ValueError(f"size: expected a width and a height from 1 to {_MAX_SIDE}, not {size}")
    return int(sides[0]), int(sides[1])


def _rows(**columns: Floats) -> Iterable[tuple[Any, ...]]:
    """One for each camera. An argument that has a single entry serves them all."""
    count = max(len(column) for column in columns.values())
    for name, column in columns.items():
        if len(column) not in (1, count) or len(column) == 0:
            raise ValueError(
                f"{name}: expected one entry, or one for each of {max(count, 1)} cameras, not {len(column)}"
            )
    return zip(*(column.tolist() * (count // len(column)) for column in columns.values()), strict=True)


def _numbers(value: Any, name: str) -> Floats:
    return as_floats(value, name, (), (-1,)).reshape(-1)


def _points(value: Any, name: str) -> Floats:
    return as_floats(value, name, (3,), (-1, 3)).reshape(-1, 3)


class Cameras:
    """Make them with one of the class methods. An argument is one value for all cameras, or one for each.

    A size is (width, height). They can be indexed, sliced and added like a list.
    """

    def __init__(self, views: Sequence[_core.View], size: Size) -> None:
        self._views = list(views)
        self.size = as_size(size)

    @classmethod
    def from_opencv(
        cls,
        K: Any,
        world_to_camera: Any,
        size: Size,
        distortion: Any = None,
        *,
        fisheye: bool | float = False,
        lens_radius: Any = 0,
        focus: Any = 1,
    ) -> "Cameras":
        """Points land where cv2.projectPoints() says, or with `fisheye`, where cv2.fisheye.projectPoints() does.

        K is [3, 3], with the top left pixel's centre at (0, 0). In camera space x is right, y down and z forward.
        `distortion` has 4, 5, 8 or 12 coefficients. A number for `fisheye` is the angle that its image circle spans.
        """
        matrices = as_floats(K, "K", (3, 3), (-1, 3, 3)).reshape(-1, 9)
        if not (np.abs(matrices[:, [1, 3, 6, 7, 8]] - (0, 0, 0, 0, 1)) < 1e-6).all():
            raise ValueError("K: expected the rows fx, 0, cx and 0, fy, cy and 0, 0, 1")
        lenses = as_floats([] if distortion is None else distortion, "distortion", (-1,), (-1, -1), (-1, 1, -1))
        lenses = (
            lenses.reshape(1, -1) if lenses.ndim == 1 or lenses.shape[1:] == (1,) else lenses.reshape(len(lenses), -1)
        )
        if lenses.shape[1] == 14 and not lenses[:, 12:].any():  # OpenCV's last two tilt the sensor
            lenses = lenses[:, :12]
        field = 360.0 if fisheye is True else as_floats(fisheye, "fisheye", ()).item()
        width, height = as_size(size)
        poses = as_poses(world_to_camera, "world_to_camera").reshape(-1, 16)
        views = []
        with library_call(needs_threads=False):
            for k, pose, lens, radius, distance in _rows(
                K=matrices[:, [0, 4, 2, 5]],
                world_to_camera=poses,
                distortion=lenses,
                lens_radius=_numbers(lens_radius, "lens_radius"),
                focus=_numbers(focus, "focus"),
            ):
                viewpoint = _core.Viewpoint((0, 0, 1), (0, 0, 0), (0, 1, 0), 40, 0, radius, distance if radius else 0)
                view = _core.View(viewpoint, k, width, height, lens, field, False)
                view.world_to_camera = pose
                view.check()
                views.append(view)
        return cls(views, size)

    @classmethod
    def look_at(
        cls,
        eye: Any,
        target: Any = (0, 0, 0),
        fov: Any = 40,
        size: Size = 512,
        *,
        up: Any = (0, 1, 0),
        ortho: Any = 0,
        fisheye: Any = 0,
        panorama: bool = False,
        lens_radius: Any = 0,
        focus: Any = 0,
    ) -> "Cameras":
        """`fov` is in degrees, across the shorter side. In its place, `ortho` gives that side's length in world units,
        `fisheye` a fisheye's field of view, and `panorama` shows all directions."""
        points = {"eye": eye, "target": target, "up": up}
        numbers = {
            "fov": fov,
            "ortho": ortho,
            "lens_radius": lens_radius,
            "focus": focus,
            "fisheye": 180 if fisheye is True else fisheye,
        }
        rows = _rows(
            **{name: _points(value, name) for name, value in points.items()},
            **{name: _numbers(value, name) for name, value in numbers.items()},
        )
        views = [_core.View(_core.Viewpoint(*row[:-1]), (), 0, 0, (), row[-1], bool(panorama)) for row in rows]
        with library_call(needs_threads=False):
            for view in views:
                view.check()
        return cls(views, size)

    @classmethod
    def orbit(
        cls,
        azimuth: Any = 0,
        elevation: Any = 20,
        radius: Any = 2,
        size: Size = 512,
        *,
        target: Any = (0, 0, 0),
        **lens: Any,
    ) -> "Cameras":
        """Around `target`, with +y up. The azimuth runs from +z towards +x, in degrees. `lens` is as for look_at()."""
        numbers = {"azimuth": azimuth, "elevation": elevation, "radius": radius}
        rows = list(
            _rows(**{name: _numbers(value, name) for name, value in numbers.items()}, target=_points(target, "target"))
        )
        turn, rise = np.radians([row[:2] for row in rows]).T
        distance, targets = np.array([row[2:3] for row in rows]), np.array([row[3] for row in rows])
        if distance.min() <= 0:
            raise ValueError("radius: it must be positive")
        if np.abs(rise).max() > np.pi / 2:
            raise ValueError("elevation: it must be from -90 to 90")
        rise = rise.clip(-np.radians(89.9999), np.radians(89.9999))  # just short of a pole, the azimuth still counts
        ways = np.stack([np.cos(rise) * np.sin(turn), np.sin(rise), np.cos(rise) * np.cos(turn)], axis=1)
        return cls.look_at(targets + ways * distance, targets, size=size, **lens)

    @classmethod
    def load(cls, path: PathLike, size: Size | None = None) -> "Cameras":
        """From a transforms.json, or from the folder of a COLMAP model. The intrinsics are scaled to `size`."""
        with library_call():
            views, warnings = _core.View.read(as_path(path, "path"), *as_size(512 if size is None else size))
        warn_of(warnings)
        sizes = {(view.width, view.height) for view in views}
        if size is None and (len(sizes) > 1 or (0, 0) in sizes):
            raise ValueError(f"size: it is needed, since the images of {path} have no one size")
        return cls(views, sizes.pop() if size is None else size)

    @property
    def image_names(self) -> list[str]:
        """As the file that they were loaded from has them."""
        return [os.fsdecode(view.image_name) for view in self._views]

    @property
    def K(self) -> Floats:
        """[N, 3, 3], as OpenCV has them. An orthographic camera's focal lengths are pixels in a world unit."""
        with library_call(needs_threads=False):
            rows = [view.intrinsics_for(*self.size) for view in self._views]
        return np.array([[[fx, 0, cx], [0, fy, cy], [0, 0, 1]] for fx, fy, cx, cy in rows]).reshape(-1, 3, 3)

    @property
    def world_to_camera(self) -> Floats:
        """[N, 4, 4], as OpenCV has them."""
        return np.array([view.world_to_camera for view in self._views]).reshape(-1, 4, 4)

    def __len__(self) -> int:
        return len(self._views)

    def __getitem__(self, key: Any) -> "Cameras":
        if isinstance(key, slice):
            return Cameras(self._views[key], self.size)
        if hasattr(key, "__len__") and getattr(key, "ndim", 1) > 0:
            indices = np.arange(len(self))[np.asarray(key.tolist() if hasattr(key, "tolist") else key)]
            return Cameras([self._views[index] for index in indices], self.size)
        return Cameras([self._views[operator.index(key)]], self.size)

    def __add__(self, other: "Cameras") -> "Cameras":
        if not isinstance(other, Cameras):
            return NotImplemented
        if other.size != self.size:
            raise ValueError(f"size: cameras of {self.size} and of {other.size} cannot be rendered together")
        return Cameras(self._views + other._views, self.size)

    def __repr__(self) -> str:
        return f"<sundog.Cameras: {len(self)} of {self.size[0]}x{self.size[1]}>"
