#!/usr/bin/env python3
"""features.py SUNDOG DATA: prints what spectra, motion blur and layers cost, as multiples of the sampling time."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

KITCHEN = "scenes/kitchen/scene-v4.pbrt"
FOX = "gltf/Fox/glTF-Binary/Fox.glb"
HELMET = "gltf/DamagedHelmet/glTF-Binary/DamagedHelmet.glb"
FIRE = "volumes/embergen_fire/embergen_fire_a_70.vdb"
CLOUD = "volumes/wdas_cloud_sixteenth.nvdb"
INTERIORS = ["cornell-box", "veach-mis", "coffee", "kitchen", "classroom", "veach-ajar"]

#: The inputs and flags of a plain render, and the flags that add the feature.
JOBS = [
    *((f"scenes/{name}/scene-v4.pbrt --max-depth 16", "--spectral") for name in INTERIORS),
    *((name, "--spectral") for name in (HELMET, CLOUD, FIRE)),
    (f"{KITCHEN} --max-depth 16", "--shutter 0.5 --eye-velocity 0.1,0,0"),
    (f"{KITCHEN} --max-depth 16", "--shutter 0.5 --velocity 0.1,0,0"),
    (HELMET, "--shutter 0.5 --angular-velocity 0,15,0"),
    (f"{FOX} --animation Run --at 0.4", "--shutter 0.5"),
    ("gltf/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb --at 1 --fps 4", "--shutter 0.5"),
    (FIRE, "--shutter 0.5 --velocity 0,8,0"),
    (CLOUD, "--shutter 0.5 --velocity 20,0,0"),
    (f"{KITCHEN} --max-depth 16", "--aov light"),
]


def seconds(program: str, data: str, flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.json")
        command = [program, "render", *flags.split(), "--size=1280x720", "--spp=256", "-q", f"-o{folder}/a.pfm"]
        subprocess.run([*command, f"--stats={stats}"], cwd=data, check=True, capture_output=True)
        return float(json.loads(stats.read_text())["render_s"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for plain, feature in JOBS:
        before, after = (
            seconds(str(Path(sys.argv[1]).absolute()), sys.argv[2], flags) for flags in (plain, f"{plain} {feature}")
        )
        print(f"{after / before:.2f}  {before:.3f} s to {after:.3f} s  {plain}: {feature}", flush=True)
