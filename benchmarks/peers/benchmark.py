#!/usr/bin/env python3
"""Runs sundog beside each peer on a GPU, and writes results.json, tables.md and speed.png.

From the project's folder, after sundog is built:

    cmake/install_packages.sh benchmark && cmake -B build && cmake --build build --target sundog_benchmarks
    pip install -r benchmarks/peers/requirements.txt
    benchmarks/peers/get_scenes.py
    benchmarks/peers/benchmark.py

docs/performance.md explains the figures.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import equal_error
import get_scenes
import guiding
import meshes
import report
import volumes
from running import Bench, BenchError

PARTS: dict[str, Callable[[Bench], Any]] = {
    "cycles-cuda": partial(equal_error.beside_cycles, "CUDA"),
    "cycles-optix": partial(equal_error.beside_cycles, "OPTIX"),
    "mitsuba": equal_error.beside_mitsuba,
    "guiding": guiding.beside_no_guiding,
    "rays": meshes.trace_rays,
    "renders": meshes.render_scenes,
    "launch": meshes.launch_to_png,
    "scale": meshes.scale_up,
    "volumes": volumes.render_beside_nanovdb,
    "grids": volumes.load_grids,
}
SCENES = ["classroom", "coffee", "veach-ajar", "kitchen"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=Path, default=Path("build"), help="has sundog, driver-trace, nanovdb-cloud")
    parser.add_argument("--cycles-python", default=sys.executable, help="a Python that has bpy (default: this one)")
    parser.add_argument("--data", type=Path, default=get_scenes.DEFAULT_FOLDER, help="laid out as by get_scenes.py")
    parser.add_argument("--out", type=Path, default=Path("build/benchmark"), help="keeps this GPU's other parts")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS), help="none only writes the report")
    parser.add_argument("--scenes", nargs="+", default=SCENES, help="folders in the data's scenes/, or scene files")
    parser.add_argument("--docs", type=Path, help="also replace the chart and the measured tables in this folder")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    stored = arguments.out / "results.json"
    results = json.loads(stored.read_text()) if stored.exists() else {}
    if results.get("version") != 2:
        results = {"version": 2}
    programs, data = arguments.programs.resolve(), arguments.data.resolve()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(programs, arguments.cycles_python, data, Path(scratch), arguments.scenes)
        for part in arguments.parts:
            print(f"Measuring {part}", file=sys.stderr, flush=True)
            try:
                figures = PARTS[part](bench)
                if results.get("device") != bench.device:
                    results = {"version": 2, "device": bench.device}
                results[part] = figures
            except BenchError as error:
                print(f"{part}: {error}", file=sys.stderr)
                results.pop(part, None)
                failures += 1
            stored.write_text(json.dumps(results, indent=1))

    tables = report.tables(results)
    text = "\n\n".join(f"## {name}\n\n{table}" for name, table in tables.items()) + "\n"
    (arguments.out / "tables.md").write_text(text)
    report.draw_chart(results, arguments.out / "speed.png")
    if arguments.docs and not failures:
        page = arguments.docs / "performance.md"
        for marker in report.replace_tables(page, tables):
            print(f"{page} has no line {marker}", file=sys.stderr)
            failures += 1
        report.draw_chart(results, arguments.docs / "images" / "speed.png")
    print(text)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
