#!/usr/bin/env python3
"""Renders the same jobs with two builds of sundog, and fails unless pixels, passes and metadata are exactly equal.

Then it times some larger jobs, and prints the ratios of the sampling times. Jobs whose data is absent are listed and
left out; under SUNDOG_REQUIRE_SHARED they fail.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent

KITCHEN = "data/scenes/kitchen/scene-v4.pbrt"
HELMET = "data/gltf/DamagedHelmet/glTF-Binary/DamagedHelmet.glb"
FOX = "data/gltf/Fox/glTF-Binary/Fox.glb"
CLOUD = "data/volumes/wdas_cloud_sixteenth.nvdb"
FIRE = "data/volumes/embergen_fire/embergen_fire_a_70.vdb"
HOSTILE = [
    "empty",
    "faces",
    "identical",
    "deep",
    "voxel",
    "tiny",
    "huge",
    "far",
    "mirrored",
    "tiles",
    "sparse",
    "media",
]
MODES = ["path", "march", "opacity", "mip", "iso", "voxels", "slice", "bricks"]

#: Inputs and flags of `sundog render`. The output is an EXR unless a job names another.
JOBS = [
    *(f"builtin:{name} --aov all" for name in ("showcase", "spheres", "cornell")),
    *(f"builtin:hostile:{name}" for name in HOSTILE),
    *(f"builtin:cloud:48 --mode {mode} --aov all" for mode in MODES),
    *(str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("tests/references/scenes/*.pbrt"))),
    "builtin:cloud:48 --mode mip --color-bar -o image.png",
    "builtin:spheres --transparent --ground --aov all",
    "builtin:spheres --turntable 2 --exposure 1 --tone-map aces -o image.png",
    "builtin:cornell --noise 0.1 --spp 128",
    "builtin:cornell --sampler philox --filter mitchell --clamp 4 --seed 7 --lens-radius 0.05 --bvh fast -o image.pfm",
    f"{KITCHEN} --aov all --bvh fast",
    f"{HELMET} --aov all --transparent --ground",
    f"{HELMET} --transparent --ground -o image.png",
    f"{HELMET} --noise 0.05 --spp 128 --env studio --bvh best",
    f"{FOX} --frames 3-5 --aov all",
    f"{CLOUD} --aov all --transparent --ground",
    f"{FIRE} --aov all --transparent",
    f"{FIRE} --mode march",
]
#: Each with the samples that take an H100 about a quarter of a second.
TIMED_JOBS = {
    "builtin:showcase": 128,
    "tests/references/scenes/fog.pbrt": 128,
    KITCHEN: 128,
    HELMET: 512,
    CLOUD: 128,
    f"{CLOUD} --mode march": 128,
    FIRE: 64,
}


def unfiltered(data: bytes, row_bytes: int, pixel_bytes: int) -> bytes:
    """Undoes PNG's five filters."""
    rows = [bytearray(pixel_bytes + row_bytes)]
    for start in range(0, len(data), row_bytes + 1):
        above, row = rows[-1], bytearray(pixel_bytes) + data[start + 1 : start + 1 + row_bytes]
        for i in range(pixel_bytes, len(row)):
            left, up, corner = row[i - pixel_bytes], above[i], above[i - pixel_bytes]
            paeth = min(
                (abs(up - corner), 0, left), (abs(left - corner), 1, up), (abs(left + up - 2 * corner), 2, corner)
            )
            row[i] = (row[i] + (0, left, up, (left + up) // 2, paeth[2])[data[start]]) % 256
        rows.append(row)
    return b"".join(rows)


def contents(path: Path) -> bytes:
    """A file's bytes. Of a PNG, the pixels and the other chunks, since encoders may compress in different ways."""
    data = path.read_bytes()
    if path.suffix != ".png":
        return data
    chunks, start = [], 8
    while start < len(data):
        end = start + 8 + int.from_bytes(data[start : start + 4], "big")
        chunks.append(data[start + 4 : end])
        start = end + 4
    pixel_bytes = {0: 1, 2: 3, 4: 2, 6: 4}[data[25]] * data[24] // 8
    rows = zlib.decompress(b"".join(chunk[4:] for chunk in chunks if chunk.startswith(b"IDAT")))
    pixels = unfiltered(rows, int.from_bytes(data[16:20], "big") * pixel_bytes, pixel_bytes)
    return b"".join(chunk for chunk in chunks if not chunk.startswith(b"IDAT")) + pixels


@dataclass
class Rendering:
    files: dict[str, bytes]
    seconds: float
    error: str = ""


def render(program: list[str], words: list[str]) -> Rendering:
    """`program` is its file, and then any flags of its own."""
    with tempfile.TemporaryDirectory() as folder:
        command = [program[0], "render", *words, *program[1:], "-q", "--stats", "stats.json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        files = {path.name: contents(path) for path in Path(folder).iterdir()}
    if done.returncode != 0 or len(files) < 2:
        return Rendering({}, 0, f"{program[0]} ended with {done.returncode}: {done.stderr.strip()}")
    return Rendering(files, json.loads(files.pop("stats.json"))["render_s"])


def difference(old: Rendering, new: Rendering) -> str:
    """A later release may write more files."""
    names = sorted(name for name in old.files if old.files[name] != new.files.get(name))
    return old.error or new.error or ", ".join(names)


@dataclass
class Comparison:
    programs: list[list[str]]
    device: str
    shared: Path
    failures: int = 0

    def words(self, job: str, defaults: dict[str, object]) -> list[str]:
        """Empty if the job's data is absent."""
        source, *flags = shlex.split(job)
        if not source.startswith("builtin:"):
            source = str((self.shared if source.startswith("data/") else ROOT) / source)
            if not Path(source).exists():
                print(f"no data  {job}")
                self.failures += "SUNDOG_REQUIRE_SHARED" in os.environ
                return []
        defaults = defaults | {"--device": self.device, "-o": "image.exr"}
        return [source, *flags, *(str(word) for pair in defaults.items() if pair[0] not in flags for word in pair)]

    def is_same(self, job: str, old: Rendering, new: Rendering) -> bool:
        if found := difference(old, new):
            print(f"DIFFERS  {job}: {found}", flush=True)
            self.failures += 1
        return not found

    def compare_bits(self, only: str) -> None:
        small: dict[str, object] = {"--size": "48x32" if self.device == "cpu" else "160x120", "--spp": 8}
        jobs = {job: words for job in JOBS if only in job and (words := self.words(job, small))}
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            pairs = pool.map(lambda words: [render(program, words) for program in self.programs], jobs.values())
            same = sum(self.is_same(job, *pair) for job, pair in zip(jobs, pairs, strict=True))
        print(f"{same} of {len(jobs)} small jobs have the same bits", flush=True)

    def compare_times(self, only: str, repeats: int) -> None:
        """The programs take turns, and the best time of each counts."""
        ratios = []
        for job, samples in TIMED_JOBS.items():
            size, spp = ("128x72", samples // 32) if self.device == "cpu" else ("1280x720", samples)
            if only not in job or not (words := self.words(job, {"--size": size, "--spp": spp})):
                continue
            old, new = zip(
                *([render(program, words) for program in self.programs] for _ in range(repeats)), strict=True
            )
            self.is_same(job, old[0], new[0])
            before, after = (sorted(run.seconds for run in runs) for runs in (old, new))
            if before[0] > 0 and after[0] > 0:
                ratios.append(after[0] / before[0])
                spread = max(before[-1] / before[0], after[-1] / after[0]) - 1
                print(
                    f"{ratios[-1]:.3f}  {before[0]:.4f} s to {after[0]:.4f} s, spread {spread:5.1%}  {job}", flush=True
                )
        if ratios:
            print(f"{geometric_mean(ratios):.3f}  is the geometric mean of new time over old")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="a sundog program")
    parser.add_argument("new", help="another")
    parser.add_argument("device", help="cpu, cuda or cuda:N")
    shared = os.environ.get("SHARED", ROOT.parent / "shared")
    parser.add_argument("--shared", type=Path, default=shared, help="has data/ (default: $SHARED, or ../shared)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the jobs that contain this")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each timed job; 0 leaves them out")
    arguments = parser.parse_args()
    if not any(arguments.only in job for job in JOBS):
        parser.error(f"no job contains '{arguments.only}'")
    old, new = (str(Path(name).absolute()) if "/" in name else name for name in (arguments.old, arguments.new))
    try:
        knows_guiding = b"--guiding" in subprocess.run([old, "render", "--help"], capture_output=True).stdout
        programs = [[old], [new] if knows_guiding else [new, "--guiding", "off"]]
        comparison = Comparison(programs, arguments.device, arguments.shared.resolve())
        comparison.compare_bits(arguments.only)
        if arguments.repeats > 0:
            comparison.compare_times(arguments.only, arguments.repeats)
    except OSError as error:
        sys.exit(str(error))
    print(f"{comparison.failures} failed" if comparison.failures else "All the same")
    return 1 if comparison.failures else 0


if __name__ == "__main__":
    sys.exit(main())
