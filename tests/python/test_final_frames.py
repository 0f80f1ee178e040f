"""Motion blur of files, layered EXRs, colour management and frame ranges."""

import gzip
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
import PyOpenColorIO
import pytest
from PIL import Image

import cryptomatte
import sundog
from samples import QUAD, QUAD_FACES, first, read_pfm, write_cubes, write_scene

SMALL = ("--size", "32x32", "-q")


def read_exr(path):
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return {name: channel.pixels for name, channel in file.channels().items()}, dict(file.header())


def layer(channels, prefix="", letters="RGB"):
    return np.stack([channels[prefix + letter] for letter in letters], -1)


def rms(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def expect_blur_is_mean(blurred, still):
    """blurred(seed) has 256 samples, and still(share, seed) has 4."""
    stills = [still((step + 0.5) / 64, step) for step in range(64)]
    mean, image = np.mean(stills, 0), blurred(0)
    noise = rms(image, blurred(1))
    assert rms(image, mean) < 2.5 * noise
    assert rms(np.mean(stills[:8], 0), mean) > 4 * noise


@pytest.mark.parametrize(
    ("model", "view"),
    [
        ("gltf/Fox/glTF-Binary/Fox.glb", "--animation Run --eye 160,60,60 --target 0,35,0"),
        ("gltf/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb", "--eye 3,3,4 --target 0,0,0 --fps 2"),
        ("gltf/InterpolationTest/glTF-Binary/InterpolationTest.glb", "--eye 0,4,14 --target 0,4,0 --fps 4"),
    ],
)
def test_an_animation_blurs_as_the_mean_of_its_poses(run, data, device, model, view):
    rate = float(view.partition("--fps")[2] or 24)

    def shot(*more):
        run("render", data / model, *view.split(), "--env", "1,1,1", "--device", device, *SMALL, "-o", "a.pfm", *more)
        return read_pfm("a.pfm")

    expect_blur_is_mean(
        lambda seed: shot("--at", 0.6, "--shutter", "0,2", "--spp", 256, "--seed", seed),
        lambda share, seed: shot("--at", 0.6 + 2 * share / rate, "--spp", 4, "--seed", seed),
    )


def test_pbrt_moves_shapes_instances_and_cameras_within_its_shutter(run, device):
    def shot(moved, *more):
        Path("a.pbrt").write_text(f"""
            TransformTimes 0 4
            LookAt 0 0 6  0 0 0  0 1 0  {moved("Translate 0 {} 0", 1)}
            Camera "perspective" "float fov" 40 "float shutteropen" 1 "float shutterclose" 2
            WorldBegin
            LightSource "infinite"
            ObjectBegin "ball" Shape "sphere" "float radius" 0.4 ObjectEnd
            AttributeBegin {moved("Translate {} 0 0", 4)} ObjectInstance "ball" AttributeEnd
            {moved("Rotate {} 0 0 1", 160)}
            Shape "trianglemesh" "point3 P" [0 0 0  2 0 0  2 1 0]""")
        run("render", "a.pbrt", "--device", device, *SMALL, "-o", "a.pfm", *more)
        return read_pfm("a.pfm")

    def at_the_end(text, amount):
        return f"ActiveTransform EndTime {text.format(amount)} ActiveTransform All"

    expect_blur_is_mean(
        lambda seed: shot(at_the_end, "--spp", 256, "--seed", seed),
        lambda share, seed: shot(lambda text, end: text.format(end * (1 + share) / 4), "--spp", 4, "--seed", seed),
    )


def test_motion_vectors_warp_a_frame_into_the_next(run, data):
    """What is seen arrives within the next outline. The device tests check each vector against geometry."""
    view = "--animation Walk --eye 160,60,60 --target 0,35,0 --size 400x400 --spp 1 --aov motion,position,depth -q"
    run("render", data / "gltf/Fox/glTF-Binary/Fox.glb", *view.split(), "--frames", "3-4", "-o", "f.#.exr")
    (now, _), (later, _) = read_exr("f.3.exr"), read_exr("f.4.exr")
    flow = layer(now, "motion.", "XY")
    x, y = np.meshgrid(np.arange(400, dtype="f"), np.arange(400, dtype="f"))
    covered = cv2.dilate((later["depth.Z"] > 0).astype("f"), np.ones((3, 3)))
    arrives = cv2.remap(covered, x + flow[..., 0], y + flow[..., 1], cv2.INTER_NEAREST)[now["depth.Z"] > 0]
    assert np.abs(flow).max() > 5
    assert arrives.mean() > 0.999 > covered[now["depth.Z"] > 0].mean() + 0.02


def write_quad(path, shift, faces=QUAD_FACES):
    lines = [f"v {x + shift} {y} {z}" for x, y, z in QUAD] + ["f {} {} {}".format(*face) for face in faces + 1]
    Path(path).write_text("\n".join(lines) + "\n")


def test_a_sequence_of_meshes_moves_unless_its_topology_changes(run):
    for frame in range(1, 6):
        write_quad(f"q.{frame:04}.obj", frame / 4, QUAD_FACES[: 1 if frame == 5 else 2])
    view = "--eye 0,0,5 --target 0,0,0 --ortho 8 --size 32x32 --spp 1 --aov motion --frames 1-5x3 -o m.$F2.exr"
    assert "q.0004.obj: a mesh's topology changes" in run("render", "q.$F4.obj", *view.split())
    assert sorted(path.name for path in Path().glob("m.*")) == ["m.01.exr", "m.04.exr"]
    assert layer(read_exr("m.01.exr")[0], "motion.", "XY")[16, 16] == pytest.approx([1, 0], abs=1e-4)


def test_a_turntable_moves_alike_whether_the_camera_or_the_subject_turns(run):
    for name, more in ("a", []), ("b", ["--spin"]):
        run(
            "render",
            write_cubes(),
            "--turntable",
            12,
            "--aov",
            "motion,depth",
            *SMALL,
            "--spp",
            1,
            *more,
            "-o",
            f"{name}#.exr",
        )
    a, b = read_exr("a5.exr")[0], read_exr("b5.exr")[0]
    seen = (a["depth.Z"] > 0) & (b["depth.Z"] > 0)
    assert np.abs(a["motion.X"][seen]).max() > 2
    assert a["motion.X"][seen] == pytest.approx(b["motion.X"][seen], abs=0.02)


def test_objects_and_cameras_move_from_python(scene):
    card = scene.add_mesh(QUAD, QUAD_FACES)
    camera = sundog.Cameras.look_at([0, 0, 5], ortho=4, size=16)
    card.velocity = (1, 0, 0)
    flow = first(
        scene.render(camera, spp=1, passes=["motion"], eye_velocity=(0, 1, 0), target_velocity=(0, 1, 0))["motion"]
    )
    assert flow[8, 8] == pytest.approx([4, 4], abs=1e-3)
    alpha = first(scene.render(camera, spp=256, shutter=2, filter="box")["alpha"])
    assert alpha[8] == pytest.approx(1 - np.abs(np.arange(16) - 7.5) / 8, abs=0.02)
    card.is_holdout = True
    assert not first(scene.render(camera, spp=1, transparent=True).rgba).any()


def test_what_cannot_be_blurred_or_walked_is_a_warning(run, data):
    assert "no velocity grid" in run(
        "render", data / "volumes/gaffer_sphere.vdb", "--shutter", 1, *SMALL, "-o", "a.png"
    )
    assert "nothing moves" in run("render", write_cubes(), "--shutter", 1, *SMALL, "--spp", 1, "-o", "a.png")
    scene = write_scene(objects=[{"shape": "quad", "material": {"type": "principled", "subsurface": 1}}])
    assert "open" in run("render", scene, *SMALL, "--spp", 1, "-o", "a.png")
    assert "rec709, acescg, rec2020" in run("render", scene, "--color-space", "p3", "-o", "a.exr", status=2)
    assert "environment" in run("render", scene, "--light-groups", "key", "-o", "a.exr", status=1)


@pytest.fixture
def shot():
    glass = {"type": "principled", "transmission": 1, "solid": True, "roughness": 0}
    return write_scene(
        objects=[
            {"file": write_cubes(), "ids": "part", "velocity": [0, 0.3, 0]},
            {"shape": "sphere", "radius": 0.4, "translate": [0.4, 0, 1], "name": "bille é", "material": glass},
        ],
        lights=[{"type": "point", "position": [0, 3, 3], "intensity": 9, "name": "key"}],
        environment={"color": [0.2, 0.3, 0.4]},
        camera={"eye": [0, 1, 5]},
        render={"size": [32, 24], "spp": 16, "shutter": 1},
    )


@pytest.mark.parametrize("more", [[], ["--color-space", "acescg", "--background", "1,0,0", "--spectral"]])
def test_the_layers_of_an_exr_add_up_also_from_shards(run, shot, more):
    flags = ["render", shot, "--aov", "light,cryptomatte,motion", "--light-groups", "key", "-q", *more]
    run(*flags, "-o", "a.exr")
    channels, _ = read_exr("a.exr")
    names = [name[:-1] for name in channels if name.endswith(".R")]
    for is_group, count in (False, 10), (True, 2):
        parts = [layer(channels, name) for name in names if name.startswith("light_") == is_group]
        assert len(parts) == count
        assert sum(parts) == pytest.approx(layer(channels), rel=1e-4, abs=1e-6)
    for index in range(2):
        run(*flags, "--shard", f"{index}/2", "-o", f"{index}.film")
    run("merge", "0.film", "1.film", "-o", "b.exr")
    assert Path("a.exr").read_bytes() == Path("b.exr").read_bytes()


def test_a_cryptomatte_gives_an_objects_coverage(run, shot):
    run("render", shot, "--aov", "cryptomatte", "--half", "--compression", "piz", "-q", "-o", "a.exr")
    names = {"left", "right", "bille é"}
    for name in names:
        run("render", shot, "--holdout", ",".join(names - {name}), "--aov", "alpha", "-q", "-o", "b.exr")
        coverage = read_exr("b.exr")[0]["alpha.A"]
        assert ((coverage > 0) & (coverage < 1)).any()
        assert cryptomatte.extract("a.exr", name) == pytest.approx(coverage, abs=1e-6)


def test_an_exr_has_its_precision_primaries_and_camera(run, shot):
    run("render", shot, "-q", "-o", "a.exr")
    flags = "--half --compression zips --color-space acescg --aov position,depth -q -o b.exr"
    run("render", shot, *flags.split())
    channels, header = read_exr("b.exr")
    assert (channels["R"].dtype, channels["depth.Z"].dtype) == (np.float16, np.float32)
    assert header["compression"] == OpenEXR.ZIPS_COMPRESSION
    assert np.ravel(header["chromaticities"]) == pytest.approx(
        [0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767]
    )
    expected = layer(read_exr("a.exr")[0])
    config = PyOpenColorIO.Config.CreateFromBuiltinConfig("cg-config-latest")
    config.getProcessor("Linear Rec.709 (sRGB)", "ACEScg").getDefaultCPUProcessor().applyRGB(expected)
    assert layer(channels) == pytest.approx(expected, rel=2e-3, abs=1e-5)
    rows, columns = np.nonzero(channels["depth.Z"])
    points = np.c_[layer(channels, "position.", "XYZ")[rows, columns], np.ones(len(rows))]
    assert (points @ header["worldToCamera"])[:, 2] == pytest.approx(channels["depth.Z"][rows, columns], rel=1e-4)
    ndc = points @ header["worldToNDC"]
    assert ndc[:, :2] / ndc[:, 3:] * [32, 24] == pytest.approx(np.c_[columns, rows] + 0.5, abs=1e-2)
    assert "gets zip" in run("render", shot, "--compression", "dwaa", "--aov", "depth", "-q", "-o", "c.exr")
    assert (read_exr("c.exr")[0]["depth.Z"] == channels["depth.Z"]).all()


def test_a_view_is_that_of_open_color_io(run, shot):
    config = PyOpenColorIO.Config.CreateFromBuiltinConfig("cg-config-v1.0.0_aces-v1.3_ocio-v2.1")
    Path("aces.ocio").write_text(config.serialize())
    run("render", shot, "-q", "-o", "a.pfm")
    run("render", shot, "--ocio", "aces.ocio", "--exposure", 1, "-q", "-o", "a.png")
    expected, display = 2 * read_pfm("a.pfm"), config.getDefaultDisplay()
    view = config.getProcessor(
        "Linear Rec.709 (sRGB)", display, config.getDefaultView(display), PyOpenColorIO.TRANSFORM_DIR_FORWARD
    )
    view.getDefaultCPUProcessor().applyRGB(expected)
    assert np.asarray(Image.open("a.png")) == pytest.approx(255 * expected.clip(0, 1), abs=1.5)
    assert "Un-tone-mapped" in run("render", shot, "--ocio", "aces.ocio", "--ocio-view", "x", "-o", "a.png", status=1)


def test_png_and_jpeg_say_that_they_are_srgb(run, shot):
    for name in "a.png", "a.jpg":
        run("render", shot, "-q", "-o", name)
    assert "srgb" in Image.open("a.png").info
    assert Image.open("a.jpg").getexif().get_ifd(0x8769)[0xA001] == 1


def test_a_velocity_grid_moves_its_volume_even_if_it_is_unsound(run):
    Path("a.vdb").write_bytes(
        gzip.decompress((Path(__file__).parents[1] / "formats/volume/fixtures/flows.vdb.gz").read_bytes())
    )

    def shot(*more):
        view = "--eye 0.5,0.5,5 --target 0.5,0.5,0 --ortho 4 --shutter 1 --spp 64 --transparent --aov motion -o a.exr"
        said = run("render", "a.vdb", *view.split(), *SMALL, *more)
        channels, _ = read_exr("a.exr")
        assert np.isfinite(layer(channels)).all()
        return said, channels["A"], layer(channels, "motion.", "XY")[16, 16]

    said, alpha, flow = shot()
    assert not said
    assert flow == pytest.approx([4, -2], abs=0.01)
    assert (shot("--velocity-grid", "wind")[1] == alpha).all()
    assert (shot("--fps", 48, "--velocity-scale", 2)[1] == alpha).all()
    assert (
        rms(shot("--velocity-grid", "none", "--velocity", "0.5,0.25,0")[1], alpha)
        < 0.02
        < rms(shot("--velocity-grid", "none")[1], alpha)
    )
    for grid, warning in ("broken", "NaN"), ("wild", "slowed"), ("absent", '"vel"'):
        said, other, _ = shot("--velocity-grid", grid)
        assert warning in said
        assert other.sum() > alpha.sum() / 2


def test_a_bending_polygon_and_split_normals_are_no_change_of_topology(run, data):
    for frame, corner in enumerate(["1 1", "-0.5 -0.5"]):
        Path(f"q{frame}.obj").write_text(f"v -1 1 0\nv -1 -1 0\nv 1 -1 0\nv {corner} 0\nf 1 2 3 4\n")
    flags = ["--aov", "motion", "--spp", 1, *SMALL, "-o", "a#.exr"]
    assert not run("render", "q#.obj", "--frames", 0, *flags)
    assert "topology" not in run(
        "render", data / "fbx/maya_game_sausage_7500_binary_wiggle.fbx", "--frames", "0-12", *flags
    )
