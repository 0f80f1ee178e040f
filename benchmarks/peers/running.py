"""Starts the programs, and reads their figures."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Figures = dict[str, Any]
COMPARE = Path(__file__).resolve().parents[2] / "tests" / "references" / "compare.py"


class BenchError(Exception):
    """A part cannot be measured; the others go on."""


@dataclass
class Finished:
    output: str
    seconds: float


def run(*command: object) -> Finished:
    words = [str(word) for word in command]
    start = time.perf_counter()
    try:
        done = subprocess.run(words, capture_output=True, text=True, check=False)
    except OSError as error:
        raise BenchError(f"cannot start {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise BenchError(f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Finished(done.stdout, time.perf_counter() - start)


def run_json(*command: object) -> Figures:
    figures: Figures = json.loads(run(*command).output)
    return figures


@dataclass(eq=False)
class Bench:
    programs: Path
    cycles_python: str
    data: Path
    scratch: Path
    scene_names: list[str]
    device: str = ""

    @property
    def sundog(self) -> Path:
        return self.programs / "sundog"

    def data_file(self, name: str) -> Path:
        if not (self.data / name).exists():
            raise BenchError(f"{self.data / name} is missing: run get_scenes.py, or name another folder with --data")
        return self.data / name

    def scene(self, name: str) -> Path:
        return Path(name) if Path(name).is_file() else self.data_file(f"scenes/{name}/scene-v4.pbrt")

    def render(self, *arguments: object, image: str = "ours.pfm", runs: int = 3, by: str = "render_s") -> Figures:
        """The --stats of the run with the median of `by`, with its time from launch to exit."""
        stats = self.scratch / "stats.json"
        found = []
        for _ in range(runs):
            done = run(
                self.sundog, "render", *arguments, "--device", "cuda", "-o", self.scratch / image, "--stats", stats
            )
            found.append(json.loads(stats.read_text()) | {"wall_s": done.seconds})
        figures: Figures = sorted(found, key=lambda one: float(one[by]))[runs // 2]
        self.device = figures["device"]
        return figures

    def require_same_image(self) -> Figures:
        """Per cent errors of ours.pfm against theirs.pfm. Speeds are compared only if they are within the limits."""
        done = run(
            sys.executable,
            COMPARE,
            self.scratch / "ours.pfm",
            self.scratch / "theirs.pfm",
        )
        return {name: float(error) for name, error in re.findall(r"(\w+) ([\d.]+)%", done.output)}
