"""Arrays in and out, edits, and what a scene saves."""

import gc
import json
import pickle
import weakref
from pathlib import Path

import cv2
import numpy as np
import pytest

import sundog
from samples import CUBE, CUBE_FACES, FLOOR, QUAD, QUAD_FACES, QUAD_UV, first, moved, read_pfm, write_cubes

FRONT = sundog.Cameras.look_at([0, 0, 4], ortho=2, size=8)
AROUND = sundog.Cameras.orbit([10, 100, 200], 25, 5, (40, 30))


class Exported:
    """Has DLPack and nothing else."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def depth_of(scene, cameras=FRONT):
    return first(scene.render(cameras, spp=1, passes=["depth"])["depth"])


def test_results_have_their_shapes_and_types(scene):
    scene.add_mesh(CUBE, CUBE_FACES)
    frames = scene.render(AROUND, spp=2, passes=["depth", "camera_normal", "object_id"])
    for name, tail, kind in [
        ("rgb", (3,), "f4"),
        ("rgba", (4,), "f4"),
        ("srgb", (3,), "u1"),
        ("depth", (), "f4"),
        ("camera_normal", (3,), "f4"),
        ("object_id", (), "i4"),
    ]:
        array = np.asarray(frames[name])
        assert array.shape == frames[name].shape == (3, 30, 40, *tail) and array.dtype == frames[name].dtype == kind
        assert frames[name].device == scene.device and (np.asarray(frames[-1][name]) == array[2]).all()
    assert (np.asarray(frames.rgba)[..., :3] == np.asarray(frames.rgb)).all()
    assert first(frames.rgba)[0, 0, 3] == 0 and first(frames.rgba)[15, 20, 3] == 1
    with pytest.raises(KeyError, match="albedo"):
        frames["albedo"]


@pytest.mark.parametrize(
    "convert",
    [
        np.float16,
        np.float64,
        np.int8,
        np.asfortranarray,
        np.ndarray.tolist,
        Exported,
        memoryview,
        lambda a: a.astype(">f4"),
        lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: np.rec.fromarrays([a, np.zeros(4, "u1")], dtype=[("p", "f4", 3), ("flag", "u1")])["p"],
    ],
)
def test_any_type_and_stride_gives_the_same_mesh(scene, convert):
    vertices = QUAD + np.float32([1, 1, 2])
    assert (scene.add_mesh(convert(vertices), QUAD_FACES.astype("u2")).vertices == vertices).all()
    assert (depth_of(scene) == np.kron([[0, 2], [0, 0]], np.ones((4, 4)))).all()


@pytest.mark.parametrize("kind", ["u1", "u2", "f4"])
def test_a_texture_has_its_rows_from_the_top(scene, kind):
    corners = np.array([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 0]]])
    texture = (corners.repeat(8, 0).repeat(8, 1) * (1 if kind == "f4" else np.iinfo(kind).max)).astype(kind)
    scene.add_mesh(QUAD, QUAD_FACES, uv=QUAD_UV, material=sundog.Material(color=texture))
    albedo = first(scene.render(FRONT, spp=1, filter="box", passes=["albedo"])["albedo"])
    assert np.allclose(albedo[1::5, 1::5], corners, atol=1e-3)


def test_a_volume_follows_beer_and_lambert(scene):
    density = np.zeros((10, 20, 30))
    density[:, 10:, :15] = 0.5
    smoke = scene.add_volume(density, spacing=0.1, density_scale=3, albedo=0)
    camera = sundog.Cameras.look_at([1.5, 1, 5], [1.5, 1, 0], ortho=2, size=(6, 4))

    def passed():
        return first(scene.render(camera, spp=4096, env=(1, 1, 1), filter="box").rgb)[::3, ::5, 0]

    assert np.allclose(passed(), [[np.exp(-1.5), 1], [1, 1]], atol=0.02)
    smoke.density, smoke.density_scale = density[:, ::-1, ::-1], 1
    assert np.allclose(passed(), [[1, 1], [1, np.exp(-0.5)]], atol=0.02)


def test_edits_give_what_a_fresh_scene_does(device):
    def build(height, roughness, turn):
        scene = sundog.Scene(device)
        scene.environment = sundog.Environment("sky", rotation=turn)
        cube = scene.add_mesh(
            CUBE * [1, height, 1],
            CUBE_FACES,
            pose=moved(y=height),
            material=sundog.Material(metallic=1, roughness=roughness),
        )
        return scene, cube, scene.add(sundog.AreaLight(2, position=(0, 3, 1), intensity=height))

    scene, cube, lamp = build(1, 0.1, 0)
    before = np.asarray(scene.render(AROUND, spp=16).rgb)
    extra = scene.add(cube, pose=moved(x=2))
    cube.vertices, cube.pose, cube.material.roughness = CUBE * [1, 0.5, 1], moved(y=0.5), 0.4
    lamp.intensity, scene.environment.rotation = 0.5, 120
    scene.render(AROUND, spp=1)
    scene.remove(extra)
    edited, fresh = (np.asarray(one.render(AROUND, spp=16).rgb) for one in (scene, build(0.5, 0.4, 120)[0]))
    assert np.abs(edited - fresh).mean() < 1e-5 and np.abs(edited - before).mean() > 1e-3


def test_many_poses_are_set_together_or_not_at_all(scene):
    cubes = [scene.add_mesh(CUBE, CUBE_FACES)]
    cubes += [scene.add(cubes[0]) for _ in range(3)]
    poses = np.stack([moved(x, y, scale=0.5) for y in (0.5, -0.5) for x in (-0.5, 0.5)])
    scene.set_poses(cubes, poses)
    with pytest.raises(ValueError, match="poses"):
        scene.set_poses(cubes, [np.eye(4)] * 3 + [moved(scale=0)])
    assert (first(scene.render(FRONT, spp=1)["object_id"])[2::4, 2::4].ravel() == [cube.id for cube in cubes]).all()


def test_a_result_outlives_its_scene_and_later_renders(device):
    scene = sundog.Scene(device)
    cube = scene.add_mesh(CUBE, CUBE_FACES)
    kept = scene.render(AROUND, spp=1).rgb
    copy = np.array(kept)
    shared = np.from_dlpack(kept) if device == "cpu" else kept
    for step in range(5):
        cube.pose = moved(step)
        scene.render(AROUND, spp=1, seed=step)
    del scene, cube, kept
    gc.collect()
    assert (np.asarray(shared) == copy).all()


@pytest.mark.parametrize(
    "name",
    [
        "gltf/Duck/glTF-Draco/Duck.gltf",
        "meshes/spider/spider.obj",
        "volumes/openvdb_smoke.vdb",
        "scenes/cornell-box/scene-v4.pbrt",
    ],
)
@pytest.mark.filterwarnings("ignore::sundog.RenderWarning")
def test_the_command_line_gives_the_same_bits(scene, device, data, command, name):
    flags = {"size": "48x32", "spp": 3, "seed": 5, "aov": "depth,normal"}
    for output in ("a.pfm", "a.png"):
        command(
            f"render -o {output} --device {device}",
            data / name,
            *(f"--{flag}={value}" for flag, value in flags.items()),
        )
    frames = sundog.render(data / name, device=device, **flags)
    frames.save("b.png")
    assert (first(frames.rgb) == read_pfm("a.pfm")).all() and (first(frames["depth"]) == read_pfm("a.depth.pfm")).all()
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    for png in (Path("a.png").read_bytes(), frames._repr_png_(), frames[0]._repr_png_()):
        pixels = cv2.imdecode(np.frombuffer(png, "u1"), cv2.IMREAD_COLOR)[..., ::-1]
        assert np.abs(pixels - first(frames.srgb).astype(int)).max() <= (device == "cuda")

    sky = data / "env/venice_sunset_1k.hdr"
    scene.add(data / name)
    scene.environment = sundog.Environment(sky, rotation=90, intensity=2)
    command(
        f"render -o c.pfm --size 48x32 --spp 3 --env-rotate 90 --env-intensity 2 --device {device} --env",
        sky,
        data / name,
    )
    assert (first(scene.render(size=(48, 32), spp=3).rgb) == read_pfm("c.pfm")).all()


def test_a_saved_scene_renders_alike(scene, device, command):
    random = np.random.default_rng(1)
    scene.add(write_cubes(), name="pair", label=3, normalize=True, pose=moved(y=1)).edit_material(
        0, color=(0.9, 0.1, 0.1)
    )
    scene.add_mesh(
        FLOOR * 2,
        QUAD_FACES,
        uv=QUAD_UV,
        material=sundog.Material(random.integers(0, 256, (4, 4, 3), "u1"), roughness=random.random((2, 2))),
    )
    scene.add_mesh(CUBE, CUBE_FACES, smooth=True, colors=CUBE + 0.5, pose=moved(1, 0.5, 1), casts_shadow=False)
    scene.add_volume(
        random.random((3, 4, 5)), spacing=0.1, density_scale=9, pose=moved(-1.5, 0.1, scale=2), name="smoke"
    )
    scene.add(sundog.AreaLight((1, 2), position=(0, 3, 0), intensity=9, visible=False))
    scene.add(sundog.PointLight((1, 2, 1), 3))
    scene.environment = sundog.Environment(random.random((4, 8, 3)), rotation=30)
    frames = scene.render(AROUND[1], spp=64)
    Path("out").mkdir()
    scene.save("out/scene.json", AROUND[1], spp=64)
    Path("out").rename("moved")
    assert "warning" not in command(f"render moved/scene.json -o a.pfm --aov object-id --device {device}")
    assert np.abs(read_pfm("a.pfm") - first(frames.rgb)).mean() < 1e-3
    table = json.loads(Path("a.objects.json").read_text())["objects"]
    assert {(row["name"], row["label"], *row["box"]) for row in table} == {
        (own.name, own.label, *own.boxes) for own in frames[0].objects.values()
    }
    scene.add("moved/scene.json")
    with pytest.raises(sundog.Error, match="input"):
        scene.save("moved/scene.json")


def test_substitutions_are_listed_and_raised_once(scene):
    Path("a.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(sundog.RenderWarning, match="gone.mtl") as raised:
        scene.add("a.obj"), scene.add("a.obj")
    assert len(raised) == len(scene.warnings) == 1


def test_several_frames_are_numbered(scene):
    frames = scene.render(AROUND, spp=1, passes=["depth"], depth_format="npy")
    frames.save("a.png"), frames.save("b_##.jpg")
    assert Path("b_02.jpg").exists() and (np.load("a.0001.depth.npy") == np.asarray(frames["depth"])[1]).all()


@pytest.mark.parametrize("options", [{}, {"look": "product", "azimuth": 150}, {"env": "studio"}], ids=str)
@pytest.mark.parametrize("name", ["Fox/glTF-Binary/Fox.glb", "Duck/glTF-Binary/Duck.glb"])
def test_a_framed_scene_is_lit_and_saved_as_the_command_line_renders_it(scene, device, data, name, options):
    options = options | {"size": 24, "spp": 2}
    expected = np.asarray(sundog.render(data / "gltf" / name, device=device, **options).rgb)
    scene.remove(scene.add(data / "gltf/ToyCar/glTF/ToyCar.gltf"))  # which has a camera
    scene.add(data / "gltf" / name)
    fixed = sundog.Cameras.orbit(30, 10, 200, 8)
    before = scene.render(fixed, spp=1).rgb
    np.testing.assert_array_equal(scene.render(**options).rgb, expected)
    assert (scene.render(fixed, spp=1).rgb == before).all()
    scene.save("saved.json", **options)
    assert np.abs(sundog.render("saved.json", device=device).rgb - expected).mean() < 1e-4


def test_results_are_masks_and_parts_are_pickled(scene):
    texture = np.zeros((2, 2, 3))
    material = sundog.Material(texture, unlit=True)
    texture[:] = 1
    material, cameras = pickle.loads(pickle.dumps((material, sundog.Cameras.look_at([0, 0, 4], size=8, fisheye=90))))
    mesh = scene.add_mesh([[-1, -1, 0], [1, -1, 0], [0, 1, 0]], [[0, 1, 2]], material=material)
    scene.environment = 1
    frames = scene.render(cameras, spp=4, passes=(name for name in ["depth"]))
    assert "depth" in frames and "normal" not in frames
    mask = frames["object_id"] == mesh.id
    assert mask.shape == (1, 8, 8) and 0 < mask.sum() < 64
    assert np.asarray(frames.rgb)[mask].mean() < 0.7
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(frames["depth"])) > 0, mask)


def test_a_scene_is_freed_as_soon_as_it_is_dropped(device):
    scene = sundog.Scene(device)
    mesh = scene.add_mesh(np.eye(3), [[0, 1, 2]], colors=np.full((3, 4), 255, np.uint8))
    alive = weakref.ref(scene)
    del scene
    assert alive() is None
    with pytest.raises(ValueError, match="gone"):
        mesh.pose = np.eye(4)


def test_lights_are_listed_and_moved_in_any_form(scene, device, command):
    scene.add("builtin:spheres")
    small = {"size": 16, "spp": 2}
    command(f"render builtin:spheres --size 16x16 --spp 2 --light 30,30 --light 90,20 --device {device} -o a.pfm")
    for lights in (["30,30", "90,20"], [[30, 30], [90, 20]]):
        sundog.render("builtin:spheres", device=device, light=lights, **small).save("b.pfm")
        assert Path("a.pfm").read_bytes() == Path("b.pfm").read_bytes()
    pose = np.eye(4)
    pose[2, 3] = 3
    light = scene.add(sundog.AreaLight(position=[0, 0, 3], target=[0, 0, 0], intensity=50, visible=False))
    aimed = scene.render(**small).rgb
    light.pose = pose
    np.testing.assert_allclose(scene.render(**small).rgb, aimed, atol=1e-5)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 0.5, 1)], ids=str)
def test_many_lamps_that_move_as_one_light_as_they_would_standing_still(device, scale):
    def floor_under(lamp_corners, poses):
        scene = sundog.Scene(device)
        scene.add_mesh([[-9, -3, 9], [9, -3, 9], [0, -3, -9]], [[0, 1, 2]], material=sundog.Material(type="diffuse"))
        lamps = scene.add_mesh(lamp_corners, faces, material=sundog.Material(0, type="diffuse", emission=5))
        for lamps.pose in poses:
            frames = scene.render(sundog.Cameras.look_at([0, -2, 0], [0, -3, 0], 90, 2, up=[0, 0, 1]), spp=65536)
        return np.asarray(frames.rgb)

    corners = np.random.default_rng(3).uniform(-0.5, 0.5, (120, 3))
    faces = np.arange(120).reshape(-1, 3)
    pose = np.eye(4)
    pose[:3] = np.array([[0, -1, 0, 1], [1, 0, 0, 0.5], [0, 0, 1, 0]]) * [*scale, 1]
    moved = floor_under(corners, [np.eye(4), pose @ pose, pose])
    faces = faces[:, :: int(np.sign(scale[0]))]
    np.testing.assert_allclose(moved, floor_under(corners @ pose[:3, :3].T + pose[:3, 3], [np.eye(4)]), rtol=0.03)
