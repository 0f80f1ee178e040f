#!/usr/bin/env python3
"""growth.py SUNDOG: how the time grows when an input has ten times as much of something. Linear growth gives 10."""

import base64
import json
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SMALL_RENDER = ["--device", "cpu", "--size", "8x8", "--spp", "1", "--env", "1,1,1", "-q"]


def render_scene(folder: Path, **parts: object) -> list[str]:
    (folder / "scene.json").write_text(json.dumps({"version": 1, **parts}, indent=1))
    return ["render", "scene.json", *SMALL_RENDER]


def failures(folder: Path, count: int) -> list[str]:
    (folder / "list.txt").write_text("".join(f"missing{i}.obj\n" for i in range(count)))
    return ["batch", "list.txt", "-o", "out", *SMALL_RENDER]


def objects(folder: Path, count: int) -> list[str]:
    return render_scene(folder, objects=[{"shape": "box", "translate": [2 * i, 0, 0]} for i in range(count)])


def materials(folder: Path, count: int) -> list[str]:
    looks = {f"m{i}": {"type": "diffuse", "color": [i / count, 0, 0]} for i in range(count)}
    return render_scene(folder, materials=looks, objects=[{"shape": "box", "material": "m0"}])


def textures(folder: Path, count: int) -> list[str]:
    """Each is named in the wrong letter case."""
    for i in range(count):
        (folder / f"t{i}.ppm").write_bytes(b"P6 1 1 255 abc")
    (folder / "a.mtl").write_text("".join(f"newmtl m{i}\nmap_Kd T{i}.PPM\n" for i in range(count)))
    faces = "".join(f"v {i} 0 0\nv {i} 1 0\nv {i} 0 1\nusemtl m{i}\nf -3 -2 -1\n" for i in range(count))
    (folder / "a.obj").write_text("mtllib a.mtl\n" + faces)
    return ["render", "a.obj", *SMALL_RENDER]


def placements(folder: Path, count: int) -> list[str]:
    """Of one glTF strip of 100,000 triangles."""
    corners = 100_002
    points = b"".join(struct.pack("<3f", i // 2, i % 2, 0) for i in range(corners))
    model = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": corners, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(points)}],
        "buffers": [{"byteLength": len(points), "uri": "data:;base64," + base64.b64encode(points).decode()}],
    }
    (folder / "a.gltf").write_text(json.dumps(model))
    return render_scene(folder, objects=[{"file": "a.gltf", "translate": [0, 2 * i, 0]} for i in range(count)])


def seconds(sundog: Path, prepare: Callable[[Path, int], list[str]], count: int) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            arguments = prepare(Path(folder), count)
            start = time.perf_counter()
            done = subprocess.run([sundog, *arguments], cwd=folder, capture_output=True, text=True, check=False)
            times.append(time.perf_counter() - start)
        if done.returncode != (1 if prepare is failures else 0):
            sys.exit(done.stderr)
    return min(times)


def main() -> None:
    sundog = Path(sys.argv[1]).resolve()
    cases = [(failures, 10_000), (objects, 10_000), (materials, 10_000), (textures, 2_000), (placements, 100)]
    for prepare, count in cases:
        few, many = seconds(sundog, prepare, count), seconds(sundog, prepare, 10 * count)
        print(f"{prepare.__name__:<11}{count:>7,} in {few:.2f} s, ten times as many in {many:.2f} s: {many / few:.1f}")


if __name__ == "__main__":
    main()
