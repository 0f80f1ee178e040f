"""UsdPreviewSurface and the nodes that feed it."""

import math
import re
import zipfile
from dataclasses import dataclass, field
from typing import Any

from pxr import Ar, Sdf, Usd, UsdShade

from usd_link import Json, Link

DEFAULTS: Json = {"diffuseColor": 0.18, "emissiveColor": 0, "metallic": 0, "roughness": 0.5, "clearcoat": 0}
DEFAULTS |= {"clearcoatRoughness": 0.01, "opacity": 1, "opacityThreshold": 0, "ior": 1.5, "normal": 0}
COLORS = ("diffuseColor", "emissiveColor", "specularColor")
START = Usd.TimeCode.EarliestTime()


@dataclass
class Material:
    key: str = ""
    uv_sets: list[str] = field(default_factory=list)
    color_primvar: str = "displayColor"


def shared_path(prim: Any) -> str:
    """The same for all instances of it."""
    return str((prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath())


def asset_path(attribute: Any, time: Any) -> str:
    """Resolved, or else relative to the layer that names it."""
    asset = attribute.Get(time) if attribute else None
    if not isinstance(asset, Sdf.AssetPath) or not asset.path:
        return ""
    layers = [spec.layer for spec in attribute.GetPropertyStack(time)]
    if asset.resolvedPath or not layers or re.match(r"\w+:|/|\\", asset.path):
        return str(asset.resolvedPath or asset.path)
    return str(layers[0].ComputeAbsolutePath("./" + asset.path))


def kind_of(shader: Any) -> str:
    """MaterialX has the same nodes, with names such as ND_UsdUVTexture_23."""
    return str(shader.GetShaderId() or "").removeprefix("ND_").split("_")[0]


def source_of(shader: Any, name: str) -> Any:
    """An input with a value, another node's output, or None."""
    given = shader.GetInput(name)
    return next(iter(given.GetValueProducingAttributes()), None) if given else None


def value_of(shader: Any, name: str, absent: Any) -> Any:
    source = source_of(shader, name)
    value = source.Get(START) if source and not UsdShade.Output.IsOutput(source) else None
    return absent if value is None else value


def node_of(shader: Any, name: str) -> Any:
    source = source_of(shader, name)
    return UsdShade.Shader(source.GetPrim()) if source and UsdShade.Output.IsOutput(source) else None


def binding_of(prim: Any) -> Any:
    """Its material, and the relationship that binds it."""
    binding = UsdShade.MaterialBindingAPI(prim)
    preview = binding.ComputeBoundMaterial(UsdShade.Tokens.preview)
    return preview if preview[0] else binding.ComputeBoundMaterial("full")


def plain(value: Any) -> Any:
    return list(value)[:3] if hasattr(value, "__len__") else value


class Shading:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.materials: dict[str, Material] = {}
        self.images: set[str] = set()

    def bound_to(self, prim: Any) -> Material:
        return self.material_of(binding_of(prim)[0])

    def material_of(self, bound: Any) -> Material:
        if not bound:
            return Material()
        key = shared_path(bound.GetPrim())
        if key not in self.materials:
            self.materials[key] = self.describe(bound, key)
        return self.materials[key]

    def handed_down(self, prim: Any) -> tuple[str, str]:
        """Its material, and whether that overrides those of its descendants."""
        bound, relation = binding_of(prim)
        strength = UsdShade.MaterialBindingAPI.GetMaterialBindingStrength(relation) if relation else ""
        return self.material_of(bound).key, strength

    def describe(self, bound: Any, key: str) -> Material:
        shader = bound.ComputeSurfaceSource()[0] or bound.ComputeSurfaceSource("mtlx")[0]
        if not shader or kind_of(shader) != "UsdPreviewSurface":
            self.link.warn("materials without a UsdPreviewSurface show their display colours; export preview surfaces")
            return Material()
        material = Material(key, color_primvar="")
        defaults = DEFAULTS | ({"specularColor": 0} if value_of(shader, "useSpecularWorkflow", 0) else {})
        inputs = {name: self.describe_input(shader, name, absent, material) for name, absent in defaults.items()}
        if "specularColor" in inputs:
            del inputs["metallic"]
        if node_of(shader, "displacement") or value_of(shader, "displacement", 0):
            self.link.warn("ignored displacement")
        self.link.json.setdefault("materials", {})[key] = {
            "name": bound.GetPrim().GetName(),
            "inputs": inputs,
            "takes_colors": bool(material.color_primvar),
        }
        return material

    def describe_input(self, shader: Any, name: str, absent: Any, material: Material) -> Json:
        node = node_of(shader, name)
        if node and kind_of(node) == "UsdUVTexture":
            return self.describe_texture(node, source_of(shader, name).GetBaseName(), name, material)
        if node and kind_of(node) == "UsdPrimvarReader" and name == "diffuseColor":
            material.color_primvar = str(value_of(node, "varname", ""))
            return {"value": 1}
        if node:
            self.link.warn(f"ignored a {node.GetShaderId() or 'shader'} node that feeds {name}")
        return {"value": plain(value_of(node, "fallback", absent) if node else value_of(shader, name, absent))}

    def describe_texture(self, node: Any, output: str, name: str, material: Material) -> Json:
        def picked(key: str, absent: tuple[float, ...]) -> list[float]:
            values = list(value_of(node, key, absent))
            return values[:3] if output not in ("r", "g", "b", "a") else [values["rgba".index(output)]] * 3

        space = value_of(node, "sourceColorSpace", "auto")
        path = asset_path(source_of(node, "file"), START)
        texture = {
            "value": picked("fallback", (0.5, 0.5, 0.5, 1) if name == "diffuseColor" else (0, 0, 0, 1)),
            "tiles": self.tiles_of(path),
            "srgb": space == "sRGB" or (space == "auto" and name in COLORS),
            "channel": output,
            "wrap_u": str(value_of(node, "wrapS", "repeat")),
            "wrap_v": str(value_of(node, "wrapT", "repeat")),
        }
        if name != "normal":  # whose own only turn bytes into directions
            texture |= {"scale": picked("scale", (1, 1, 1, 1)), "bias": picked("bias", (0, 0, 0, 0))}
        reader = node_of(node, "st")
        if reader and kind_of(reader) == "UsdTransform2d":
            (x, y), angle = value_of(reader, "scale", (1, 1)), math.radians(value_of(reader, "rotation", 0))
            cosine, sine = math.cos(angle), math.sin(angle)
            texture["uv"] = [x * cosine, x * sine, -y * sine, y * cosine, *value_of(reader, "translation", (0, 0))]
            reader = node_of(reader, "in")
        uv_set = str(value_of(reader, "varname", "st")) if reader else "st"
        if uv_set not in material.uv_sets:
            material.uv_sets.append(uv_set)
        if material.uv_sets.index(uv_set) > 1:
            self.link.warn("a material uses more than two sets of texture coordinates; the first stands in")
        return texture | {"set": material.uv_sets.index(uv_set)}

    def tiles_of(self, path: str) -> list[Json]:
        if "<UDIM>" not in path:
            return [{"image": self.image(path)}] if path else []
        names = {number: path.replace("<UDIM>", str(number)) for number in range(1001, 1101)}
        found = [number for number, name in names.items() if Ar.GetResolver().Resolve(name)] or [1001]
        return [{"image": self.image(names[number]), "udim": number} for number in found]

    def image(self, path: str) -> str:
        """One in a .usdz is sent along. Any other is for sundog to find."""
        if path not in self.images:
            self.images.add(path)
            image: Json = {"name": path}
            self.link.json.setdefault("images", {})[path] = image
            package, member = Ar.SplitPackageRelativePathOuter(path)
            if member and Ar.GetResolver().Resolve(path) and not self.link.objection(package):
                image |= {"name": member, "bytes": self.link.attach(unpacked(package, member))}
        return path


def unpacked(package: Any, member: str) -> bytes:
    """A package may hold packages."""
    name, inner = Ar.SplitPackageRelativePathOuter(member)
    with zipfile.ZipFile(package) as archive, archive.open(name) as file:
        return unpacked(file, inner) if inner else file.read()
