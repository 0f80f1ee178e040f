"""sundog batch, as other tools read it."""

import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pycolmap
import pytest
from pycocotools.coco import COCO

import sundog
from samples import read_json, write_cubes, write_scene

SMALL = "--spp 2 --size 48x32"


@pytest.fixture
def batch(command):
    """Returns the folders of the models."""
    write_cubes("in/cubes.obj")

    def run(words, output="out", models="in"):
        command(f"batch {models} -o {output} {words}")
        return sorted(path.parent for path in Path(output).glob("*/transforms.json"))

    return run


def eyes_of(folder):
    return np.array([frame["transform_matrix"] for frame in read_json(folder / "transforms.json")["frames"]])[:, :3, 3]


def lies_on_cubes(points):
    local = np.abs(np.abs(points) - [1 / 3, 0, 0])
    return len(points) > 100 and np.allclose(local.max(axis=1), 1 / 6, atol=1e-3)


def test_fixed_angles_pair_up_or_combine(batch):
    (paired,) = batch(f"{SMALL} --azimuth 0,90 --elevation 0,30 --radius 2")
    assert np.allclose(eyes_of(paired), [[0, 0, 2], [np.sqrt(3), 1, 0]])
    (combined,) = batch(f"{SMALL} --azimuth 0,90,180 --elevation 0,30 --radius 2", "other")
    assert np.allclose(eyes_of(combined)[:, 1], [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("form", ["write_text", "write_binary"])
def test_colmaps_cameras_go_in_and_come_out(batch, form):
    given = pycolmap.Reconstruction()
    lenses = {
        "SIMPLE_RADIAL": [50, 30, 18, -0.1],
        "PINHOLE": [50, 55, 24, 16],
        "OPENCV_FISHEYE": [50, 50, 24, 16, 0.1, 0, 0.01, 0],
        "FULL_OPENCV": [50, 50, 22, 15, 0.1, 0.02, 0.003, 0.001, 0, 0.2, 0, 0],
    }
    poses = sundog.Cameras.orbit([0, 100, 180, 290], [10, -30, 5, 70]).world_to_camera
    for number, (model, params) in enumerate(lenses.items(), 1):
        given.add_camera_with_trivial_rig(
            pycolmap.Camera(camera_id=number, model=model, width=48 + number, height=32, params=params)
        )
        given.add_image_with_trivial_frame(
            pycolmap.Image(image_id=number, camera_id=number, name=f"{9 - number}.jpg"),
            pycolmap.Rigid3d(poses[number - 1, :3]),
        )
    Path("scan/sparse/0").mkdir(parents=True)
    getattr(given, form)("scan/sparse/0")
    (folder,) = batch("--spp 2 --cameras scan --export colmap")
    written = pycolmap.Reconstruction(folder / "sparse/0")
    assert written.num_reg_images() == 4 and lies_on_cubes(np.array([point.xyz for point in written.points3D.values()]))
    for number, image in written.images.items():
        for camera in (image, given.images[5 - number]):
            misses = [camera.project_point(written.points3D[seen.point3D_id].xyz) - seen.xy for seen in image.points2D]
            assert np.abs(misses).max() < 0.01
        mask = cv2.imread(folder / "masks" / f"{image.name}.png", -1)
        assert cv2.imread(folder / "images" / image.name).shape[:2] == mask.shape == (32, 53 - number)
        assert (mask == 255).sum() == len(image.points2D)


def test_a_datasets_own_cameras_give_it_again(batch, command):
    (folder,) = batch(f"{SMALL} --views 9 --export nerfstudio,nerf-synthetic --aov depth --depth-format png")
    transforms = read_json(folder / "transforms.json")
    header, points = (folder / transforms["ply_file_path"]).read_bytes().split(b"end_header\n")
    assert b"uchar red" in header and lies_on_cubes(np.frombuffer(points, "6f4,3u1")["f0"][:, :3])
    frame = transforms["frames"][8]
    depth = cv2.imread(folder / frame["depth_file_path"], -1)
    assert depth.dtype == np.uint16 and ((depth > 0) == (cv2.imread(folder / frame["mask_path"], -1) > 0)).all()
    assert [len(read_json(folder / f"transforms_{split}.json")["frames"]) for split in ("train", "val", "test")] == [
        7,
        2,
        2,
    ]
    for cameras, last in [("transforms.json", "008"), ("transforms_test.json", "001")]:
        (again,) = batch(f"--spp 1 --cameras {folder / cameras} --aov depth --depth-format npy", last)
        assert (
            np.abs(np.load(again / f"{last}.depth.npy") - depth * transforms["depth_unit_scale_factor"]).max() < 0.00051
        )
    assert "--depth-scale" in command(
        f"batch in -o far {SMALL} --views 1 --radius 70 --fov 1 --aov depth --depth-format png"
    )


def test_pycocotools_reads_masks_boxes_and_categories(batch):
    write_scene(
        "in/pile.json",
        objects=[{"file": "cubes.obj", "label": "crate"}, {"shape": "sphere", "translate": [0, 1, 0], "label": 7}],
    )
    Path("in/list.jsonl").write_text('{"file": "pile.json"}\n{"file": "cubes.obj", "label": "crate", "ids": "part"}\n')
    for shard in (1, 0):
        batch(f"{SMALL} --azimuth 0,30 --export coco --aov object-id --shard {shard}/2", models="in/list.jsonl")
    coco = COCO("out/coco.json")
    assert {number: category["name"] for number, category in coco.cats.items()} == {7: "7", 8: "crate"}
    assert len(coco.imgs) == 4 and len(coco.anns) == 8 and len(coco.getAnnIds(catIds=[8])) == 6
    for number, image in coco.imgs.items():
        path, annotations = Path("out", image["file_name"]), coco.loadAnns(coco.getAnnIds(number))
        table = {row["id"]: row for row in read_json(path.with_suffix(".objects.json"))["objects"]}
        for annotation in annotations:
            mask = coco.annToMask(annotation)
            assert (
                list(cv2.boundingRect(mask)) == annotation["bbox"]
                and mask.sum() == annotation["area"] == table[annotation["object_id"]]["pixels"]
            )
        covered, alpha = sum(map(coco.annToMask, annotations)), cv2.imread(path, -1)[..., 3]
        assert covered.max() == 1 and ((alpha > 127) == covered).mean() > 0.93


def test_variation_is_seeded_and_recorded(batch, command):
    for folder in ("skies", "walls"):
        Path(folder).mkdir()
    for name, color in [("red", [0, 0, 1]), ("green", [0, 1, 0])]:
        cv2.imwrite(f"skies/{name}.hdr", np.full((4, 8, 3), color, "f4"))
        cv2.imwrite(f"walls/{name}.png", np.full((4, 8, 3), color, "u1") * 200)
    job = f"{SMALL} --views 8 --env skies --background walls --vary env-rotate,env-intensity"
    (folder,), (again,), (other,) = batch(job), batch(job, "again"), batch(f"{job} --seed 1", "other")
    drawn, redrawn = (
        [frame["variation"] for frame in read_json(one / "transforms.json")["frames"]] for one in (folder, other)
    )
    assert (
        drawn != redrawn
        and {own["env"] for own in drawn} == {"red.hdr", "green.hdr"}
        and len({own["env_rotate"] for own in drawn}) == 8
    )
    for view, own in enumerate(drawn):
        image = cv2.imread(folder / f"{view:03}.png", -1)
        assert (image == cv2.imread(again / f"{view:03}.png", -1)).all()
        assert (image[0, 0] == cv2.imread(f"walls/{own['background']}")[0, 0]).all()
        assert image[..., 2 if own["env"] == "red.hdr" else 1].max() > 100
    Path("skies/red.hdr").unlink()
    assert "--env has other contents" in command(f"batch in -o out {job}", status=1)

    (lit,) = batch(f"{SMALL} --azimuth 0,0 --env 0,0,0 --vary lights,background --format exr", "lit")
    assert all(frame["variation"]["lights"] for frame in read_json(lit / "transforms.json")["frames"])
    assert (lit / "000.exr").read_bytes() != (lit / "001.exr").read_bytes()


def test_a_list_gives_each_model_its_options(batch, command):
    cv2.imwrite("in/wall.png", np.full((2, 2, 3), 90, "u1"))
    lines = [
        {"file": "cubes.obj"},
        {"file": "cubes.obj", "azimuth": [0], "elevation": 0, "size": [8, 6], "background": "wall.png", "up_axis": "x"},
    ]
    Path("in/list.jsonl").write_text("\r\n\r\n".join(map(json.dumps, lines)), "utf-8-sig")
    plain, own = sorted(batch(f"{SMALL} --views 2", models="in/list.jsonl"), key=lambda folder: -len(eyes_of(folder)))
    assert (
        len(eyes_of(plain)) == 2
        and len(eyes_of(own)) == 1
        and cv2.imread(own / "000.png", -1)[0, 0].tolist() == [90] * 3
    )
    assert np.allclose(read_json(own / "transforms.json")["aabb"][1], [1 / 6, 0.5, 1 / 6])
    for line, words in [
        ('{"file": "a", "sp": 1}', "list.jsonl:2.*sp"),
        ('{"file": "a", "spp": 0}', "list.jsonl:2.*spp"),
        ('{"file": "a",', "line 2"),
        ("{}", "file"),
    ]:
        Path("in/list.jsonl").write_text(f"cubes.obj\n{line}")
        assert re.search(words, command("batch in/list.jsonl -o other", status=1))


def test_a_new_dataset_has_one_look_and_an_old_one_keeps_its_own(batch, command, data):
    shutil.copy(data / "gltf/Box/glTF-Binary/Box.glb", "in")
    job = f"{SMALL} --azimuth 0 --radius 9 --opaque"

    def corners(folders):
        return {tuple(cv2.imread(folder / "000.png")[0, 0]) for folder in folders}

    assert len(corners(batch(job))) == 1 and read_json("out/batch.json")["settings"]["--look"] == "neutral"
    assert len(corners(old := batch(f"{job} --look auto", "old"))) == 2
    shutil.rmtree(old[1])
    assert len(corners(batch(job, "old"))) == 2
    assert "--look" in command(f"batch in -o old {job} --look neutral", status=1)


@pytest.mark.parametrize(
    "flags",
    [
        "--cameras a --views 2",
        "--elevation 5",
        "--cameras-up z",
        "--export colmap --format exr",
        "--vary background --transparent",
    ],
)
def test_options_that_do_not_go_together_are_refused(command, flags):
    assert flags.split()[0] in command(f"batch in -o out {flags}", status=2)


def test_the_joined_coco_file_has_only_the_current_version_of_a_model(batch, command):
    for label in ("duck", "bird"):
        Path("list.json").write_text(json.dumps({"file": "in/cubes.obj", "label": label, "aov": ["object_id"]}) + "\n")
        messages = command(f"batch list.json -o out {SMALL} --views 2 --export coco")
    assert "left out of coco.json" in messages
    coco = COCO("out/coco.json")
    assert [category["name"] for category in coco.cats.values()] == ["bird"] and len(coco.imgs) == 2


def test_a_list_with_one_angle_has_square_pixels_and_keeps_its_names(batch, command):
    pose = np.eye(4)
    pose[2, 3] = 3
    for name, matrix in (("nerf.json", pose), ("transposed.json", pose.T)):
        frames = [{"file_path": "./train/r_7", "transform_matrix": matrix.tolist()}]
        Path(name).write_text(json.dumps({"camera_angle_x": np.pi / 2, "frames": frames}))
    cameras = sundog.Cameras.load("nerf.json", size=(64, 32))
    assert np.allclose(cameras.K[0].diagonal(), [32, 32, 1]) and cameras.image_names == ["./train/r_7"]
    (folder,) = batch(f"{SMALL} --cameras nerf.json")
    written = read_json(folder / "transforms.json")
    assert np.allclose([written["fl_x"], written["fl_y"]], 24) and written["frames"][0]["source_image"] == "./train/r_7"
    assert "last column" in command("batch in -o other --cameras transposed.json", status=1)


def test_a_product_is_lit_alike_in_every_view(batch):
    write_scene("ball.json", objects=[{"shape": "sphere", "material": {"type": "conductor"}}])
    (folder,) = batch("--look product --azimuth 0,110 --size 24x24 --spp 64", models="ball.json")
    front, side = (cv2.imread(str(folder / name)).astype(float) for name in ("000.png", "001.png"))
    assert np.abs(front - side).mean() < 1.5
