"""The parts that measure the time to equal error, against Cycles and Mitsuba 3.

Each renderer makes two images with different seeds. Its error is the variance between them, relative to a converged
image, without the worst 0.1% of pixels. Variance falls in proportion to time, so a ratio of error times seconds is a
ratio of times to the same error. Variance does not see bias, so the images' means must agree too.
"""

import functools
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import twin
from meshes import bench_rays
from running import Bench, BenchError, Figures, run

HERE = Path(__file__).resolve().parent
WIDTH, HEIGHT, DEPTH = 1280, 720, 16
SAMPLES, CONVERGED_SAMPLES = 128, 4096
SEEDS = (1, 2)
#: Keeps nearly black pixels from dominating the relative error.
DARK = 0.01
MEAN_TOLERANCE = 0.02


def read_pfm(path: Path | str) -> NDArray[Any]:
    return np.frombuffer(Path(path).read_bytes().split(b"\n", 3)[3], "<f4").reshape(-1, 3).astype(float)


@functools.cache
def diffuse_twins(bench: Bench) -> dict[str, Path]:
    twins = {}
    for index, name in enumerate(bench.scene_names):
        folder = bench.scratch / f"twin{index}"
        bench_rays(bench, name, "--size", "16x9", "--dump", folder)
        twins[name] = twin.write_scene(folder, DEPTH)
    return twins


def located(bench: Bench, name: str) -> Path:
    """A copy of a file in scenes/, whose paths start at the data folder."""

    def locate(entry: Figures) -> Figures:
        return entry | {"file": str(bench.data_file(entry["file"]))} if "file" in entry else entry

    path = bench.scratch / f"located_{name}"
    path.write_text(json.dumps(json.loads((HERE / "scenes" / name).read_text(), object_hook=locate)))
    return path


def score(prefix: Path, seconds: float, truth: NDArray[Any]) -> Figures:
    first, second = (read_pfm(f"{prefix}-{seed}.pfm") for seed in SEEDS)
    errors = np.sort(((first - second) ** 2 / 2 / (truth**2 + DARK)).mean(axis=1))
    return {
        "seconds": seconds,
        "error": float(errors[: -len(errors) // 1000].mean()),
        "mean": float((first + second).mean() / 2 / truth.mean()),
    }


@functools.cache
def render_ours(bench: Bench, scene: Path) -> tuple[Figures, NDArray[Any]]:
    """sundog's score, and the converged image."""

    def render(image: str, samples: int, seed: int) -> float:
        flags = ["--size", f"{WIDTH}x{HEIGHT}", "--spp", samples, "--seed", seed, "--bvh", "best"]
        return float(bench.render(scene, *flags, image=image, runs=1)["render_s"])

    render("truth.pfm", CONVERGED_SAMPLES, max(SEEDS) + 7)
    truth = read_pfm(bench.scratch / "truth.pfm")
    seconds = min(render(f"ours-{seed}.pfm", SAMPLES, seed) for seed in SEEDS)
    return score(bench.scratch / "ours", seconds, truth), truth


def beside_peer(bench: Bench, scenes: dict[str, Path], *command: object) -> Figures:
    """The command is given a file of jobs. For each it writes OUT-SEED.pfm, and its time and version in OUT.json."""
    prefixes = {name: bench.scratch / f"theirs{index}" for index, name in enumerate(scenes)}
    job = {"size": [WIDTH, HEIGHT], "spp": SAMPLES, "seeds": SEEDS}
    jobs = bench.scratch / "jobs.json"
    jobs.write_text(json.dumps([job | {"scene": str(scenes[name]), "out": str(prefixes[name])} for name in scenes]))
    run(*command, jobs)
    results = {}
    for name, prefix in prefixes.items():
        ours, truth = render_ours(bench, scenes[name])
        theirs = json.loads(prefix.with_suffix(".json").read_text())
        results[name] = {"ours": ours, "theirs": theirs | score(prefix, theirs["seconds"], truth)}
        print(name, json.dumps(results[name]), file=sys.stderr, flush=True)
    if biased := [name for name, one in results.items() if not abs(one["theirs"]["mean"] - 1) <= MEAN_TOLERANCE]:
        raise BenchError(f"the images' means differ by over {MEAN_TOLERANCE:.0%} in: {', '.join(biased)}")
    return results


def beside_cycles(device: str, bench: Bench) -> Figures:
    others = {"DamagedHelmet": located(bench, "helmet.json"), "The Disney cloud, 1/16": located(bench, "cloud.json")}
    return beside_peer(bench, diffuse_twins(bench) | others, bench.cycles_python, HERE / "cycles_render.py", device)


def beside_mitsuba(bench: Bench) -> Figures:
    return beside_peer(bench, diffuse_twins(bench), sys.executable, HERE / "mitsuba_render.py")
