"""USD's basic shapes, as polygons."""

import math
from array import array
from typing import Any

from pxr import UsdGeom

from usd_link import Json, Link

Point = tuple[float, float, float]
SEGMENTS = 64
CUBE_FACES = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]


def profile_of(kind: str, get: Any) -> list[tuple[float, float]]:
    """Radii and heights, from the bottom up."""
    half = get("height", 0) / 2
    bottom, top = (get(name, get("radius", 0)) for name in ("radiusBottom", "radiusTop"))
    if kind == "Cone":
        return [(0, -half), (bottom, -half), (0, half)]
    if kind == "Cylinder":
        return [(0, -half), (bottom, -half), (top, half), (0, half)]
    quarter = [math.pi / 2 * step / (SEGMENTS // 4) for step in range(SEGMENTS // 4 + 1)]
    lower = [(bottom * math.sin(angle), -half - bottom * math.cos(angle)) for angle in quarter]
    upper = [(top * math.sin(angle), half + top * math.cos(angle)) for angle in reversed(quarter)]
    return lower + upper[0 if half else 1 :]


def revolved(profile: list[tuple[float, float]]) -> tuple[list[Point], list[int], list[float]]:
    """Points, the corners of quads, and those corners' texture coordinates."""
    turns = [2 * math.pi * step / SEGMENTS for step in range(SEGMENTS)]
    points = [(radius * math.cos(turn), radius * math.sin(turn), z) for radius, z in profile for turn in turns]
    places = [
        (column + right, row + up)
        for row in range(len(profile) - 1)
        for column in range(SEGMENTS)
        for right, up in [(0, 0), (1, 0), (1, 1), (0, 1)]
    ]
    uvs = [share for column, row in places for share in (column / SEGMENTS, row / (len(profile) - 1))]
    return points, [row * SEGMENTS + column % SEGMENTS for column, row in places], uvs


def is_basic_shape(prim: Any) -> bool:
    return prim.GetTypeName().removesuffix("_1") in ("Capsule", "Cone", "Cube", "Cylinder", "Plane", "Sphere")


def describe_basic_shape(prim: Any, time: Any, link: Link) -> Json:
    def get(name: str, absent: Any) -> Any:
        value = prim.GetAttribute(name).Get(time) if prim.HasAttribute(name) else None
        return absent if value is None else value

    kind = prim.GetTypeName().removesuffix("_1")
    square = [0.0, 0, 1, 0, 1, 1, 0, 1]
    if kind == "Cube":
        sides = (-get("size", 2) / 2, get("size", 2) / 2)
        points, corners, uvs = [(x, y, z) for z in sides for y in sides for x in sides], CUBE_FACES, square * 6
    elif kind == "Plane":
        x, y = get("width", 2) / 2, get("length", 2) / 2
        x, y = (x, y) if get("axis", "Z") == UsdGeom.Tokens.z else (y, x)
        points, corners, uvs = [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [0, 1, 2, 3], square
    else:
        points, corners, uvs = revolved(profile_of(kind, get))
    shift = "ZYX".index(get("axis", "Z"))
    # A pole's quads are triangles, which have no second corner there.
    faces = [
        list({points[corners[i]]: i for i in range(first, first + 4)}.values()) for first in range(0, len(corners), 4)
    ]
    return {
        "points": link.attach(array("f", [point[(axis + shift) % 3] for point in points for axis in range(3)])),
        "sizes": link.attach(array("i", map(len, faces))),
        "corners": link.attach(array("i", [corners[i] for face in faces for i in face])),
        "uvs": {
            "values": link.attach(array("f", [uvs[2 * i + k] for face in faces for i in face for k in range(2)])),
            "width": 2,
            "interpolation": "faceVarying",
        },
        "smooth_degrees": 30,
    }
