"""Meshes and points, with their primvars, their subdivision and their skinning."""

import statistics
from array import array
from typing import Any

from pxr import Sdf, Usd, UsdGeom, UsdShade, UsdSkel, Vt

from usd_link import Json, Link
from usd_shading import Material, Shading, shared_path
from usd_shapes import describe_basic_shape, is_basic_shape


def constant_primvar(prim: Any, name: str, time: Any) -> Any:
    """Its own or an ancestor's, or None."""
    primvar: Any = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name) if name else None
    value = primvar.ComputeFlattened(time) if primvar and primvar.HasAuthoredValue() else None
    if value is None or not primvar.GetTypeName().isArray:
        return value
    return value[0] if len(value) == 1 or (len(value) and primvar.GetInterpolation() == "constant") else None


def creases_of(mesh: Any, time: Any) -> list[tuple[int, int, float]]:
    """Two points and a sharpness. A corner has the same point twice."""
    points, lengths, sharpness, corners, corner_sharpness = (
        mesh.GetPrim().GetAttribute(name).Get(time) or []
        for name in ("creaseIndices", "creaseLengths", "creaseSharpnesses", "cornerIndices", "cornerSharpnesses")
    )
    creases, first, edge = [(i, i, s) for i, s in zip(corners, corner_sharpness, strict=False)], 0, 0
    for number, length in enumerate(lengths):
        for i in range(first, min(first + length, len(points)) - 1):
            place = number if len(sharpness) == len(lengths) else edge
            creases += [(points[i], points[i + 1], weight) for weight in sharpness[place : place + 1]]
            edge += 1
        first += max(length, 0)
    return [(a, b, min(weight, 10)) for a, b, weight in creases]


class Meshes:
    def __init__(self, link: Link) -> None:
        self.link, self.shading = link, Shading(link)
        self.still: set[str] = set()
        self.skeletons = UsdSkel.Cache()
        self.skins: dict[Any, tuple[Any, Any]] = {}

    def bind_skeletons(self, root: Any) -> None:
        self.skeletons.Populate(root, Usd.TraverseInstanceProxies())
        for binding in self.skeletons.ComputeSkelBindings(root, Usd.TraverseInstanceProxies()):
            skeleton = self.skeletons.GetSkelQuery(binding.GetSkeleton())
            self.skins |= {skin.GetPrim().GetPath(): (skeleton, skin) for skin in binding.GetSkinningTargets()}

    def describe_shape(self, prim: Any, time: Any, matrix: Any) -> tuple[Json, Any]:
        """Also gives the matrix to place it with."""
        subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets() if prim.IsA(UsdGeom.Mesh) else []
        materials = [self.shading.bound_to(part) for part in [prim, *(subset.GetPrim() for subset in subsets)]]
        uv_sets = max((material.uv_sets for material in materials), key=len)[:2]
        wanted = Material("", uv_sets, next((own.color_primvar for own in materials if own.color_primvar), ""))
        skin = self.skins.get(prim.GetPath())
        key = f"{prim.GetPath() if skin else shared_path(prim)} {wanted}"
        meshes = self.link.json.setdefault("meshes", {})
        if key not in self.still and key not in meshes:
            meshes[key] = self.describe_mesh(prim, time, wanted, subsets) | {"name": str(prim.GetPath())}
            shaping = (own for own in prim.GetAuthoredAttributes() if not own.GetName().startswith("xformOp"))
            if not skin and not any(attribute.ValueMightBeTimeVarying() for attribute in shaping):
                self.still.add(key)
        shape = {"mesh": key, "materials": [material.key for material in materials], "moves": key not in self.still}
        color = constant_primvar(prim, wanted.color_primvar, time)
        shape["color"] = list(color)[:3] if hasattr(color, "__len__") and len(color) >= 3 else None
        shape["opacity"] = constant_primvar(prim, "displayOpacity", time)
        if skin and skin[1].HasJointInfluences():  # its points are in the skeleton's space
            places = UsdGeom.XformCache(time)
            to_world = places.GetLocalToWorldTransform
            matrix = to_world(skin[0].GetPrim()) * to_world(prim).GetInverse() * matrix
        return shape, matrix

    def attribute(self, values: Any, interpolation: str, indices: Any = None) -> Json | None:
        if values is None or not hasattr(values, "__len__") or not len(values):
            return None
        view = memoryview(values)
        width = view.shape[1] if view.shape and view.ndim > 1 else 1
        if view.format != "f":
            values = array("f", [number for value in values for number in (value if width > 1 else [value])])
        attach = self.link.attach
        return {"values": attach(values), "width": width, "interpolation": interpolation, "indices": attach(indices)}

    def primvar(self, primvar: Any, time: Any) -> Json | None:
        if not primvar or not primvar.HasAuthoredValue() or not primvar.GetTypeName().isArray:
            return None
        return self.attribute(primvar.Get(time), primvar.GetInterpolation(), primvar.GetIndices(time))

    def describe_mesh(self, prim: Any, time: Any, wanted: Material, subsets: list[Any]) -> Json:
        if is_basic_shape(prim):
            return describe_basic_shape(prim, time, self.link)
        primvars = UsdGeom.PrimvarsAPI(prim)
        mesh: Json = {"points": self.link.attach(self.points_of(prim, time))}
        for key, name in [("colors", wanted.color_primvar), ("alphas", "displayOpacity")]:
            if name and constant_primvar(prim, name, time) is None:
                mesh[key] = self.primvar(primvars.GetPrimvar(name), time)
        if prim.IsA(UsdGeom.Points):
            widths = primvars.GetPrimvar("widths") or prim.GetAttribute("widths")
            widths = widths.Get(time) or [1]
            if min(widths) < max(widths):
                self.link.warn("points of several widths all get the median one")
            return mesh | {"point_radius": statistics.median(widths) / 2}
        # Files often name their only coordinates otherwise than their materials do.
        any_uvs = [own for own in primvars.GetPrimvars() if own.GetTypeName() == Sdf.ValueTypeNames.TexCoord2fArray]
        for key, name in zip(("uvs", "second_uvs"), wanted.uv_sets or ["st"], strict=False):
            mesh[key] = self.primvar(primvars.GetPrimvar(name) or next(iter(any_uvs), None), time)
        return mesh | self.describe_faces(UsdGeom.Mesh(prim), time, subsets)

    def describe_faces(self, source: Any, time: Any, subsets: list[Any]) -> Json:
        attach, prim = self.link.attach, source.GetPrim()
        normals = self.primvar(UsdGeom.PrimvarsAPI(prim).GetPrimvar("normals"), time)
        normals = normals or self.attribute(source.GetNormalsAttr().Get(time), source.GetNormalsInterpolation())
        scheme = source.GetSubdivisionSchemeAttr()
        is_skinned = prim.GetPath() in self.skins
        return {
            "sizes": attach(source.GetFaceVertexCountsAttr().Get(time)),
            "corners": attach(source.GetFaceVertexIndicesAttr().Get(time)),
            "holes": attach(source.GetHoleIndicesAttr().Get(time)),
            "subsets": [attach(subset.GetIndicesAttr().Get(time)) for subset in subsets],
            "left_handed": source.GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded,
            "normals": None if is_skinned else normals,
            "smooth_degrees": 50 if is_skinned and normals else 0,
            # Whoever writes normals and no scheme means polygons.
            "scheme": "none" if normals and not scheme.HasAuthoredValue() else scheme.Get(),
            "boundary": source.GetInterpolateBoundaryAttr().Get(),
            "attribute_boundary": source.GetFaceVaryingLinearInterpolationAttr().Get(),
            "creases": creases_of(source, time),
        }

    def points_of(self, prim: Any, time: Any) -> Any:
        stated = prim.GetAttribute("points").Get(time)
        if isinstance(stated, Vt.Vec3dArray | Vt.Vec3hArray):
            stated = Vt.Vec3fArray([tuple(point) for point in stated])
        points = stated if isinstance(stated, Vt.Vec3fArray) else Vt.Vec3fArray()
        skeleton, skin = self.skins.get(prim.GetPath(), (None, None))
        if not skeleton:
            return points
        if skin.HasBlendShapes() and skeleton.GetAnimQuery():
            weights = skeleton.GetAnimQuery().ComputeBlendShapeWeights(time)
            weights = skin.GetBlendShapeMapper().Remap(weights) if skin.GetBlendShapeMapper() else weights
            shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
            offsets = shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets()
            shapes.ComputeDeformedPoints(*shapes.ComputeSubShapeWeights(weights), *offsets, points)
        joints = skeleton.ComputeSkinningTransforms(time) if skin.HasJointInfluences() else None
        if skin.HasJointInfluences() and not (joints and skin.ComputeSkinnedPoints(joints, points, time)):
            self.link.warn("a mesh whose weights do not fit its skeleton stays at rest")
        return points
