"""Starts the programs, and reads their figures."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Figures = dict[str, Any]


class BenchError(Exception):
    """A part cannot be measured; the others go on."""


@dataclass
class Finished:
    output: str
    seconds: float
    peak_bytes: int


def run(*command: object) -> Finished:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdout=output, stderr=errors)
        except OSError as error:
            raise BenchError(f"cannot start {words[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise BenchError(
                f"{' '.join(words)} ended with {process.returncode}:\n{output.read()}{errors.read()[-2000:]}"
            )
        return Finished(output.read(), seconds, usage.ru_maxrss * 1024)


def run_json(*command: object) -> Figures:
    figures: Figures = json.loads(run(*command).output)
    return figures


@dataclass
class Bench:
    sundog: str
    shared: Path
    scratch: Path
    scene_names: list[str]
    device: str = ""

    def scene(self, name: str) -> Path:
        return Path(name) if Path(name).is_file() else self.shared / "data" / "scenes" / name / "scene-v4.pbrt"

    def render(self, *arguments: object, image: str = "ours.pfm", runs: int = 3, by: str = "render_s") -> Figures:
        """The --stats of the run with the median of `by`, with its time from launch to exit and its peak memory."""
        stats = self.scratch / "stats.json"
        found = []
        for _ in range(runs):
            done = run(
                self.sundog, "render", *arguments, "--device", "cuda", "-o", self.scratch / image, "--stats", stats
            )
            found.append(json.loads(stats.read_text()) | {"wall_s": done.seconds, "peak_bytes": done.peak_bytes})
        figures: Figures = sorted(found, key=lambda one: float(one[by]))[runs // 2]
        self.device = figures["device"]
        return figures

    def require_same_image(self) -> Figures:
        """Per cent errors of ours.pfm against theirs.pfm. Speeds are compared only if they are within the limits."""
        done = run(
            sys.executable,
            self.shared / "references" / "compare",
            self.scratch / "ours.pfm",
            self.scratch / "theirs.pfm",
        )
        return {name: float(error) for name, error in re.findall(r"(\w+) ([\d.]+)%", done.output)}
