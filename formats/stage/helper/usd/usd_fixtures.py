"""Lights, cameras and volumes."""

import math
from typing import Any

from pxr import Gf, UsdGeom, UsdLux, UsdVol

from usd_link import Json, Link
from usd_shading import asset_path

LIGHTS = {f"{kind.title()}Light": kind for kind in ("cylinder", "disk", "distant", "dome", "rect", "sphere")}
ROLES = {"density": "density", "temperature": "temperature", "heat": "flame", "flame": "flame", "flames": "flame"}


def describe_light(prim: Any, time: Any, link: Link) -> Json | None:
    def attribute(name: str) -> Any:
        """Files from before 2021 have no prefix."""
        new, old = prim.GetAttribute("inputs:" + name), prim.GetAttribute(name)
        return old if old and not (new and new.HasAuthoredValue()) else new

    def get(name: str, absent: Any = None) -> Any:
        value = attribute(name).Get(time) if attribute(name) else None
        return absent if value is None else value

    kind = LIGHTS.get(prim.GetTypeName().removesuffix("_1"))
    if not kind:
        link.warn(f"left out a {prim.GetTypeName()}")
        return None
    image = asset_path(attribute("texture:file"), time)
    if (image and kind != "dome") or asset_path(attribute("shaping:ies:file"), time):
        link.warn("ignored a lamp's texture or IES profile")
    width, cone = 2 * get("radius", 0.5), attribute("shaping:cone:angle")
    is_spot = prim.HasAPI(UsdLux.ShapingAPI) and cone.HasAuthoredValue() and get("shaping:cone:angle") < 90
    return {
        "type": kind,
        "color": [share * get("intensity", 1) * 2 ** min(get("exposure", 0), 60) for share in get("color", (1, 1, 1))],
        "kelvin": get("colorTemperature") if get("enableColorTemperature") else None,
        "normalize": bool(get("normalize")),
        "size": [get("width", 1), get("height", 1), 1] if kind == "rect" else [get("length", width), width, width],
        "angle": get("angle", 0),
        "is_point": bool(get("treatAsPoint")),
        "cone": get("shaping:cone:angle") if is_spot else None,
        "softness": get("shaping:cone:softness", 0),
        "image": image,
    }


def dome_turn(prim: Any) -> Any:
    """The pole of its picture is +y, unless it says otherwise."""
    pole = prim.GetAttribute("poleAxis").Get() if prim.HasAttribute("poleAxis") else "Y"
    pole = UsdGeom.GetStageUpAxis(prim.GetStage()) if pole == "scene" else pole
    return Gf.Matrix4d().SetRotate(Gf.Rotation((1, 0, 0), 90 if pole == "Z" else 0))


def describe_camera(prim: Any, time: Any, metres: float, link: Link) -> Json:
    """As glTF would."""
    camera = UsdGeom.Camera(prim).GetCamera(time)
    if camera.horizontalApertureOffset or camera.verticalApertureOffset or camera.clippingRange.min * metres > 1:
        link.warn("ignored a camera's aperture offset or near plane")
    if camera.projection == Gf.Camera.Orthographic:
        half = Gf.Camera.APERTURE_UNIT * metres / 2
        return {"orthographic": {"xmag": camera.horizontalAperture * half, "ymag": camera.verticalAperture * half}}
    angle = math.radians(camera.GetFieldOfView(Gf.Camera.FOVVertical))
    return {"perspective": {"yfov": angle, "aspectRatio": camera.aspectRatio}}


def describe_volume(prim: Any, time: Any, link: Link) -> tuple[Json, Any] | None:
    """Also gives the field that places it."""
    fields = {}
    for name, path in UsdVol.Volume(prim).GetFieldPaths().items():
        field = prim.GetStage().GetPrimAtPath(path)
        if field and field.IsA(UsdVol.OpenVDBAsset) and asset_path(field.GetAttribute("filePath"), time):
            fields[name] = field
    if not fields:
        link.warn("left out a volume that names no .vdb file")
        return None
    main = fields.get("density") or next(iter(fields.values()))
    volume = {"file": asset_path(main.GetAttribute("filePath"), time), "temperature": "none", "flame": "none"}
    for name, field in fields.items():
        role = ROLES.get(name, "density" if field == main else None)
        if role and asset_path(field.GetAttribute("filePath"), time) == volume["file"]:
            volume[role] = field.GetAttribute("fieldName").Get(time) or name
        else:
            link.warn(f"ignored a volume's field {name}")
    return volume, main
