"""The parts that measure triangles."""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import twin
from running import Bench, Figures, run_json

FULL_RENDER = ["--size", "1280x720", "--spp", 256, "--max-depth", 16]


def bench_rays(bench: Bench, name: str, *arguments: object) -> Figures:
    figures = run_json(bench.sundog, "bench", "rays", bench.scene(name), "--device", "cuda", *arguments)
    bench.device = figures["device"]
    return figures


def distances(hits: Path) -> NDArray[np.float32]:
    """Each is -1 for a miss."""
    return np.fromfile(hits, np.float32)[::2]


def trace_rays(bench: Bench) -> Figures:
    results = {}
    dump = bench.scratch / "rays"
    for name in bench.scene_names:
        ours = {
            "fast": bench_rays(bench, name, "--bvh", "fast", "--dump", dump),
            "best": bench_rays(bench, name, "--bvh", "best"),
        }
        driver = {
            rays: run_json(
                bench.programs / "driver-trace",
                *(dump / f"{file}.bin" for file in ("triangles", rays, f"{rays}_driver", f"{rays}_driver_any")),
            )
            for rays in ("camera", "bounce2", "shadow")
        }
        our_t, their_t = (distances(dump / file) for file in ("bounce2_hits.bin", "bounce2_driver.bin"))
        is_blocked = np.fromfile(dump / "shadow_blocked.bin", np.uint8) != 0
        results[name] = ours | {
            "driver": driver,
            "agreement": float(np.mean(np.abs(our_t - their_t) <= 1e-4 * np.abs(our_t))),
            "shadow_agreement": float(np.mean(is_blocked == (distances(dump / "shadow_driver_any.bin") >= 0))),
        }
    return results


def render_scenes(bench: Bench) -> Figures:
    return {name: bench.render(bench.scene(name), *FULL_RENDER) for name in bench.scene_names}


def launch_to_png(bench: Bench) -> Figures:
    helmet = bench.data_file("gltf/DamagedHelmet/glTF-Binary/DamagedHelmet.glb")
    jobs: dict[str, list[object]] = {
        "DamagedHelmet, 512x512, 128 samples": [helmet, "--size", "512x512", "--spp", 128],
        "kitchen, 1280x720, 256 samples, depth 16": [bench.scene("kitchen"), *FULL_RENDER],
    }
    return {name: bench.render(*job, image="ours.png", runs=5, by="wall_s") for name, job in jobs.items()}


def write_knobbly_torus(path: Path, triangles: int) -> None:
    side = round(math.sqrt(triangles / 2))
    row, column = np.indices((side, side))
    around, across = (index * (2 * np.pi / side) for index in (row, column))
    tube = 0.4 + 0.04 * np.sin(40 * around) * np.sin(16 * across)
    ring = 1 + tube * np.cos(across)
    points = np.stack([ring * np.cos(around), tube * np.sin(across), ring * np.sin(around)], axis=-1)
    a, b, c, d = ((row + i) % side * side + (column + j) % side for i, j in ((0, 0), (0, 1), (1, 1), (1, 0)))
    twin.write_ply(path, points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def scale_up(bench: Bench) -> Figures:
    job = ["--size", "1280x720", "--spp", 64, "--bvh", "fast"]
    results = {}
    for millions in (15, 5, 1):
        mesh = bench.scratch / "torus.ply"
        write_knobbly_torus(mesh, millions * 10**6)
        results[f"{millions} million"] = bench.render(mesh, *job, runs=1)
    copies = [
        {
            "file": "torus.ply",
            "material": "clay",
            "rotate": [i * 37, i * 11, 0],
            "translate": [i % 10 * 3, i // 10 % 10 * 3, i // 100 * 3],
        }
        for i in range(1000)
    ]
    crowd = bench.scratch / "crowd.json"
    crowd.write_text(json.dumps({"version": 1, "materials": {"clay": {"color": 0.6}}, "objects": copies}))
    return dict(reversed(results.items())) | {"1 million, 1,000 times": bench.render(crowd, *job, runs=1)}
