"""Turns the dump of `sundog bench rays` into a scene of diffuse meshes, which every peer can be given exactly."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def write_ply(path: Path, points: NDArray[Any], triangles: NDArray[Any]) -> None:
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header\n"]
    with path.open("wb") as file:
        file.write("\n".join(header).encode())
        points.astype("<f4").tofile(file)
        faces.tofile(file)


def write_scene(folder: Path, depth: int) -> Path:
    """One mesh for each colour. Glass is left out: made diffuse, a window would keep the light from the room."""
    corners = np.fromfile(folder / "triangles.bin", "<f4").reshape(-1, 3, 3)
    surfaces = np.fromfile(folder / "surfaces.bin", "<f4").reshape(-1, 8)
    corners = np.where(surfaces[:, 6, None, None] < 0, corners[:, ::-1], corners)[surfaces[:, 7] == 0]
    looks = np.ascontiguousarray(surfaces[surfaces[:, 7] == 0, :6])
    _, firsts, groups = np.unique(looks.view("V24").ravel(), return_index=True, return_inverse=True)
    objects = []
    for group, look in enumerate(looks[firsts].tolist()):
        points = corners[groups == group].reshape(-1, 3)
        write_ply(folder / f"{group}.ply", points, np.arange(len(points)).reshape(-1, 3))
        objects.append({"file": f"{group}.ply", "material": {"color": look[:3], "emission": look[3:]}})

    view = json.loads((folder / "view.json").read_text())
    has_sky = any((folder / "environment.pfm").read_bytes()[-512 * 256 * 12 :])
    # The environment's pole follows the camera's up, which is why both are turned to +y.
    scene = {
        "version": 1,
        "camera": view["camera"] | {"up": [0, 1, 0]},
        "render": {"max_depth": depth, "filter": "box"},
        "environment": {"file": "environment.pfm"} if has_sky else {"color": 0},
        "lights": [{"type": "distant"} | light for light in view["distant_lights"]],
        "objects": objects,
    }
    path = folder / "twin.json"
    path.write_text(json.dumps(scene))
    return path
