#!/usr/bin/env python3
"""Gets the benchmark's public scenes from pinned commits, with git. What the folder has already is left as it is.

Each file keeps its own licence, and DamagedHelmet's forbids commercial use.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

DEFAULT_FOLDER = Path("build/benchmark-data")


class Source(NamedTuple):
    repository: str
    commit: str
    path: str


class Asset(NamedTuple):
    source: Source
    credit: str
    #: JPEG files by name, each of which takes the place of the scene's TGA file of that name.
    textures: tuple[tuple[str, Source], ...] = ()


def bitterli(path: str) -> Source:
    return Source("gonsolo/bitterli", "dc0bfae2c8", path)


def ajar_texture(name: str) -> Source:
    return Source("niklassanden/ReSTIR_GI_DR", "4e71bd940e", f"scenes/veach-ajar/textures/{name}.jpg")


ASSETS = {
    "scenes/classroom": Asset(
        bitterli("classroom/pbrt"),
        "NovaZeeke, converted by Benedikt Bitterli; CC BY",
        (("blackboard", bitterli("classroom/tungsten/textures/blackboard.jpg")),),
    ),
    "scenes/coffee": Asset(bitterli("coffee/pbrt"), "cekuhnen, converted by Benedikt Bitterli; CC BY"),
    "scenes/kitchen": Asset(
        bitterli("kitchen/pbrt"),
        "Jay-Artist, converted by Benedikt Bitterli; CC BY",
        (("wood", Source("Tom94/practical-path-guiding", "effbd1934a", "scenes/kitchen/textures/wood.jpg")),),
    ),
    "scenes/veach-ajar": Asset(
        bitterli("veach-ajar/pbrt"),
        "Benedikt Bitterli; CC0",
        (
            ("Good Textures_005844", ajar_texture("Good Textures_005844")),
            ("landscape-with-a-lake", ajar_texture("landscape-with-a-lake-full-res")),
        ),
    ),
    "scenes/volumetric-caustic": Asset(bitterli("volumetric-caustic/pbrt"), "Benedikt Bitterli; CC0"),
    "gltf/DamagedHelmet/glTF-Binary": Asset(
        Source("DRx3D/glTF-Sample-Assets-OLD", "02d48689ce", "Models/DamagedHelmet/glTF-Binary"),
        "ctxwing and theblueturtle_; CC BY 4.0 and CC BY-NC 4.0",
    ),
    "env/venice_sunset_1k.hdr": Asset(
        Source("pmndrs/drei-assets", "456060a26b", "hdri/venice_sunset_1k.hdr"), "Poly Haven; CC0"
    ),
    "volumes/wdas_cloud_sixteenth.vdb": Asset(
        Source("olir/vdb2exr", "76c3228bb7", "Testdata/wdas_cloud_sixteenth.vdb"),
        "Walt Disney Animation Studios, (c) 2017 Disney Enterprises, Inc.; CC BY-SA 3.0",
    ),
    "volumes/teapot_cloud.nvdb": Asset(
        Source("shadeops/pbrt-v4-volumes", "a0854a4266", "scenes/teapot_cloud/geometry/teapot_cloud-RENDER-0.85.nvdb"),
        "shadeops; CC0",
    ),
}


class FetchError(Exception):
    """One asset cannot be had; the others go on."""


def git(*arguments: object) -> None:
    words = ["git", *map(str, arguments)]
    done = subprocess.run(words, env=os.environ | {"GIT_TERMINAL_PROMPT": "0"}, capture_output=True, text=True)
    if done.returncode != 0:
        raise FetchError(f"{' '.join(words)}: {done.stderr.strip()}")


def check_out(source: Source, host: str, clones: Path) -> Path:
    """A clone without blobs downloads only the files that are checked out."""
    clone = clones / source.repository
    if not clone.exists():
        git("clone", "--quiet", "--filter=blob:none", "--no-checkout", "--", f"{host}/{source.repository}", clone)
    git("-C", clone, "checkout", "--quiet", source.commit, "--", source.path)
    found = clone / source.path
    for file in filter(Path.is_file, (found, *found.rglob("*"))):
        if file.read_bytes().startswith(b"version https://git-lfs"):
            raise FetchError(f"{file.relative_to(clones)} is kept in Git LFS: install git-lfs, and run this again")
    return found


def fetch(asset: Asset, destination: Path, host: str, clones: Path) -> None:
    """The destination appears only when it is whole."""
    found = check_out(asset.source, host, clones)
    for name, source in asset.textures:
        shutil.copyfile(check_out(source, host, clones), found / "textures" / f"{name}.jpg")
        scene = found / "scene-v4.pbrt"
        scene.write_bytes(scene.read_bytes().replace(f"/{name}.tga".encode(), f"/{name}.jpg".encode()))
    destination.parent.mkdir(parents=True, exist_ok=True)
    found.rename(destination)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER, help="(default: %(default)s)")
    parser.add_argument("--host", default="https://github.com", help="or a mirror with the same OWNER/NAME paths")
    arguments = parser.parse_args()
    missing = {name: asset for name, asset in ASSETS.items() if not (arguments.folder / name).exists()}
    if not missing:
        return 0
    arguments.folder.mkdir(parents=True, exist_ok=True)
    failures = 0
    with tempfile.TemporaryDirectory(dir=arguments.folder) as clones:
        for name, asset in missing.items():
            print(f"{name}, by {asset.credit}", flush=True)
            try:
                fetch(asset, arguments.folder / name, arguments.host, Path(clones))
            except (FetchError, OSError) as error:
                print(f"{name}: {error}", file=sys.stderr)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
