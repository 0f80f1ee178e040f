"""Small scenes, and readers that are not sundog's."""

import json
from pathlib import Path

import numpy as np

QUAD = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32)
QUAD_FACES = np.array([[0, 1, 2], [0, 2, 3]])
QUAD_UV = (QUAD[:, :2] + 1) / 2
FLOOR = QUAD[:, [1, 2, 0]]
CUBE = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
CUBE_FACES = np.array(
    [
        [a, b, c]
        for q in [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        for a, b, c in (q[:3], (q[0], *q[2:]))
    ]
)


def moved(x=0, y=0, z=0, scale=1):
    pose = np.diag([scale, scale, scale, 1.0])
    pose[:3, 3] = x, y, z
    return pose


def write_cubes(path="cubes.obj", keyword="o"):
    """Two objects, "left" and "right", 3 units wide together."""
    lines = []
    for index, name in enumerate(["left", "right"]):
        lines += [f"{keyword} {name}", *(f"v {x + 2 * index - 1} {y} {z}" for x, y, z in CUBE)]
        lines += ["f {} {} {}".format(*face) for face in CUBE_FACES + 1 + 8 * index]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n")
    return path


def write_scene(path="scene.json", **keys):
    Path(path).write_text(json.dumps({"version": 1, **keys}))
    return path


def read_json(path):
    return json.loads(Path(path).read_text())


def read_pfm(path):
    kind, size, _, values = Path(path).read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(values, "<f4").reshape((height, width, 3) if kind == b"PF" else (height, width))[::-1]


def first(array):
    return np.asarray(array)[0]
