"""The parts that measure sparse volumes."""

import json
from pathlib import Path

from running import Bench, Figures, run, run_json

FULL_HD = ["--size", "1920x1080"]


def cloud_file(bench: Bench, millions: int) -> Path:
    path = bench.scratch / f"cloud_{millions}M.nvdb"
    if not path.exists():
        run(bench.sundog, "convert", f"builtin:cloud:{millions}M", path)
    return path


def beside_peer(bench: Bench, grid: Path, extinction: float, their_mode: str, our_mode: str) -> Figures:
    peer = [bench.programs / "nanovdb-cloud", their_mode, grid, extinction]
    theirs = run_json(*peer, 1920, 1080, 16, bench.scratch / "theirs.pfm")
    scene = {
        "version": 1,
        "camera": {
            "eye": [*theirs["target"][:2], theirs["eye_z"]],
            "target": theirs["target"],
            "fov": 30,
            "left_handed": True,
        },
        "render": {"max_depth": 128, "filter": "box", "guiding": "off"},  # samples like the peer's
        "environment": {"color": 0.1},
        "lights": [{"type": "distant", "direction": [-1, -2, 1], "intensity": 3}],
        "objects": [{"file": str(grid), "medium": {"extinction": extinction, "albedo": 0.99, "anisotropy": 0.8}}],
    }
    path = bench.scratch / "cloud.json"
    path.write_text(json.dumps(scene))
    ours = bench.render(path, "--mode", our_mode, *FULL_HD, "--spp", 16)
    # At 16 samples, noise alone is over the limits.
    run(*peer, 320, 180, 1024, bench.scratch / "theirs.pfm")
    bench.render(path, "--mode", our_mode, "--size", "320x180", "--spp", 1024, runs=1)
    return {"ours": ours["msamples_s"], "theirs": theirs["msamples_s"], "errors": bench.require_same_image()}


def render_beside_nanovdb(bench: Bench) -> Figures:
    disney = bench.scratch / "disney.nvdb"
    run(bench.sundog, "convert", bench.data_file("volumes/wdas_cloud_sixteenth.vdb"), disney)
    grids = {
        "The Disney cloud at 1/16 size": (disney, 0.25),
        "shadeops's teapot cloud": (bench.data_file("volumes/teapot_cloud.nvdb"), 50.0),
        "`builtin:cloud:200M`": (cloud_file(bench, 200), 42.0),
    }
    return {
        name: {
            "extinction": extinction,
            "path": beside_peer(bench, grid, extinction, "path", "path"),
            "opacity": beside_peer(bench, grid, extinction, "march", "opacity"),
        }
        for name, (grid, extinction) in grids.items()
    }


def load_grids(bench: Bench) -> Figures:
    results = {}
    for millions in (20, 50, 100, 200):
        cloud = cloud_file(bench, millions)
        voxels = run_json(bench.sundog, "info", cloud, "--json")["grids"][0]["active_voxels"]
        results[f"{voxels:,}"] = {"voxels": voxels} | bench.render(cloud, "--mode", "march", *FULL_HD, "--spp", 1)
    return results
