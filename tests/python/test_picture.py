"""Lights, visibility, backgrounds, looks, names, turntables and videos."""

import os
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

import sundog
from samples import (
    CUBE,
    CUBE_FACES,
    FLOOR,
    QUAD,
    QUAD_FACES,
    first,
    moved,
    read_json,
    read_pfm,
    write_cubes,
    write_scene,
)
from sundog import Cameras, Material

ABOVE = Cameras.look_at([0, 9, 0], up=[0, 0, -1], ortho=0.02, size=4)
BESIDE = Cameras.look_at([0, 0.3, 3], ortho=0.002, size=4)
DOWNWARD = np.array([[1, 0, 0, 0], [0, 0, 1, 1], [0, -1, 0, 0], [0, 0, 0, 1]])
PAPER = {"color": 0.5, "type": "diffuse"}


def brightness(scene, cameras, **options):
    return np.asarray(scene.render(cameras, spp=512, **options).rgb).mean()


def test_an_area_light_gives_its_form_factor_seen_or_not(scene):
    scene.add_mesh(FLOOR, QUAD_FACES, material=Material(**PAPER))
    lamp = scene.add(sundog.AreaLight(2, DOWNWARD, 3))
    expected = 0.5 * 3 * 4 / np.pi * np.sqrt(0.5) * np.arctan(np.sqrt(0.5))
    from_below = Cameras.look_at([0, 0.5, 0], [0, 1, 0], up=[0, 0, 1], size=4)
    for lamp.visible, lamp.casts_shadow in [(True, True), (False, True), (True, False)]:
        assert brightness(scene, ABOVE) == pytest.approx(expected, rel=0.02)  # through its back
        assert brightness(scene, from_below) == pytest.approx(3 * lamp.visible)


def test_visibility_to_the_camera_and_to_shadows(scene):
    scene.environment = 1
    scene.add_mesh(FLOOR * 9, QUAD_FACES, material=Material(**PAPER))
    roof = scene.add_mesh(FLOOR, QUAD_FACES, pose=moved(y=1), material=Material(0, type="diffuse"))
    shaded = 0.5 * (1 - 4 / np.pi * np.sqrt(0.5) * np.arctan(np.sqrt(0.5)))
    for roof.visible, roof.casts_shadow, above, beside in [
        (True, True, 0, shaded),
        (False, True, shaded, shaded),
        (True, False, 0, 0.5),
        (False, False, 0.5, 0.5),
    ]:
        assert brightness(scene, ABOVE) == pytest.approx(above, abs=0.01)
        assert brightness(scene, BESIDE) == pytest.approx(beside, abs=0.01)
        assert (first(scene.render(ABOVE, spp=1)["object_id"]) == roof.id).all() == roof.visible
    scene.objects[0].material = Material(1, type="conductor")
    assert brightness(scene, ABOVE) == 0  # a mirror shows it all the same


def test_flags_and_scene_files_hide_alike(command):
    write_cubes()
    keys = {"camera": {"eye": [0, 3, 9]}, "render": {"size": [32, 32], "spp": 4, "ground": True}}
    cubes = [{"shape": "box", "translate": [x, 0, 0], "name": name} for x, name in [(-1, "a"), (1, "b")]]
    write_scene("plain.json", objects=cubes, **keys)
    write_scene("hidden.json", objects=[cubes[0] | {"visible": False}, cubes[1] | {"casts_shadow": False}], **keys)
    assert "chair" in command("render plain.json -o a.pfm --hide a,chair --no-shadow b")
    command("render hidden.json -o b.pfm"), command("render plain.json -o c.pfm")
    assert (read_pfm("a.pfm") == read_pfm("b.pfm")).all() and (read_pfm("a.pfm") != read_pfm("c.pfm")).any()


def test_a_studio_light_has_its_intensity_at_any_scale(scene):
    mesh = scene.add_mesh(QUAD, QUAD_FACES, material=Material(**PAPER))
    for scale in (1, 300):
        mesh.pose = moved(scale=scale)
        camera = Cameras.look_at([0, 0, 20 * scale], ortho=0.1 * scale, size=4)
        assert brightness(scene, camera, env=(0, 0, 0), light="0,0,1.6:60,0,2,0.1") == pytest.approx(
            0.5 * (1.6 + 1), rel=0.02
        )


@pytest.mark.parametrize("tone_map", ["agx", "neutral"])
def test_a_background_shows_as_given_and_gives_no_light(scene, tone_map):
    scene.add_mesh(CUBE, CUBE_FACES)
    camera = Cameras.orbit(30, size=(32, 24), radius=4)
    photo = np.random.default_rng(0).integers(0, 256, (24, 40, 3), "u1")
    cv2.imwrite("photo.png", photo[..., ::-1])
    plain = scene.render(camera, spp=8, tone_map=tone_map)
    inside, outside = first(plain.rgba)[..., 3] == 1, first(plain.rgba)[..., 3] == 0
    for background, shown in [
        ("#ff8010", [255, 128, 16]),
        ((1, 1, 1), 255),
        ("photo.png", photo[:, 4:36][outside]),
        (photo, photo[:, 4:36][outside]),
    ]:
        frames = scene.render(camera, spp=8, tone_map=tone_map, background=background)
        frames.save("a.png"), frames.save("a.pfm")
        assert (first(frames.srgb)[outside] == shown).all() and (
            cv2.imread("a.png", -1)[outside][:, ::-1] == shown
        ).all()
        assert (first(frames.rgb)[inside] == first(plain.rgb)[inside]).all() and (
            read_pfm("a.pfm") == first(frames.rgb)
        ).all()


def test_a_blurred_background_is_the_environment_under_a_gaussian(scene):
    sky = np.zeros((64, 128, 3))
    sky[:32] = 1
    scene.environment = sky
    image = first(
        scene.render(Cameras.look_at([0, 0, 1], panorama=True, size=(8, 90)), spp=16, background="blur:10").rgb
    )[:, :, 0]
    assert image[[20, 39, 40, 49, 50, 70]].mean(1) == pytest.approx([1, 0.864, 0.816, 0.184, 0.136, 0], abs=0.01)


def test_a_background_and_names_travel_in_shards(command):
    cv2.imwrite("photo.png", np.random.default_rng(0).integers(0, 256, (9, 9, 3), "u1"))
    job = f"render {write_cubes()} --size 16x12 --spp 4 --background photo.png --aov object-id --ids part"
    for ending in ("a.png", "0.film --shard 0/2", "1.film --shard 1/2"):
        command(f"{job} -o {ending}")
    assert "input" in command(f"{job} -o photo.png", status=1)
    Path("photo.png").unlink()
    command("merge 0.film 1.film -o b.png")
    for ending in ("png", "objects.json"):
        assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()


@pytest.mark.parametrize("sides", [(1, 1, 1), (0.1, 3, 0.1), (4, 0.2, 1), (1e-4, 1e-4, 1e-4)])
def test_a_product_stands_on_white_with_all_of_its_shadow(device, sides):
    write_scene(objects=[{"shape": "box", "scale": sides}])
    frames = sundog.render("scene.json", look="product", size=64, spp=64, device=device)
    image, is_floor = first(frames.srgb)[..., 1], first(frames["object_id"]) == 0
    assert min(image[[0, -1]].min(), image[:, [0, -1]].min()) == 255
    assert (image[is_floor] < 245).sum() > 10 and 100 < np.median(image[~is_floor]) < 230
    left, top, right, bottom = frames[0].objects[1].boxes
    assert max(right - left, bottom - top) > 40


def test_the_table_has_names_labels_poses_and_boxes(scene):
    pose = moved(0.25, 0.5, scale=1.5)
    pair = scene.add(write_cubes(), name="pair", label=3, normalize=True, pose=pose, ids="part")
    cube = scene.add_mesh(CUBE, CUBE_FACES, name="crate \u2764", label="box", pose=moved(-0.5, -0.5))
    scene.add_mesh(CUBE, CUBE_FACES, pose=moved(9))
    frames = scene.render(Cameras.look_at([0, 0, 4], ortho=2, size=16), spp=1)
    rows = {own.name: (own.id, own.label, *own.boxes, own.pixels) for own in frames[0].objects.values()}
    assert rows == {
        "pair/left": (pair.ids[0], 3, 4, 2, 8, 6, 16),
        "pair/right": (pair.ids[1], 3, 12, 2, 16, 6, 16),
        "crate \u2764": (cube.id, "box", 0, 8, 8, 16, 64),
    }
    assert len(frames.objects) == 4 and (frames.objects[cube.id].pose == cube.pose).all()


def test_a_named_file_is_one_object_with_its_own_pose(scene, data):
    car = scene.add(data / "gltf/ToyCar/glTF/ToyCar.gltf", normalize=True, pose=moved(0.1, scale=2))
    assert {own.name for own in scene.render(spp=1, size=8).objects.values()} == {"ToyCar", "Fabric", "Glass"}
    car.label = 7
    frames = scene.render(Cameras.orbit(size=32, radius=4), spp=1)
    assert list(frames.objects) == car.ids == np.unique(frames["object_id"])[1:].tolist()
    assert np.allclose(frames.objects[car.id].pose, car.pose)


def test_parts_have_ids_of_their_own_and_the_same_light():
    shapes = "".join(f'AttributeBegin Translate {x} 0 0 Shape "sphere" AttributeEnd\n' for x in (-2, 2))
    Path("a.pbrt").write_text("WorldBegin\n" + shapes)
    for file, names in [
        (write_cubes(), ["left", "right"]),
        (write_cubes("g.obj", "g"), ["left", "right"]),
        ("a.pbrt", ["sphere a.pbrt:2", "sphere a.pbrt:3"]),
    ]:
        whole, parts = (sundog.render(file, size=32, spp=2, ids=ids) for ids in (None, "part"))
        assert len(whole[0].objects) == 1 and [own.name for own in parts[0].objects.values()] == names
        assert np.allclose(whole.rgb, parts.rgb, atol=1e-4)


def test_a_spinning_turntable_shows_the_same_sides_under_fixed_lights(command):
    job = f"render {write_cubes()} --turntable 4 --size 48x48 --spp 2 --env sky --aov depth,position"
    command(f"{job} -o circle.pfm --poses circle.json"), command(f"{job} -o spin.pfm --spin --poses spin.json")
    circle, spin = (
        [
            read_pfm(f"{name}.{frame:04}{ending}")
            for frame in range(2)
            for ending in (".pfm", ".depth.pfm", ".position.pfm")
        ]
        for name in ("circle", "spin")
    )
    assert np.isclose(circle[4], spin[4], atol=1e-3).mean() > 0.995
    assert (spin[0][:4] == spin[3][:4]).all() and (circle[0][:4] != circle[3][:4]).any()
    frame = read_json("spin.json")["frames"][1]
    seen = (circle[4] > 0) & (spin[4] > 0)
    assert frame["file_path"] == "spin.0001.pfm" and np.allclose(
        circle[5][seen] @ np.array(frame["object_to_world"])[:3, :3].T, spin[5][seen], atol=1e-3
    )
    again = sundog.Scene()
    again.add("cubes.obj")
    assert (
        np.isclose(
            np.asarray(again.render(Cameras.load("spin.json"), spp=1, passes=["depth"])["depth"])[1], spin[4], atol=1e-3
        ).mean()
        > 0.995
    )


@pytest.mark.skipif(
    not shutil.which("ffmpeg") and not os.environ.get("SUNDOG_REQUIRE_SHARED"), reason="there is no ffmpeg"
)
@pytest.mark.parametrize("name", ["-a 100%d.mp4", "a.webm", "a.gif"])
def test_a_video_has_every_frame_and_its_colours(command, name):
    def decoded(file):
        raw = subprocess.run(
            ["ffmpeg", "-i", f"file:{file}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"],
            capture_output=True,
            check=True,
        ).stdout
        return np.frombuffer(raw, "u1").reshape(-1, 32, 48, 3).astype(int)

    job = f"render {write_cubes()} --turntable 5 --size 48x32 --spp 4 --background #2060c0"
    assert "warning" not in command(f"{job} --fps 10", f"--output={name}")
    assert sorted(path.name for path in Path().iterdir()) == sorted([name, "cubes.obj"])
    command(f"{job} -o f.png")
    frames = np.stack([cv2.imread(f"f.{frame:04}.png")[..., ::-1] for frame in range(5)])
    luma = [0.2126, 0.7152, 0.0722]  # a video has its chroma at half the resolution
    assert np.abs((decoded(name) - frames) @ luma).mean() < 3
    assert np.abs(decoded(name)[:, 0, 0] - [0x20, 0x60, 0xC0]).max() <= 3
    sundog.Scene().render(Cameras.orbit([0, 9, 18], size=(48, 32)), spp=1).save(name)
    assert len(decoded(name)) == 3


def test_a_missing_or_failing_ffmpeg_loses_nothing(command, monkeypatch):
    job = f"render {write_cubes()} --turntable 2 --size 8x8 --spp 1 -o a.mp4"
    monkeypatch.setenv("PATH", str(Path.cwd()))
    assert "needs the program ffmpeg" in command(job, status=1)
    Path("ffmpeg").write_text('#!/bin/sh\necho no such encoder\n[ "$4" = -version ]')
    Path("ffmpeg").chmod(0o755)
    Path("a.mp4").write_text("earlier")
    assert "no such encoder" in command(job, status=1)
    assert Path("a.mp4").read_text() == "earlier" and len(list(Path(".a.mp4.frames").glob("*.png"))) == 2
