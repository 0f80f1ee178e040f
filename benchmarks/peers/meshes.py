"""The parts that measure triangles."""

import json
import math
import sys
from pathlib import Path

import numpy as np

import twin
from running import Bench, Figures, run, run_json

WIDTH, HEIGHT, SAMPLES, DEPTH = 1280, 720, 256, 16
FULL_RENDER = ["--size", f"{WIDTH}x{HEIGHT}", "--spp", SAMPLES, "--max-depth", DEPTH]


def bench_rays(bench: Bench, name: str, *arguments: object) -> Figures:
    figures = run_json(bench.sundog, "bench", "rays", bench.scene(name), "--device", "cuda", *arguments)
    bench.device = figures["device"]
    return figures


def trace_rays(bench: Bench) -> Figures:
    results = {}
    dump = bench.scratch / "rays"
    for name in bench.scene_names:
        ours = {
            "fast": bench_rays(bench, name, "--bvh", "fast", "--dump", dump),
            "best": bench_rays(bench, name, "--bvh", "best"),
        }
        driver = {
            rays: run_json("driver-trace", dump / "triangles.bin", dump / f"{rays}.bin", dump / "driver_hits.bin")
            for rays in ("camera", "bounce2")
        }
        our_t, their_t = (np.fromfile(dump / file, np.float32)[::2] for file in ("bounce2_hits.bin", "driver_hits.bin"))
        agreement = float(np.mean(np.abs(our_t - their_t) <= 1e-4 * np.abs(our_t)))
        results[name] = ours | {"driver": driver, "agreement": agreement}
    return results


def render_scenes(bench: Bench) -> Figures:
    return {name: bench.render(bench.scene(name), *FULL_RENDER) for name in bench.scene_names}


def render_beside_mitsuba(bench: Bench) -> Figures:
    results = {}
    for index, name in enumerate(bench.scene_names):
        folder = bench.scratch / f"twin{index}"
        bench_rays(bench, name, "--size", "16x9", "--dump", folder)
        scene = twin.write_scene(folder, DEPTH)
        check = {"size": [320, 180], "spp": 16384, "image": str(bench.scratch / "theirs.pfm")}
        timed = {"size": [WIDTH, HEIGHT], "spp": SAMPLES}
        figures = folder / "mitsuba.json"
        run(sys.executable, Path(__file__).with_name("mitsuba_render.py"), scene, json.dumps([check, timed]), figures)
        bench.render(scene, "--size", "320x180", "--spp", check["spp"], runs=1)
        errors = bench.require_same_image()
        results[name] = {"ours": bench.render(scene, *FULL_RENDER), "errors": errors} | json.loads(figures.read_text())
    return results


def launch_to_png(bench: Bench) -> Figures:
    helmet = next((bench.shared / "data" / "gltf" / "DamagedHelmet").rglob("*.gl*"), "DamagedHelmet.glb")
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
