"""Where things land in the image, against OpenCV and closed forms."""

import cv2
import numpy as np
import pytest

import sundog
from samples import CUBE, CUBE_FACES, first, moved, read_pfm, write_cubes, write_scene

SIZE = (96, 64)
K = np.array([[80, 0, 41.3], [0, 85, 36.9], [0, 0, 1]])
TURN, SHIFT = np.array([0.3, -0.5, 0.2]), np.array([0.2, -0.1, 0.4])
POSE = np.block([[cv2.Rodrigues(TURN)[0], SHIFT[:, None]], [np.eye(4)[3:]]])
CENTRES = np.stack(np.meshgrid(np.arange(SIZE[0]), np.arange(SIZE[1])), axis=-1)
LENSES = [
    None,
    [-0.2, 0.05, 0.004, -0.003],
    [0.15, -0.1, -0.002, 0.005, 0.02],
    [0.5, -0.2, 0.001, 0.002, 0.01, 0.7, -0.1, 0.02],
    [-0.1, 0.02, 0.001, 0.002, 0, 0.1, 0, 0, 0.01, -0.004, -0.008, 0.003],
]


@pytest.fixture
def room(scene):
    scene.add_mesh(CUBE * 10, CUBE_FACES)
    return scene


def seen_points(scene, cameras):
    return first(scene.render(cameras, spp=1, max_depth=0, passes=["position"])["position"]).astype(float)


@pytest.mark.parametrize("lens", LENSES)
def test_points_land_where_opencv_projects_them(room, lens):
    points = seen_points(room, sundog.Cameras.from_opencv(K, POSE, SIZE, lens))
    projected = cv2.projectPoints(points.reshape(-1, 3), TURN, SHIFT, K, np.array(lens or [0.0] * 4))[0]
    assert np.abs(projected.reshape(CENTRES.shape) - CENTRES).max() < 0.005


def test_a_fisheye_is_opencvs(room):
    lens, wide = np.array([-0.03, 0.01, -0.002, 0.0003]), K * [[0.6], [0.6], [1]] + [[0, 0, 20], [0, 0, 10], [0, 0, 0]]
    points = seen_points(room, sundog.Cameras.from_opencv(wide, POSE, SIZE, lens, fisheye=True))
    projected = cv2.fisheye.projectPoints(points.reshape(1, -1, 3), TURN, SHIFT, wide, lens)[0]
    assert np.abs(projected.reshape(CENTRES.shape) - CENTRES).max() < 0.005


def test_the_colour_lands_there_too(scene):
    point = np.linalg.inv(POSE)[:3] @ [0.9, -0.6, 2, 1]
    scene.add_mesh(CUBE * 0.06 + point, CUBE_FACES, material=sundog.Material(emission=1))
    image = first(scene.render(sundog.Cameras.from_opencv(K, POSE, SIZE, LENSES[1]), spp=256, max_depth=0).rgb)[..., :1]
    expected = cv2.projectPoints(point, TURN, SHIFT, K, np.array(LENSES[1]))[0].ravel()
    assert np.abs((image * CENTRES).sum((0, 1)) / image.sum() - expected).max() < 0.05


def test_a_panorama_is_equirectangular(room):
    frames = room.render(
        sundog.Cameras.look_at([0, 0, 0], [0, 0, -1], size=SIZE, panorama=True), spp=1, passes=["position", "depth"]
    )
    east, south = np.moveaxis(((CENTRES + 0.5) / SIZE - 0.5) * [2 * np.pi, np.pi], -1, 0)
    ways = np.stack([np.cos(south) * np.sin(east), -np.sin(south), -np.cos(south) * np.cos(east)], axis=-1)
    assert np.abs(first(frames["position"]) - ways * first(frames["depth"])[..., None]).max() < 1e-3


def test_a_fisheye_is_equidistant_and_clear_outside_its_circle(room):
    frames = room.render(
        sundog.Cameras.look_at([0, 0, 0], [0, 0, -1], size=SIZE, fisheye=220),
        spp=4,
        transparent=True,
        passes=["position", "depth"],
    )
    radius = np.linalg.norm(CENTRES + 0.5 - np.divide(SIZE, 2), axis=-1) / 32
    inside = radius < 0.999
    angle = np.degrees(np.arccos(-first(frames["position"])[inside][:, 2] / first(frames["depth"])[inside]))
    assert np.abs(angle - 110 * radius[inside]).max() < 0.02
    assert not first(frames.rgba)[radius > 1.1].any() and (first(frames.rgba)[radius < 0.9, 3] == 1).all()


def test_nothing_shows_beyond_the_fold_of_a_barrel(room):
    depth = first(
        room.render(sundog.Cameras.from_opencv(K, POSE, SIZE, [-0.6, 0, 0, 0]), spp=1, passes=["depth"])["depth"]
    )
    radius = np.linalg.norm((CENTRES - K[:2, 2]) / K.diagonal()[:2], axis=-1) / (2 / 3 / np.sqrt(1.8))
    assert depth[radius < 0.995].all() and not depth[radius > 1.005].any()


def test_an_orthographic_camera_has_its_size(room):
    points = seen_points(room, sundog.Cameras.look_at([0, 0, 0], [0, 0, -1], size=SIZE, ortho=2))
    assert np.allclose(points[..., :2], (CENTRES + 0.5 - np.divide(SIZE, 2)) * [1, -1] / 32, atol=1e-5)


def test_any_camera_tells_its_opencv_matrices(room):
    cameras = sundog.Cameras.orbit([0, 90], 20, 2, SIZE, fov=50)
    assert np.allclose(
        np.linalg.inv(cameras.world_to_camera[1])[:3, 3], [2 * np.cos(np.radians(20)), 2 * np.sin(np.radians(20)), 0]
    )
    again = sundog.Cameras.from_opencv(cameras.K, cameras.world_to_camera, SIZE)
    assert np.allclose(seen_points(room, cameras[1]), seen_points(room, (cameras + again)[3:]), atol=1e-4)


def test_flags_scene_files_and_python_give_the_same_bits(scene, device, command):
    scene.add(write_cubes())
    pose, lens = POSE @ moved(z=4), LENSES[2]
    expected = first(scene.render(sundog.Cameras.from_opencv(K, pose, SIZE, lens), spp=2, env="sky").rgb)
    flags = [
        f"--{name}={','.join(map(str, np.ravel(value).tolist()))}"
        for name, value in [("intrinsics", K), ("world-to-camera", pose), ("distortion", lens)]
    ]
    command(f"render cubes.obj -o a.pfm --size 96x64 --spp 2 --env sky --device {device}", *flags)
    write_scene(
        objects=[{"file": "cubes.obj"}],
        render={"size": SIZE},
        camera={"intrinsics": K.tolist(), "world_to_camera": pose.tolist(), "distortion": lens},
    )
    command(f"render scene.json -o b.pfm --spp 2 --env sky --device {device}")
    assert expected.std() > 0.05 and (read_pfm("a.pfm") == expected).all() and (read_pfm("b.pfm") == expected).all()
    # At a third of the size, the intrinsics shrink with the image.
    whole, small = (
        first(sundog.render("scene.json", spp=1, passes=["depth"], size=size)["depth"]) for size in (None, (48, 32))
    )
    assert abs((whole > 0).mean() - (small > 0).mean()) < 0.01


@pytest.mark.parametrize(
    ("azimuth", "elevation", "margin"), [(0, 0, 0.1), (70, 35, 0.25), (-140, -50, 0), (30, 90, 0.05)]
)
def test_framing_follows_the_azimuth_elevation_and_margin(azimuth, elevation, margin):
    frames = sundog.render(write_cubes(), azimuth=azimuth, elevation=elevation, margin=margin, size=(200, 160), spp=1)
    way = sundog.Cameras.orbit(azimuth, elevation).world_to_camera[0, :3, :3]
    assert np.allclose(frames.cameras.world_to_camera[0, :3, :3], way, atol=1e-5)
    left, top, right, bottom = frames[0].objects[1].boxes
    assert abs(left - (200 - right)) <= 2 and abs(top - (160 - bottom)) <= 2
    assert min(left / 200, top / 160) == pytest.approx(margin, abs=0.01)


@pytest.mark.parametrize(
    "flags",
    [
        "--eye 1,2,3 --azimuth 5",
        "--fov 30 --fisheye 180",
        "--intrinsics 0,1,2,3",
        "--distortion 1,2,3",
        "--world-to-camera 2,0,0,0,0,2,0,0,0,0,2,0",
    ],
)
def test_cameras_that_make_no_sense_are_refused(command, flags):
    assert flags.split()[0] in command(f"render builtin:cornell {flags}", status=2)
