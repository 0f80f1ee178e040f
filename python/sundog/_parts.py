"""Materials, lights and environments. Each can be in several scenes, which follow its changes."""

import os
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakKeyDictionary

from . import _core
from ._arrays import as_array, as_floats, as_options, as_pose, snapshot
from ._calls import library_call

if TYPE_CHECKING:
    from ._scene import Scene


class Part:
    """Its attributes are the keys of a scene file. It keeps its own copy of an array."""

    _REPLACES: ClassVar[dict[str, tuple[str, ...]]] = {}
    _values: dict[str, Any]
    _keys: "WeakKeyDictionary[Scene, int]"

    def __init__(self, **values: Any) -> None:
        vars(self).update(
            _values={name: snapshot(value, name) for name, value in values.items() if value is not None},
            _keys=WeakKeyDictionary(),
        )
        self._check(self._values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(f"this {type(self).__name__} has been given no {name}")
        return self._values[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if value is None or name == "type":
            raise TypeError(f"{name}: for another type, or to leave this out, make a new {type(self).__name__}")
        value = snapshot(value, name)
        kept = {own: self._values[own] for own in self._values if own not in self._REPLACES.get(name, ())}
        if not self._keys:
            self._check(kept | {name: value})
        for scene, key in list(self._keys.items()):
            with scene._editing() as world:
                self._change(world, key, (kept if len(kept) < len(self._values) else {}) | {name: value})
        vars(self)["_values"] = kept | {name: value}

    def __getstate__(self) -> dict[str, Any]:
        return self._values

    def __setstate__(self, values: dict[str, Any]) -> None:
        Part.__init__(self, **values)

    def __repr__(self) -> str:
        shown = (
            f"{name}={'<image>' if _is_image(name, value) else repr(value)}" for name, value in self._values.items()
        )
        return f"sundog.{type(self).__name__}({', '.join(shown)})"

    def _check(self, values: dict[str, Any]) -> None:
        """Tries it in an empty world, without the images, which may be large."""
        light = {name: value for name, value in values.items() if not (_is_image(name, value) or _is_file(name, value))}
        with library_call(needs_threads=False):
            self._add(_core.World(), light)

    def _add(self, world: _core.World, values: dict[str, Any]) -> int:
        raise NotImplementedError

    def _change(self, world: _core.World, key: int, values: dict[str, Any]) -> None:
        raise NotImplementedError


def _is_file(name: str, value: Any) -> bool:
    return isinstance(value, str | os.PathLike | dict) and name not in ("type", "metal", "name")


def _is_image(name: str, value: Any) -> bool:
    return (
        name != "pose"
        and hasattr(value, "__len__")
        and not isinstance(value, str | dict)
        and len(as_array(value, name).shape) > 1
    )


class Material(Part):
    """A principled material, unless `type` names another. A colour or a number may also be a texture.

    That is a file, or an array [H, W] or [H, W, 3 or 4] with rows from the top. Floats are linear; uint8 and uint16 are
    read as a PNG's values would be.
    """

    def __init__(self, color: Any = None, *, type: str = "principled", **keys: Any) -> None:
        defaults = {"color": 0.8, "roughness": 0.5, "metallic": 0.0} if type == "principled" else {}
        given = {name: value for name, value in {"color": color, **keys}.items() if value is not None}
        super().__init__(type=type, **(defaults | given))

    def _add(self, world: _core.World, values: dict[str, Any]) -> int:
        return world.add_material(as_options(values))

    def _change(self, world: _core.World, key: int, values: dict[str, Any]) -> None:
        world.set_material(key, as_options(values))


class Light(Part):
    """Each takes a `color`, a `temperature` in kelvin and an `intensity`, which are multiplied."""

    def _add(self, world: _core.World, values: dict[str, Any]) -> int:
        return world.add_light(self._options(values))

    def _change(self, world: _core.World, key: int, values: dict[str, Any]) -> None:
        world.set_light(key, self._options(values))

    @staticmethod
    def _options(values: dict[str, Any]) -> _core.Options:
        return as_options(
            {
                ("matrix" if name == "pose" else name): as_pose(value)[:12] if name == "pose" else value
                for name, value in values.items()
            }
        )


class AreaLight(Light):
    """A rectangle that shines along its pose's -z, with a radiance of `intensity`. From behind it is not there.

    In place of a pose, give it a `position` and a `target`. If it is not `visible`, the camera sees through it.
    """

    _REPLACES = {
        "pose": ("position", "target", "direction"),
        "position": ("pose",),
        "target": ("direction",),
        "direction": ("target",),
    }

    def __init__(
        self, size: Any = 1.0, pose: Any = None, intensity: Any = 1.0, *, visible: bool = True, **keys: Any
    ) -> None:
        if pose is not None and keys.keys() & self._REPLACES["pose"]:
            raise TypeError("pose: it does not go with a position, a target or a direction")
        super().__init__(type="area", size=size, pose=pose, intensity=intensity, visible=visible, **keys)


class PointLight(Light):
    def __init__(self, position: Any, intensity: Any = 1.0, **keys: Any) -> None:
        super().__init__(type="point", position=position, intensity=intensity, **keys)


class SpotLight(Light):
    """`outer_angle` and `inner_angle` are half angles, in degrees."""

    def __init__(self, position: Any, direction: Any, intensity: Any = 1.0, **keys: Any) -> None:
        super().__init__(type="spot", position=position, direction=direction, intensity=intensity, **keys)


class DistantLight(Light):
    """The light travels along `direction`. Its `diameter` is in degrees."""

    def __init__(self, direction: Any, intensity: Any = 1.0, **keys: Any) -> None:
        super().__init__(type="distant", direction=direction, intensity=intensity, **keys)


class Environment(Part):
    """Light from all around: a file, an array [H, W, 3], a colour, "sky", "studio", "softbox" or "tent".

    `rotation` turns it about the up axis, in degrees. The sky takes keys such as sky={"elevation": 10}.
    """

    def __init__(self, source: Any = 1.0, rotation: Any = 0.0, intensity: Any = 1.0, **keys: Any) -> None:
        super().__init__(source=source, rotation=rotation, intensity=intensity, **keys)

    def _add(self, world: _core.World, values: dict[str, Any]) -> int:
        world.set_environment(self._options(values))
        return 0

    def _change(self, world: _core.World, key: int, values: dict[str, Any]) -> None:
        if "source" in values:
            self._add(world, self._values | values)
        else:
            world.edit_environment(self._options(values))

    @staticmethod
    def _options(values: dict[str, Any]) -> _core.Options:
        keys = dict(values)
        if "rotation" in keys:
            keys["rotate"] = [0, as_floats(keys.pop("rotation"), "rotation", ()).item(), 0]
        source = keys.pop("source", None)
        if isinstance(source, str) and source in ("sky", "studio", "softbox", "tent"):
            keys.setdefault(source, {"haze": 1} if source == "sky" else True)
        elif _is_file("source", source) or _is_image("source", source):
            keys["file"] = source
        elif source is not None and "sky" not in keys:
            keys["color"] = as_floats(source, "source", (), (3,)) * as_floats(keys.get("color", 1), "color", (), (3,))
        return as_options(keys)
