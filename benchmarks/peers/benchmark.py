#!/usr/bin/env python3
"""Runs sundog beside each peer on a GPU, and writes results.json, tables.md and speed.png.

Needs requirements.txt, and driver-trace and nanovdb-cloud on the PATH. docs/performance.md explains the figures.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import meshes
import report
import volumes
from running import Bench, BenchError

PARTS: dict[str, Callable[[Bench], Any]] = {
    "rays": meshes.trace_rays,
    "renders": meshes.render_scenes,
    "mitsuba": meshes.render_beside_mitsuba,
    "launch": meshes.launch_to_png,
    "scale": meshes.scale_up,
    "volumes": volumes.render_beside_nanovdb,
    "grids": volumes.load_grids,
}
SCENES = ["classroom", "coffee", "veach-ajar", "kitchen"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sundog", default="build/sundog", help="the program")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the folder with data/ and references/")
    parser.add_argument("--out", type=Path, default=Path("build/benchmark"), help="keeps this GPU's other parts")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS), help="none only writes the report")
    parser.add_argument("--scenes", nargs="+", default=SCENES, help="folders in data/scenes, or scene files")
    parser.add_argument("--docs", type=Path, help="also replace the tables and the chart of this docs folder")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    stored = arguments.out / "results.json"
    results = json.loads(stored.read_text()) if stored.exists() else {"version": 1}
    if {"rays", "renders"} & set(arguments.parts):  # a ratio is taken between them, so they must be of one run
        results = {part: figures for part, figures in results.items() if part not in ("rays", "renders")}
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.sundog, arguments.shared.resolve(), Path(scratch), arguments.scenes)
        for part in arguments.parts:
            print(f"Measuring {part}", file=sys.stderr, flush=True)
            try:
                figures = PARTS[part](bench)
                if results.get("device") != bench.device:
                    results = {"version": 1, "device": bench.device}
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
    if missing := [part for part in PARTS if arguments.docs and part not in results]:
        print(f"{arguments.docs} is left as it is, for want of: {', '.join(missing)}", file=sys.stderr)
        failures += 1
    elif arguments.docs:
        report.replace_tables(arguments.docs / "performance.md", tables)
        report.draw_chart(results, arguments.docs / "images" / "speed.png")
    print(text)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
