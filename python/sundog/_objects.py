"""The things in a scene that have a pose."""

import operator
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, as_array, as_optional_array, as_options, as_pose
from ._parts import Material

if TYPE_CHECKING:
    from ._scene import Scene


def _option(name: str, default: Any, meaning: str) -> Any:
    def get(self: "Object") -> Any:
        return self._options.get(name, default)

    def put(self: "Object", value: Any) -> None:
        self.update(**{name: value})

    return property(get, put, doc=meaning)


def check_object_options(options: dict[str, Any]) -> None:
    if not isinstance(options.get("name") or "", str):
        raise TypeError("name: expected a str")
    if not isinstance(options.get("label") or 0, int | str | np.integer):
        raise TypeError("label: expected an int or a str")


class Object:
    """What Scene.add() has placed."""

    __slots__ = ("_key", "_material", "_options", "_owner")

    name: str | None = _option("name", None, "With a name or a label, all that a file holds is one object.")
    label: int | str | None = _option("label", None, "Its class.")
    visible: bool = _option("visible", True, "Whether the camera sees it. Mirrors do either way, and its shadow stays.")
    casts_shadow: bool = _option("casts_shadow", True, "If not, light passes through it.")
    is_holdout: bool = _option("is_holdout", False, "If so, the camera sees a hole in the image in its place.")
    velocity: ArrayLike = _option("velocity", (0, 0, 0), "How far it moves in a frame, for a shutter or motion pass.")
    angular_velocity: ArrayLike = _option("angular_velocity", (0, 0, 0), "Its axis, as long as its degrees in a frame.")
    density_scale: float | None = _option("density_scale", None, "A volume's extinction per unit, at a value of 1.")

    def __init__(self, scene: "Scene", key: int, options: dict[str, Any]) -> None:
        self._owner = weakref.ref(scene)  # a cycle would hold the device's memory until the next collection
        self._key, self._options = key, options
        self._material: Material | None = None

    @property
    def _scene(self) -> "Scene":
        if (scene := self._owner()) is None:
            raise ValueError("object: its scene is gone")
        return scene

    @property
    def pose(self) -> Floats:
        """[4, 4], from the object to the world. It is a copy, so assign a whole matrix."""
        with self._scene._reading() as world:
            pose = np.reshape(world.pose(self._key), (4, 4))
        pose.flags.writeable = False
        return pose

    @pose.setter
    def pose(self, pose: Any) -> None:
        with self._scene._editing() as world:
            world.set_pose(self._key, as_pose(pose))

    @property
    def ids(self) -> list[int]:
        """Its values in the pass object_id."""
        with self._scene._reading() as world:
            return world.object_ids(self._key)

    @property
    def id(self) -> int:
        """The first of those, which is the only one if it has a name or a label."""
        return self.ids[0]

    @property
    def material(self) -> Material | None:
        """It covers all of a file's own materials. With None, they show again."""
        return self._material

    @material.setter
    def material(self, material: Material | None) -> None:
        if not isinstance(material, Material | None):
            raise TypeError(f"material: expected a sundog.Material, not {type(material).__name__}")
        with self._scene._editing() as world:
            key = self._scene._hold(material)
            try:
                world.dress(self._key, key)
                material, self._material = self._material, material
            finally:
                self._scene._let_go(material)

    @property
    def material_count(self) -> int:
        """How many materials its file has brought."""
        with self._scene._reading() as world:
            return world.material_count(self._key)

    def edit_material(self, index: int, **keys: Any) -> None:
        """Changes one of those. Its textures stay, and are multiplied by the new values."""
        if not 0 <= operator.index(index) < self.material_count:
            raise ValueError(f"index: there is no material {index}; the object has {self.material_count}")
        with self._scene._editing() as world:
            world.edit_material(self._key, operator.index(index), as_options(keys))

    def update(self, **options: Any) -> None:
        """Sets any of the properties above, such as name and visible, and the command line's options for volumes."""
        check_object_options(options)
        cleared = {name: "" for name in ("name", "label") if options.get(name, "") is None}
        with self._scene._editing() as world:
            world.set_options(self._key, as_options(options | cleared, are_flags=True))
        self._options |= {name: value for name, value in options.items() if value is not None or name in cleared}

    def __repr__(self) -> str:
        return f"<sundog.{type(self).__name__} {self.name or ''}".rstrip() + ">"

    def _leave(self, world: _core.World) -> None:
        world.remove_instance(self._key)
        self._scene._let_go(self._material)


class Mesh(Object):
    """What Scene.add_mesh() has placed."""

    __slots__ = ("_mesh",)

    def __init__(self, scene: "Scene", key: int, mesh: int) -> None:
        super().__init__(scene, key, {})
        self._mesh = mesh
        scene._mesh_uses[mesh] += 1

    @property
    def vertices(self) -> Floats:
        """[V, 3]. New ones refit its BVH, and move all its instances."""
        with self._scene._reading() as world:
            vertices = world.positions(self._mesh).numpy()
        vertices.flags.writeable = False
        return vertices

    @vertices.setter
    def vertices(self, vertices: Any) -> None:
        self.set_vertices(vertices)

    def set_vertices(self, vertices: Any, normals: Any = None) -> None:
        """If it is smooth and no normals are given, they are computed."""
        with self._scene._editing() as world:
            world.set_positions(self._mesh, as_array(vertices, "vertices"), as_optional_array(normals, "normals"))

    def _leave(self, world: _core.World) -> None:
        super()._leave(world)
        uses = self._scene._mesh_uses
        uses[self._mesh] -= 1
        if uses[self._mesh] == 0:
            del uses[self._mesh]
            world.remove_mesh(self._mesh)


class Volume(Object):
    """What Scene.add_volume() has placed."""

    __slots__ = ()

    def set_density(self, density: Any) -> None:
        """[z, y, x], of any shape."""
        with self._scene._editing() as world:
            world.set_density(self._key, as_array(density, "density"))

    density = property(fset=set_density, doc="Assign an array [z, y, x] to replace the voxels.")
