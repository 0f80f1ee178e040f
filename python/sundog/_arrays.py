"""Arrays on their way in and out."""

import operator
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._calls import refuse_after_fork

Floats = NDArray[np.float64]
PathLike = str | os.PathLike[str]

_DLPACK_HOST, _DLPACK_CUDA, _DLPACK_MANAGED = 1, 2, 13
_DEFAULT_STREAM = 1  # DLPack's number for the stream on which the library reads
_ARRAY_PROTOCOLS = ("__dlpack__", "__array__", "__array_interface__")
_TYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")


class Array(NDArrayOperatorsMixin):
    """A result on the scene's device, which no later render changes.

    torch.from_dlpack() and its like share it, and it is ready for any stream. numpy.asarray() copies it from a GPU,
    and so do operators, which give NumPy arrays. It is pickled as one too.
    """

    def __init__(self, array: _core.Array) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_TYPES[self._array.type])

    @property
    def device(self) -> str:
        return "cpu" if self._array.gpu < 0 else f"cuda:{self._array.gpu}"

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        """One index leaves it on its device. Any other key goes to NumPy."""
        if isinstance(key, int | np.integer) and self.ndim > 1:
            return Array(self._array.part(range(len(self))[operator.index(key)]))
        return self.numpy()[key]

    def numpy(self) -> NDArray[Any]:
        return self._on_host().numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and self._array.gpu >= 0:
            raise ValueError("copy: the array is on a GPU, so NumPy needs a copy")
        return self.numpy().astype(dtype or self.dtype, copy=bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_HOST, 0) if self._array.gpu < 0 else (_DLPACK_CUDA, self._array.gpu)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        array = self._array
        if copy or dl_device not in (None, self.__dlpack_device__()):
            if copy is False or (dl_device or self.__dlpack_device__())[0] != _DLPACK_HOST:
                raise BufferError("a result can be shared where it is, or copied to the host")
            array = array.to_host() if array.gpu < 0 else self._on_host()
        return array.tensor().__dlpack__(max_version=max_version)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(out, Array) for out in options.get("out", ())):
            return NotImplemented
        return getattr(ufunc, method)(*(x.numpy() if isinstance(x, Array) else x for x in inputs), **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self.numpy(),)

    def __repr__(self) -> str:
        return f"<sundog.Array {self.dtype} {list(self.shape)} on {self.device}>"

    def _on_host(self) -> _core.Array:
        if self._array.gpu < 0:
            return self._array
        refuse_after_fork()
        return self._array.to_host()


def _readable(value: Any, name: str) -> Any:
    """A capsule or a NumPy array. A GPU's producer is told to finish the array before the library's stream reads it."""
    try:
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            value = value.detach() if hasattr(value, "detach") else value
            is_on_gpu = value.__dlpack_device__()[0] in (_DLPACK_CUDA, _DLPACK_MANAGED)
            return value.__dlpack__(stream=_DEFAULT_STREAM) if is_on_gpu else value.__dlpack__()
        if isinstance(value, list | tuple) and any(hasattr(item, "__dlpack__") for item in value[:1]):
            value = [as_array(item, name).to_host().numpy() for item in value]
        array = np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"{name}: cannot be read as an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name}: expected numbers, not {type(value).__name__} of {array.dtype}")
    is_packed = any(stride % array.itemsize for stride in array.strides)  # a field of a record
    return np.require(array, array.dtype.newbyteorder("="), ["A", "C"] if is_packed else ["A"])


def as_array(value: Any, name: str) -> _core.Array:
    return _core.Array(_readable(value, name), name)


def as_optional_array(value: Any, name: str) -> _core.Array:
    return _core.Array(None, name) if value is None else as_array(value, name)


def as_floats(value: Any, name: str, *shapes: tuple[int, ...]) -> Floats:
    """A few finite numbers on the host, in one of the shapes if any are given. There, -1 is any length."""
    array = as_array(value, name)
    given = array.shape
    if shapes and not any(
        len(s) == len(given) and all(a in (-1, b) for a, b in zip(s, given, strict=True)) for s in shapes
    ):
        wanted = " or ".join(str(list(shape)).replace("-1", "N") if shape else "a number" for shape in shapes)
        raise ValueError(f"{name}: expected {wanted}, not an array of shape {given}")
    floats = array.to_host().numpy().astype(np.float64)
    if not np.isfinite(floats).all():
        raise ValueError(f"{name}: a number is not finite")
    return floats


def as_poses(value: Any, name: str) -> Floats:
    """[N, 4, 4], from one matrix or many, with three rows or four."""
    given = as_floats(value, name, (4, 4), (3, 4), (-1, 4, 4), (-1, 3, 4))
    given = given.reshape(-1, *given.shape[-2:])
    if given.shape[1] == 4 and not (np.abs(given[:, 3] - (0, 0, 0, 1)) < 1e-5).all():
        raise ValueError(f"{name}: the last row must be 0, 0, 0, 1; the translation is the last column")
    poses = np.zeros((len(given), 4, 4))
    poses[:, :3], poses[:, 3, 3] = given[:, :3], 1
    return poses


def as_pose(value: Any) -> list[float]:
    """Row by row. None is the identity."""
    given = as_floats(np.eye(4) if value is None else value, "pose", (4, 4), (3, 4), (1, 4, 4), (1, 3, 4))
    numbers: list[float] = given.ravel().tolist()
    return numbers if numbers[12:] == [0, 0, 0, 1] else as_poses(given, "pose").ravel().tolist()


def snapshot(value: Any, name: str) -> Any:
    """Later changes to the caller's arrays do not reach it."""
    if isinstance(value, Mapping):
        return {key: snapshot(inner, name) for key, inner in value.items()}
    if not isinstance(value, np.generic) and any(hasattr(value, way) for way in _ARRAY_PROTOCOLS):
        return as_array(value, name).to_host().numpy()
    return [snapshot(item, name) for item in value] if isinstance(value, list) else value


def as_path(value: PathLike, name: str) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name}: expected a path, not {type(value).__name__}")
    if "\0" in (path := os.fsdecode(value)):
        raise ValueError(f"{name}: a path cannot have a zero byte")
    return path


def _library_value(value: Any, name: str) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool) or (isinstance(value, int) and 0 <= value < 2**64):
        return value
    if isinstance(value, str | os.PathLike):
        return os.fsencode(as_path(value, name))
    if isinstance(value, list | tuple | set) and all(isinstance(item, str) for item in value):
        return os.fsencode(",".join(value))
    if isinstance(value, float) and value == value:  # an infinite clamp is none
        return value
    if len(as_array(value, name).shape) < 2 or name in ("intrinsics", "world_to_camera", "clip"):
        numbers = as_floats(value, name)
        return numbers.item() if numbers.ndim == 0 else numbers.ravel().tolist()
    return _readable(value, name)


def as_options(values: Mapping[str, Any], are_flags: bool = False) -> _core.Options:
    """None leaves an option out, and a dictionary holds nested keys."""
    options: dict[str, object] = {}
    for name, value in values.items():
        for key, inner in value.items() if isinstance(value, Mapping) else [("", value)]:
            whole_name = f"{name}.{key}" if key else name.replace("_", "-") if are_flags else name
            if inner is not None:
                options[whole_name] = _library_value(inner, name)
    return _core.Options(options)
