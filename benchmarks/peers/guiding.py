"""The part that measures what `--guiding auto` gains over `--guiding off`. equal_error.py says what a cost is."""

import json
import sys

from equal_error import SEEDS, located, read_pfm, score
from running import Bench, Figures

TRUTH_SAMPLES = 1024


def gains(bench: Bench, scene: list[object], counts: tuple[int, ...]) -> Figures:
    """By the number of samples, the scores of both choices."""

    def render(guiding: str, samples: int, seed: int) -> Figures:
        flags = ["--guiding", guiding, "--spp", samples, "--seed", seed, "--bvh", "fast"]
        return bench.render(*scene, *flags, image=f"ours-{seed}.pfm", runs=1)

    render("auto", TRUTH_SAMPLES, 9)
    truth = read_pfm(bench.scratch / "ours-9.pfm")
    results: Figures = {}
    for samples in counts:
        for guiding in ("off", "auto"):
            seconds = min(render(guiding, samples, seed)["render_s"] for seed in SEEDS)
            results.setdefault(str(samples), {})[guiding] = score(bench.scratch / "ours", seconds, truth)
    print(scene[0], json.dumps(results), file=sys.stderr, flush=True)
    return results


def beside_no_guiding(bench: Bench) -> Figures:
    noisy = ("classroom", "kitchen", "veach-ajar", "volumetric-caustic")
    quiet = {
        "coffee": bench.scene("coffee"),
        "`builtin:spheres`": "builtin:spheres",
        "DamagedHelmet": located(bench, "helmet.json"),
        "The Disney cloud, 1/16": located(bench, "cloud.json"),
    }
    results = {name: gains(bench, [bench.scene(name)], (1024,)) for name in noisy}
    return results | {name: gains(bench, [scene], (16, 256)) for name, scene in quiet.items()}
