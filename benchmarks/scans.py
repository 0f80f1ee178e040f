#!/usr/bin/env python3
"""scans.py SUNDOG FOLDER: the time and memory to load DICOM series and USD instances, which it writes to FOLDER."""

import json
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

SIDE = 512


def element(tag: int, kind: str, value: bytes | str) -> bytes:
    data = value if isinstance(value, bytes) else value.encode()
    data += b"\0" * (len(data) % 2)
    size = struct.pack("<xxI" if kind == "OW" else "<H", len(data))
    return struct.pack("<HH", tag >> 16, tag & 0xFFFF) + kind.encode() + size + data


def write_series(folder: Path, slices: int) -> None:
    """A noisy CT of a trunk, with ribs and a winding vessel."""
    folder.mkdir(parents=True, exist_ok=True)
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    radius, random = np.hypot(x / 0.9, y / 0.7), np.random.default_rng(0)
    kind = element(0x00020002, "UI", "1.2.840.10008.5.1.4.1.1.2") + element(0x00020010, "UI", "1.2.840.10008.1.2.1")
    start = bytes(128) + b"DICM" + element(0x00020000, "UL", struct.pack("<I", len(kind))) + kind
    for z in range(slices):
        rib = np.hypot((radius - 0.85) * 200, z % 40 - 20)
        vessel = np.hypot(x - 0.3 * np.cos(z / 60), y - 0.3 * np.sin(z / 60)) * 256
        values = -1000 + 1040 * np.clip((1 - radius) * 100, 0, 1) + random.normal(0, 12, x.shape)
        values += 800 * np.clip((9 - rib) / 2, 0, 1) + 300 * np.clip((25 - vessel) / 2, 0, 1)
        words = {0x00280002: 1, 0x00280010: SIDE, 0x00280011: SIDE, 0x00280100: 16, 0x00280101: 16, 0x00280102: 15}
        parts = {tag: ("US", struct.pack("<H", word)) for tag, word in (words | {0x00280103: 1}).items()}
        parts |= {
            0x00080060: ("CS", b"CT"),
            0x0020000E: ("UI", b"1.2.3"),
            0x00200032: ("DS", f"0\\0\\{z * 0.7:.1f}".encode()),
            0x00200037: ("DS", b"1\\0\\0\\0\\1\\0"),
            0x00280004: ("CS", b"MONOCHROME2 "),
            0x00280030: ("DS", b"0.7\\0.7"),
            0x7FE00010: ("OW", values.astype("<i2").tobytes()),
        }
        (folder / f"{z}.dcm").write_bytes(start + b"".join(element(tag, *parts[tag]) for tag in sorted(parts)))


def write_instances(file: Path, count: int) -> None:
    places = ", ".join(f"({i % 1000 * 3}, 0, {i // 1000 * 3})" for i in range(count))
    file.write_text(
        f'#usda 1.0\ndef PointInstancer "points" {{\nint[] protoIndices = {[0] * count}\n'
        f'point3f[] positions = [{places}]\nrel prototypes = </points/cube>\ndef Cube "cube" {{}}\n}}\n'
    )


def measure(sundog: str, source: Path) -> None:
    stats, image = source.with_suffix(".json"), source.with_suffix(".png")
    started = time.perf_counter()
    subprocess.run(
        [sundog, "render", source, "--size=256x256", "--spp=1", "-q", "-o", image, "--stats", stats], check=True
    )
    seconds, facts = time.perf_counter() - started, json.loads(stats.read_text())
    figures = {key: round(facts[key], 2) for key in ("load_s", "build_s", "peak_resident_bytes", "scene_bytes")}
    print(json.dumps({"input": source.name, "whole_s": round(seconds, 2), **figures}))


def main() -> None:
    sundog, folder = sys.argv[1], Path(sys.argv[2])
    for slices in (100, 1000):
        write_series(folder / f"slices{slices}", slices)
        measure(sundog, folder / f"slices{slices}")
    for count in (100_000, 1_000_000):
        write_instances(folder / f"instances{count}.usda", count)
        measure(sundog, folder / f"instances{count}.usda")


if __name__ == "__main__":
    main()
