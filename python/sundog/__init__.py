"""A CUDA path tracer for meshes and sparse volumes. Arrays go in and out through DLPack.

    sundog.render("helmet.glb", spp=64).save("helmet.png")

Keyword arguments are the command line's options and the scene file's keys, with underscores.
"""

from . import _core
from ._arrays import Array
from ._calls import RenderWarning
from ._cameras import Cameras
from ._core import Error
from ._extras import offer_extras
from ._frames import Frame, Frames, ObjectInfo
from ._objects import Mesh, Object, Volume
from ._parts import AreaLight, DistantLight, Environment, Light, Material, PointLight, SpotLight
from ._scene import Scene, render
from ._viewer import Viewer

offer_extras()

__version__: str = _core.version()
__all__ = [
    "AreaLight",
    "Array",
    "Cameras",
    "DistantLight",
    "Environment",
    "Error",
    "Frame",
    "Frames",
    "Light",
    "Material",
    "Mesh",
    "Object",
    "ObjectInfo",
    "PointLight",
    "RenderWarning",
    "Scene",
    "SpotLight",
    "Viewer",
    "Volume",
    "render",
]
