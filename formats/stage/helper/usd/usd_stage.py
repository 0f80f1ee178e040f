"""Opens a stage, and describes it at each moment that sundog asks for. See formats/stage/model.h."""

import re
import sys
from array import array
from dataclasses import dataclass, field
from typing import Any

from pxr import Ar, Gf, Pcp, Sdf, Tf, Usd, UsdGeom, UsdLux, UsdSkel, UsdVol, Vt

from usd_fixtures import describe_camera, describe_light, describe_volume, dome_turn
from usd_link import Json, Link, Refusal
from usd_meshes import Meshes, constant_primvar
from usd_shapes import is_basic_shape

MAX_DEPTH = 256
SHOWN = Usd.TraverseInstanceProxies(Usd.PrimDefaultPredicate)
IN_PROTOTYPE = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimIsLoaded)  # which is often an `over`


def placed(prim: Any, matrix: Any) -> Json:
    return {"name": str(prim.GetPath())[1:], "matrix": [number for row in matrix for number in row]}


@dataclass
class Group:
    """What is drawn once, or for each copy."""

    predicate: Any = SHOWN
    color: Any = None  # of an instancer's copies
    origin: Any = field(default_factory=lambda: Gf.Matrix4d(1))
    json: Json = field(default_factory=dict)
    instances: list[tuple[str, int, Any]] = field(default_factory=list)  # a name, a group and a matrix
    has_moving_instances: bool = False

    def add(self, kind: str, item: Json) -> None:
        self.json.setdefault(kind, []).append(item)


class Walk:
    """Through the stage at one time."""

    def __init__(self, link: Link, meshes: Meshes, time: Any, metres: float) -> None:
        self.link, self.meshes, self.time, self.metres = link, meshes, time, metres
        self.groups: list[Json] = []
        self.numbers: dict[Any, int] = {}
        self.variants: dict[str, None] = {}
        self.depth, self.skeletons, self.has_motion = 0, 0, False

    def finish(self, group: Group) -> int:
        if group.instances:
            names, numbers, matrices = zip(*group.instances, strict=True)
            choices = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
            copies = self.copies(
                list(choices), array("i", map(choices.__getitem__, numbers)), Vt.Matrix4dArray(matrices)
            )
            group.add("copies", copies | {"names": names, "moves": group.has_moving_instances})
        self.groups.append(group.json)
        return len(self.groups) - 1

    def copies(self, groups: list[int], choices: Any, matrices: Any) -> Json:
        return {"groups": groups, "choices": self.link.attach(choices), "matrices": self.link.attach(matrices)}

    def visit(self, prim: Any, outer: Any, group: Group, moves: bool = False) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Refusal(f"its prims are nested more than {MAX_DEPTH} deep, or an instancer copies itself")
        if prim.HasVariantSets():
            sets = prim.GetVariantSets()
            self.variants |= {
                f"{name}={own}": None for name in sets.GetNames() for own in sets.GetVariantSet(name).GetVariantNames()
            }
        if self.is_shown(prim):
            matrix, movable = outer, UsdGeom.Xformable(prim)
            if movable:
                matrix = movable.GetLocalTransformation(self.time) * (
                    group.origin if movable.GetResetXformStack() else outer
                )
                moves |= movable.TransformMightBeTimeVarying()
            self.has_motion |= moves
            self.visit_content(prim, matrix, group, moves)
        self.depth -= 1

    def is_shown(self, prim: Any) -> bool:
        imageable = UsdGeom.Imageable(prim)
        if not imageable:
            return prim.GetTypeName() not in ("Material", "Shader", "NodeGraph")
        inherited = imageable.GetVisibilityAttr(), prim.GetAttribute("primvars:displayColor")
        self.has_motion |= any(attribute and attribute.ValueMightBeTimeVarying() for attribute in inherited)
        is_stand_in = imageable.GetPurposeAttr().Get() in (UsdGeom.Tokens.guide, UsdGeom.Tokens.proxy)
        return not is_stand_in and imageable.GetVisibilityAttr().Get(self.time) != UsdGeom.Tokens.invisible

    def visit_content(self, prim: Any, matrix: Any, group: Group, moves: bool) -> None:
        if prim.IsA(UsdGeom.PointInstancer):
            self.add_instancer(prim, matrix, group, moves)
            return
        if prim.IsA(UsdGeom.Gprim) or prim.IsA(UsdGeom.Camera) or prim.HasAPI(UsdLux.LightAPI):
            self.add_leaf(prim, matrix, group, moves)
        is_skeleton = prim.IsA(UsdSkel.Root)
        if is_skeleton:
            self.meshes.bind_skeletons(UsdSkel.Root(prim))
        self.skeletons += is_skeleton
        if prim.IsInstance() and not self.skeletons:  # under a skeleton, each has its own pose
            group.instances.append((str(prim.GetPath())[1:], self.prototype_of(prim, group), matrix))
            group.has_moving_instances |= moves
        else:
            for child in prim.GetFilteredChildren(group.predicate):
                if child.GetSpecifier() != Sdf.SpecifierClass:
                    self.visit(child, matrix, group, moves)
        self.skeletons -= is_skeleton

    def prototype_of(self, instance: Any, outer: Group) -> int:
        """Instances share a group unless they hand down other materials or colours."""
        inherited = [constant_primvar(instance, name, self.time) for name in ("displayColor", "displayOpacity")]
        key = (instance.GetPrototype().GetPath(), self.meshes.shading.handed_down(instance), outer.color, *inherited)
        if key not in self.numbers:
            group = Group(outer.predicate, outer.color)
            for child in instance.GetFilteredChildren(group.predicate):
                self.visit(child, Gf.Matrix4d(1), group)
            self.numbers[key] = self.finish(group)
        return self.numbers[key]

    def add_leaf(self, prim: Any, matrix: Any, group: Group, moves: bool) -> None:
        if prim.IsA(UsdGeom.Mesh) or prim.IsA(UsdGeom.Points) or is_basic_shape(prim):
            if prim.HasAPI(UsdLux.LightAPI):
                self.link.warn("a mesh light gives only the light of its material's emissiveColor")
            shape, matrix = self.meshes.describe_shape(prim, self.time, matrix)
            self.has_motion |= shape["moves"]
            shape |= {"moves": moves or shape["moves"], "color": shape["color"] or group.color}
            group.add("shapes", shape | placed(prim, matrix))
            return
        self.has_motion |= any(attribute.ValueMightBeTimeVarying() for attribute in prim.GetAuthoredAttributes())
        if prim.IsA(UsdGeom.Camera):
            group.add("cameras", describe_camera(prim, self.time, self.metres, self.link) | placed(prim, matrix))
        elif prim.IsA(UsdVol.Volume):
            if found := describe_volume(prim, self.time, self.link):
                volume, grid = found
                self.has_motion |= grid.GetAttribute("filePath").ValueMightBeTimeVarying()
                if grid.GetPath().HasPrefix(prim.GetPath()):  # a field elsewhere goes where each volume puts it
                    matrix = UsdGeom.XformCache(self.time).ComputeRelativeTransform(grid, prim)[0] * matrix
                group.add("volumes", volume | placed(prim, matrix))
        elif prim.IsA(UsdGeom.Gprim):
            self.link.warn(f"left out its {prim.GetTypeName()} prims; convert them to meshes")
        elif light := describe_light(prim, self.time, self.link):
            group.add("lights", light | placed(prim, dome_turn(prim) * matrix))

    def add_instancer(self, prim: Any, matrix: Any, group: Group, moves: bool) -> None:
        instancer = UsdGeom.PointInstancer(prim)
        moves |= any(attribute.ValueMightBeTimeVarying() for attribute in prim.GetAuthoredAttributes())
        self.has_motion |= moves
        choices = instancer.GetProtoIndicesAttr().Get(self.time) or []
        prototypes = [
            prim.GetStage().GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetForwardedTargets()
        ]
        matrices = instancer.ComputeInstanceTransformsAtTime(
            self.time, self.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        if len(matrices) != len(choices) or not all(prototypes):
            self.link.warn("left out an instancer whose arrays or prototypes do not fit each other")
            return
        looks: list[tuple[int, Any]] = [(number, group.color) for number in range(len(prototypes))]
        colors = UsdGeom.PrimvarsAPI(prim).GetPrimvar("displayColor")
        if (
            colors
            and colors.GetInterpolation() != "constant"
            and len(colors.ComputeFlattened(self.time) or []) == len(choices)
        ):
            # Each colour needs a material, so they are rounded.
            rounded = (
                tuple(round(max(share, 0) ** 0.5 * 15) ** 2 / 225 for share in color)
                for color in colors.ComputeFlattened(self.time)
            )
            places: dict[tuple[int, Any], int] = {}
            choices = array("i", [places.setdefault(look, len(places)) for look in zip(choices, rounded, strict=True)])
            looks = list(places)
        if mask := instancer.ComputeMaskAtTime(self.time):
            choices = array("i", [choice if is_shown else -1 for choice, is_shown in zip(choices, mask, strict=False)])
        numbers = []
        for number, color in looks:
            key = (prototypes[number].GetPath(), color)
            if key not in self.numbers:
                own = Group(IN_PROTOTYPE, color)
                self.visit(prototypes[number], Gf.Matrix4d(1), own)
                self.numbers[key] = self.finish(own)
            numbers.append(self.numbers[key])
        points = self.finish(Group(json={"copies": [self.copies(numbers, choices, matrices)]}))
        group.instances.append((str(prim.GetPath())[1:], points, matrix))
        group.has_moving_instances |= moves


def open_stage(link: Link) -> Any:
    try:
        return Usd.Stage.Open(link.path)
    except Tf.ErrorException as error:
        cause = re.sub(r"Error in '.*?' at line \d+ in file \S+ : ", "", str(error).strip().split("\n")[0])
        raise Refusal(f"not a USD file, or a damaged one: {cause[:300]}") from None


def choose_variants(stage: Any, wanted: str) -> None:
    """In every prim that has the set. One choice may bring the next one's set."""
    stage.SetEditTarget(stage.GetSessionLayer())
    for choice in filter(None, map(str.strip, wanted.split(","))):
        sets = [prim.GetVariantSet(name) for prim in stage.Traverse(SHOWN) for name in prim.GetVariantSets().GetNames()]
        names = list(dict.fromkeys(f"{own.GetName()}={name}" for own in sets for name in own.GetVariantNames()))
        choice = names[int(choice)] if choice.isdecimal() and int(choice) < len(names) else choice
        group, _, name = choice.rpartition("=")
        matches = [own for own in sets if group in ("", own.GetName()) and name in own.GetVariantNames()]
        if names and not matches:
            raise Refusal(f'there is no variant "{choice}"; the choices are {", ".join(names[:32])}')
        # What lies in an instance cannot be changed while it is one.
        chosen = [(own.GetPrim().GetPath(), own.GetName()) for own in matches if own.GetVariantSelection() != name]
        outer = {above for path, _ in chosen for above in path.GetPrefixes()[:-1]}
        instances = [path for path in outer if stage.GetPrimAtPath(path).IsInstance()]
        with Sdf.ChangeBlock():
            for path in instances:
                Sdf.CreatePrimInLayer(stage.GetSessionLayer(), path).instanceable = False
            for path, owner in chosen:
                Sdf.CreatePrimInLayer(stage.GetSessionLayer(), path).variantSelections[owner] = name


def vouch_for_layers(stage: Any, link: Link) -> None:
    """Before anything that they hold is told."""
    for path in {Ar.SplitPackageRelativePathOuter(layer.realPath)[0] for layer in stage.GetUsedLayers()} - {""}:
        if objection := link.objection(path):
            raise Refusal(objection)


def warn_of_composition(stage: Any, link: Link) -> None:
    """Of each message only the start, since the rest may quote a file that is none of the model's business."""
    for error in stage.GetCompositionErrors():
        words = " ".join(str(error).split())
        named = re.match(r"[^@]*@[^@]*@", words)
        is_unread = isinstance(error, Pcp.ErrorInvalidAssetPath | Pcp.ErrorInvalidSublayerPath)
        link.warn("left out a part: " + (named[0] if named and is_unread else words[:300]))


def serve(link: Link) -> None:
    sys.setrecursionlimit(8 * MAX_DEPTH)
    variants, keeps_axes, moment = link.receive_text(), link.receive("?")[0], link.receive("qd")
    stage = open_stage(link)
    vouch_for_layers(stage, link)
    choose_variants(stage, variants)
    vouch_for_layers(stage, link)
    warn_of_composition(stage, link)
    metres, rate = UsdGeom.GetStageMetersPerUnit(stage), stage.GetTimeCodesPerSecond()
    if not (0 < metres < 1e20 and 0 < rate < 1e20):
        link.warn("ignored metersPerUnit and timeCodesPerSecond, which must be above 0")
        metres, rate = metres if 0 < metres < 1e20 else 0.01, rate if 0 < rate < 1e20 else 24
    turn = Gf.Rotation((1, 0, 0), -90 if UsdGeom.GetStageUpAxis(stage) == "Z" and not keeps_axes else 0)
    axes = Gf.Matrix4d(
        *(round(number) for row in Gf.Matrix4d().SetRotate(turn) for number in row)
    ) * Gf.Matrix4d().SetScale(metres)
    start, end = sorted((stage.GetStartTimeCode(), stage.GetEndTimeCode()))
    meshes = Meshes(link)
    offers: Json = {}
    while True:
        walk, root = (
            Walk(link, meshes, Usd.TimeCode(start if moment[0] < 0 else moment[1] * rate), metres),
            Group(origin=axes),
        )
        for prim in stage.GetPseudoRoot().GetFilteredChildren(SHOWN):
            walk.visit(prim, axes, root)
        walk.finish(root)
        vouch_for_layers(stage, link)  # clips are opened as they are needed
        offers = offers or {
            "variants": list(walk.variants),
            "animations": [{"start": start / rate, "end": end / rate}] if walk.has_motion else [],
            "frame_rate": stage.GetFramesPerSecond(),
            "is_lit_alone": True,
        }
        link.json |= offers | {"groups": walk.groups}
        link.send_description()
        moment = link.receive("qd")
