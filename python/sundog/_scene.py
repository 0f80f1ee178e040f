"""A scene on a device."""

import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, TypeVar, overload

import numpy as np

from . import _core
from ._arrays import PathLike, as_array, as_floats, as_optional_array, as_options, as_path, as_pose, as_poses
from ._calls import library_call, warn_of
from ._cameras import Cameras, as_size
from ._frames import Frames
from ._objects import Mesh, Object, Volume, check_object_options
from ._parts import Environment, Light, Material
from ._viewer import Viewer

_AnyLight = TypeVar("_AnyLight", bound=Light)
_AnyObject = TypeVar("_AnyObject", bound=Object)

_SESSION_OPTIONS = ("device", "bvh", "threads")
_LIGHTING_OPTIONS = ("env", "env_rotate", "env_intensity", "light", "look")
# Frames.rgba and Frames.objects need these, whether or not the passes name them.
_KEPT = {"keep": "alpha,object-id"}


def _take(options: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _as_flags(options: dict[str, Any]) -> _core.Options:
    flags = dict(options)
    if (passes := flags.pop("passes", flags.pop("aov", None))) is not None:
        names = list(passes) if isinstance(passes, Iterable) and not isinstance(passes, str) else [passes]
        if not all(isinstance(name, str) for name in names):
            raise TypeError("passes: expected the names of passes")
        flags["aov"] = [name.replace("_", "-") for name in names]
    if isinstance(lights := flags.get("light"), list | tuple) and not all(isinstance(n, Real) for n in lights):
        flags["light"] = ":".join(
            one if isinstance(one, str) else ",".join(map(str, as_floats(one, "light", (-1,)))) for one in lights
        )
    if isinstance(flags.get("env"), Real):
        flags["env"] = [flags["env"]] * 3
    if flags.get("size") is not None and not isinstance(flags["size"], str):
        flags["size"] = "{}x{}".format(*as_size(flags["size"]))
    return as_options(flags, are_flags=True)


def _vertex_colors(given: Any) -> Any:
    if given is None:
        return None
    colors = as_array(given, "colors").to_host().numpy()
    colors = colors / 255 if (is_srgb := colors.dtype == np.uint8) else colors
    if colors.shape[1:] == (4,):
        if (colors[:, 3] != 1).any():
            warn_of(["colors: their alpha is ignored"])
        colors = colors[:, :3]
    return np.where(colors <= 0.04045, colors / 12.92, ((colors + 0.055) / 1.055) ** 2.4) if is_srgb else colors


def render(*inputs: PathLike, **options: Any) -> Frames:
    """Renders files as `sundog render` does, framed and lit if they need it. The result has one image."""
    with library_call():
        of_session = _as_flags(_take(options, _SESSION_OPTIONS))
        world = _core.World.load([as_path(path, "inputs") for path in inputs], _as_flags(options))
        frames = _core.Session(world, of_session).render([], as_options(_KEPT))
    warn_of(world.take_warnings())
    return Frames(frames)


class Scene:
    """It is edited between renders, which upload only what has changed. Threads may share one, and take turns.

    `device` is "auto", "cpu", "cuda" or "cuda:N". The other options are `threads`, `bvh`, and defaults for render().
    Until it has a light or an environment, it gets one that suits it.
    """

    __slots__ = (
        "__weakref__",
        "_defaults",
        "_environment",
        "_is_committed",
        "_lighting",
        "_lights",
        "_lock",
        "_material_uses",
        "_mesh_uses",
        "_objects",
        "_session",
        "_viewers",
        "_warnings",
        "_world",
    )

    def __init__(self, device: Any = "auto", **options: Any) -> None:
        self._lock = threading.RLock()
        self._objects: dict[Object, None] = {}
        self._lights: dict[Light, None] = {}
        self._material_uses: Counter[Material] = Counter()
        self._mesh_uses: Counter[int] = Counter()
        self._warnings: dict[str, None] = {}
        self._environment: Environment | None = None
        self._lighting: dict[str, Any] = {}
        self._viewers: weakref.WeakSet[Viewer] = weakref.WeakSet()
        self._is_committed = False
        with library_call():
            self._world = _core.World()
            self._world.set_environment(as_options({}))  # spares the first commit a sky
            self._session = _core.Session(
                self._world, _as_flags(_take(options, _SESSION_OPTIONS) | {"device": str(device)})
            )
            self._world.remove_environment()
        self._defaults = options

    @property
    def device(self) -> str:
        """Such as "cuda:0" or "cpu"."""
        return self._session.device_name.split()[0]

    @property
    def objects(self) -> list[Object]:
        return list(self._objects)

    @property
    def lights(self) -> list[Light]:
        return list(self._lights)

    @property
    def warnings(self) -> list[str]:
        """All that has been substituted so far. Each is also raised once, as a RenderWarning."""
        return list(self._warnings)

    @property
    def environment(self) -> Environment | None:
        """Assign an Environment, or anything that one can be made from."""
        return self._environment

    @environment.setter
    def environment(self, source: Any) -> None:
        environment = source if isinstance(source, Environment | None) else Environment(source)
        with self._editing() as world:
            if environment is None:
                world.remove_environment()
            else:
                environment._add(world, environment._values)
            if self._environment is not None:
                del self._environment._keys[self]
            if environment is not None:
                environment._keys[self] = 0
            self._environment = environment

    @overload
    def add(self, source: _AnyLight) -> _AnyLight: ...
    @overload
    def add(self, source: Mesh, *, pose: Any = None, material: Material | None = None, **options: Any) -> Mesh: ...
    @overload
    def add(
        self, source: PathLike, *, pose: Any = None, material: Material | None = None, **options: Any
    ) -> Object: ...
    def add(
        self, source: Light | Mesh | PathLike, *, pose: Any = None, material: Material | None = None, **options: Any
    ) -> Light | Object:
        """Adds a light, another instance of a mesh, or any file that the command line reads.

        A file takes the options for reading it, such as name, label, normalize, ids, visible, casts_shadow and up_axis.
        Its camera, environment and settings become the scene's.
        """
        with self._editing() as world:
            if isinstance(source, Light):
                if pose is not None or material is not None or options:
                    raise TypeError("source: a light takes its options when it is made")
                if source in self._lights:
                    raise ValueError("source: this light is in the scene already")
                source._keys[self] = source._add(world, source._values)
                self._lights[source] = None
                return source
            if isinstance(source, Mesh):
                self._require_own(source, "source")
                mesh = Mesh(self, world.add_instance(source._mesh, as_pose(pose)), source._mesh)
                return self._finish(mesh, material or source.material, options)
            check_object_options(options)
            key = world.add_input(as_path(source, "source"), as_pose(pose), _as_flags(options))
            return self._finish(Object(self, key, options), material, {})

    def add_mesh(
        self,
        vertices: Any,
        faces: Any,
        *,
        normals: Any = None,
        uv: Any = None,
        colors: Any = None,
        smooth: bool = False,
        material: Material | None = None,
        pose: Any = None,
        **options: Any,
    ) -> Mesh:
        """`vertices` is [V, 3], and `faces` [F, 3], counter-clockwise from outside. Object.update() has the options.

        `normals` [V, 3], `uv` [V, 2] from a texture's bottom left, and `colors` [V, 3 or 4] go with the vertices.
        Colours are linear floats or sRGB uint8. Without normals the faces are flat, unless it is `smooth`.
        """
        with self._editing() as world:
            placed = as_pose(pose)
            extras = (
                as_optional_array(normals, "normals"),
                as_optional_array(uv, "uv"),
                as_optional_array(_vertex_colors(colors), "colors"),
            )
            mesh = world.add_mesh(as_array(vertices, "vertices"), as_array(faces, "faces"), *extras, bool(smooth))
            try:
                key = world.add_instance(mesh, placed)
            except ValueError:
                world.remove_mesh(mesh)
                raise
            fallback = Material(0.8 if colors is None else 1.0) if material is None else material
            return self._finish(Mesh(self, key, mesh), fallback, options)

    def add_volume(
        self, density: Any, *, spacing: Any = 1.0, emission: Any = None, pose: Any = None, **options: Any
    ) -> Volume:
        """`density` is [z, y, x], and its corner is at the origin. `spacing` is a voxel's size, or its x, y and z.

        The options are the command line's for volumes, such as density_scale, albedo and colormap, and name and label.
        """
        with self._editing() as world:
            key = world.add_volume(
                as_array(density, "density"), as_options({"spacing": spacing, "emission": emission}), as_pose(pose)
            )
            return self._finish(Volume(self, key, {"density_scale": 1.0}), None, options)

    def remove(self, part: Object | Light) -> None:
        with self._editing() as world:
            self._require_own(part, "part")
            if isinstance(part, Light):
                world.remove_light(part._keys.pop(self))
                del self._lights[part]
            else:
                part._leave(world)
                del self._objects[part]

    def set_poses(self, objects: Sequence[Object], poses: Any) -> None:
        """From one array [N, 4, 4], which may be on a GPU. If one pose is refused, none changes."""
        with self._editing() as world:
            objects, rows = list(objects), as_poses(poses, "poses").reshape(-1, 16).tolist()
            if len(rows) != len(objects):
                raise ValueError(f"poses: there are {len(rows)} for {len(objects)} objects")
            for one in objects:
                if not isinstance(one, Object) or one not in self._objects:
                    raise ValueError(f"objects: {one!r} is not an object of this scene")
            before = [world.pose(one._key) for one in objects]
            try:
                for one, row in zip(objects, rows, strict=True):
                    world.set_pose(one._key, row)
            except ValueError as error:
                for one, row in zip(objects, before, strict=True):
                    world.set_pose(one._key, row)
                raise ValueError(str(error).replace("pose", "poses", 1)) from None

    def render(self, cameras: Cameras | None = None, *, passes: Iterable[str] | None = None, **options: Any) -> Frames:
        """One image for each camera. Without any, the scene's own camera serves, or it is framed.

        The options are the command line's, such as spp, seed, denoise, transparent, background, ground and look. The
        passes are any of depth, distance, position, normal, camera_normal, albedo, alpha, object_id, material_id,
        motion, cryptomatte, and light for all the passes that add up to the picture.
        """
        with self._reading():
            views, settings = self._prepare(cameras, options if passes is None else options | {"passes": passes})
            if not self._is_committed:
                self._session.commit()
                self._is_committed = True
            return Frames(self._session.render(views, _as_flags(settings | _KEPT)))

    def save(self, path: PathLike, camera: Cameras | None = None, **options: Any) -> None:
        """Writes a scene file, with one camera and options as for render(). Arrays go into a folder beside it."""
        with self._reading() as world:
            views, settings = self._prepare(camera, options)
            if len(views) > 1:
                raise ValueError(f"camera: a scene file has one, not {len(views)}")
            world.save(as_path(path, "path"), _as_flags(settings), views)

    def view(
        self,
        camera: Cameras | None = None,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        height: int = 640,
        **options: Any,
    ) -> Viewer:
        """Starts the viewer for a browser. As the value of a notebook's cell, it shows there, `height` pixels high.

        It follows later changes to the scene. What is changed in the viewer stays there, and can be saved from there.
        The camera and the options are those of save().
        """
        flags = [f"--device={self.device}", f"--host={host}", *([] if port is None else [f"--port={port}"])]
        with self._lock:
            viewer = Viewer(lambda file: self.save(file, camera, **options), flags, int(height))
            self._viewers.add(viewer)
        return viewer

    def __repr__(self) -> str:
        return f"<sundog.Scene: {len(self._objects)} objects and {len(self._lights)} lights on {self.device}>"

    @contextmanager
    def _reading(self) -> Iterator[_core.World]:
        with library_call(), self._lock:
            yield self._world
            fresh = [message for message in self._world.take_warnings() if message not in self._warnings]
            self._warnings |= dict.fromkeys(fresh)
        warn_of(fresh)

    @contextmanager
    def _editing(self) -> Iterator[_core.World]:
        with self._reading() as world:
            self._is_committed = False
            for viewer in self._viewers:
                viewer._has_changed.set()  # it reads the scene once this lock is free
            yield world

    def _prepare(self, cameras: Cameras | None, options: dict[str, Any]) -> tuple[list[_core.View], dict[str, Any]]:
        """Lights the scene as the options say, and returns the rest of them."""
        if not isinstance(cameras, Cameras | None):
            raise TypeError(f"cameras: expected sundog.Cameras, not {type(cameras).__name__}")
        if cameras is not None and len(cameras) == 0:
            raise ValueError("cameras: there are none")
        settings = self._defaults | ({} if cameras is None else {"size": "{}x{}".format(*cameras.size)}) | options
        lighting = _take(settings, _LIGHTING_OPTIONS)
        if (wanted := {name: repr(value) for name, value in lighting.items()}) != self._lighting:
            self._world.set_lighting(_as_flags(lighting))
            self._lighting, self._is_committed = wanted, False
        return [] if cameras is None else cameras._views, settings

    def _finish(self, placed: _AnyObject, material: Material | None, options: dict[str, Any]) -> _AnyObject:
        try:
            if material is not None:
                placed.material = material
            if options:
                placed.update(**options)
        except BaseException:
            placed._leave(self._world)
            raise
        self._objects[placed] = None
        return placed

    def _require_own(self, part: Object | Light, name: str) -> None:
        if not isinstance(part, Object | Light):
            raise TypeError(f"{name}: expected an object or a light, not {type(part).__name__}")
        if part not in self._objects and part not in self._lights:
            raise ValueError(f"{name}: it is not in this scene")

    def _hold(self, material: Material | None) -> int:
        """The world has a material for as long as an object uses it."""
        if material is None:
            return 0
        if material not in self._material_uses:
            material._keys[self] = material._add(self._world, material._values)
        self._material_uses[material] += 1
        return material._keys[self]

    def _let_go(self, material: Material | None) -> None:
        if material is None:
            return
        self._material_uses[material] -= 1
        if self._material_uses[material] == 0:
            del self._material_uses[material]
            self._world.remove_material(material._keys.pop(self))
