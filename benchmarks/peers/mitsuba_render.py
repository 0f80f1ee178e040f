"""mitsuba_render.py JOBS.json: renders the jobs of equal_error.py, on scenes from twin.py, with Mitsuba 3.

The time is that of Mitsuba's kernels alone, without loading, tracing its Python or compiling.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi


def rgb(color: list[float]) -> dict[str, Any]:
    return {"type": "rgb", "value": color}


def load_scene(folder: Path, scene: dict[str, Any]) -> Any:
    # Mitsuba counts a path's vertices and sundog its bounces. Both begin Russian roulette at the third.
    parts = {"integrator": {"type": "path", "max_depth": scene["render"]["max_depth"] + 1, "rr_depth": 3}}
    for index, entry in enumerate(scene["objects"]):
        material = entry["material"]
        bsdf = {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": rgb(material["color"])}}
        shape = {"type": "ply", "filename": str(folder / entry["file"]), "face_normals": True, "bsdf": bsdf}
        if any(material["emission"]):
            shape["emitter"] = {"type": "area", "radiance": rgb(material["emission"])}
        parts[f"shape{index}"] = shape
    for index, sun in enumerate(scene["lights"]):
        parts[f"sun{index}"] = {"type": "directional", "direction": sun["direction"], "irradiance": rgb(sun["color"])}
    if "file" in scene["environment"]:
        parts["sky"] = {"type": "envmap", "filename": str(folder / scene["environment"]["file"])}
    return mi.load_dict({"type": "scene"} | parts)


def make_sensor(camera: dict[str, Any], width: int, height: int) -> Any:
    pose = mi.ScalarTransform4f().look_at(camera["eye"], camera["target"], camera["up"])
    return mi.load_dict(
        {
            "type": "perspective",
            "fov": camera["fov"],
            "fov_axis": "smaller",
            "near_clip": 1e-4,
            "to_world": pose.scale([-1 if camera["left_handed"] else 1, 1, 1]),
            "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        }
    )


def render(scene: Any, sensor: Any, samples: int, seed: int) -> tuple[Any, float]:
    """The image, and the seconds that its kernels took."""
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        image = mi.render(scene, sensor=sensor, spp=samples, seed=seed)
        dr.eval(image)
        dr.sync_thread()
    return image, float(sum(kernel["execution_time"] for kernel in dr.kernel_history())) / 1e3


def main() -> None:
    mi.set_variant(os.environ.get("MITSUBA_VARIANT", "cuda_ad_rgb"))
    for job in json.loads(Path(sys.argv[1]).read_text()):
        path = Path(job["scene"])
        description = json.loads(path.read_text())
        scene, sensor = load_scene(path.parent, description), make_sensor(description["camera"], *job["size"])
        render(scene, sensor, job["spp"], 0)  # warms up
        times = []
        for seed in job["seeds"]:
            image, seconds = render(scene, sensor, job["spp"], seed)
            mi.Bitmap(image).write(f"{job['out']}-{seed}.pfm")
            times.append(seconds)
        Path(f"{job['out']}.json").write_text(json.dumps({"seconds": min(times), "version": mi.__version__}))


if __name__ == "__main__":
    main()
