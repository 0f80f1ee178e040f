"""No mistake harms the scene or the interpreter."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import sundog
from samples import CUBE, CUBE_FACES, moved
from sundog import Cameras, Material

CAMERA = Cameras.orbit(size=8)
NAN = float("nan")
MISTAKES = {
    "vertices": [
        lambda s, m: s.add_mesh(CUBE[:, :2], CUBE_FACES),
        lambda s, m: s.add_mesh(CUBE * NAN, CUBE_FACES),
        lambda s, m: s.add_mesh(None, CUBE_FACES),
        lambda s, m: s.add_mesh("cube", CUBE_FACES),
        lambda s, m: s.add_mesh(CUBE * 1j, CUBE_FACES),
        lambda s, m: s.add_mesh([[1, 2, 3], [1]], CUBE_FACES),
        lambda s, m: s.add_mesh(CUBE * 1e20, CUBE_FACES),
        lambda s, m: m.set_vertices(CUBE[:7]),
        lambda s, m: m.set_vertices(CUBE.astype("g")),
    ],
    "faces": [
        lambda s, m: s.add_mesh(CUBE, CUBE_FACES + 1),
        lambda s, m: s.add_mesh(CUBE, -CUBE_FACES),
        lambda s, m: s.add_mesh(CUBE, CUBE_FACES * 1.0),
        lambda s, m: s.add_mesh(CUBE, np.broadcast_to(0, (2**40, 3))),
    ],
    "uv": [lambda s, m: s.add_mesh(CUBE, CUBE_FACES, uv=CUBE)],
    "pose": [
        lambda s, m: setattr(m, "pose", np.eye(3)),
        lambda s, m: setattr(m, "pose", moved(NAN)),
        lambda s, m: setattr(m, "pose", moved(1).T),
        lambda s, m: setattr(m, "pose", moved(scale=0)),
        lambda s, m: s.add_mesh(CUBE, CUBE_FACES, pose=moved(1e20)),
        lambda s, m: s.add(sundog.AreaLight(pose=moved(NAN))),
    ],
    "density": [
        lambda s, m: s.add_volume(np.ones((2, 2))),
        lambda s, m: s.add_volume(-np.ones((2, 2, 2))),
        lambda s, m: s.add_volume(np.ones((0, 2, 2))),
    ],
    "density_scale": [
        lambda s, m: s.add_volume(np.ones((2, 2, 2)), density_scale=-1),
        lambda s, m: m.update(density_scale=1),
    ],
    "spacing": [lambda s, m: s.add_volume(np.ones((2, 2, 2)), spacing=0)],
    "roughness": [
        lambda s, m: Material(roughness=2),
        lambda s, m: setattr(m.material, "roughness", NAN),
        lambda s, m: setattr(m.material, "roughness", float("inf")),
    ],
    "rougness": [lambda s, m: setattr(m.material, "rougness", 0.5)],
    "color": [
        lambda s, m: Material((1, 2)),
        lambda s, m: s.add_mesh(CUBE, CUBE_FACES, material=Material(np.ones((4, 4, 5)))),
        lambda s, m: setattr(m.material, "color", np.full((2, 2, 3), NAN)),
    ],
    "material": [lambda s, m: s.add_mesh(CUBE, CUBE_FACES, material="gold")],
    "source": [
        lambda s, m: s.add(3),
        lambda s, m: s.add("a\0.obj"),
        lambda s, m: setattr(s, "environment", np.full((2, 4, 3), NAN)),
    ],
    "intensity": [
        lambda s, m: s.add(sundog.PointLight((0, 0, 0), -1)),
        lambda s, m: sundog.Environment("sky", intensity=NAN),
    ],
    "label": [lambda s, m: setattr(m, "label", 1.5)],
    "spp": [
        lambda s, m: s.render(CAMERA, spp=0),
        lambda s, m: s.render(CAMERA, spp=1.5),
        lambda s, m: s.render(CAMERA, spp="many"),
    ],
    "max_depth": [lambda s, m: s.render(CAMERA, max_depth=-1)],
    "sample_count": [
        lambda s, m: s.render(CAMERA, sample_count=3),
        lambda s, m: sundog.render("builtin:cornell", sample_count=3),
    ],
    "passes": [lambda s, m: s.render(CAMERA, passes=["deep"]), lambda s, m: s.render(CAMERA, passes=3)],
    "cameras": [lambda s, m: s.render(np.eye(4)), lambda s, m: s.render(CAMERA[:0])],
    "size": [lambda s, m: Cameras.orbit(size=(0, 4)), lambda s, m: s.render(Cameras.orbit(size=32768))],
    "fov": [lambda s, m: Cameras.look_at([0, 0, 1], fov=180)],
    "target": [lambda s, m: Cameras.look_at([0, 0, 0])],
    "elevation": [lambda s, m: Cameras.orbit([0, 1, 2], [0, 1])],
    "K": [
        lambda s, m: Cameras.from_opencv(np.ones((3, 3)), np.eye(4), 8),
        lambda s, m: Cameras.from_opencv(np.diag([-1, 1, 1]), np.eye(4), 8),
    ],
    "world_to_camera": [lambda s, m: Cameras.from_opencv(np.eye(3), np.diag([1, -1, 1, 1]), 8)],
    "distortion": [lambda s, m: Cameras.from_opencv(np.eye(3), np.eye(4), 8, [1, 2, 3])],
    "device": [lambda s, m: sundog.Scene("tpu")],
    "part": [lambda s, m: sundog.Scene("cpu").remove(m)],
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(scene, name):
    mesh = scene.add_mesh(CUBE, CUBE_FACES)
    before = np.asarray(scene.render(CAMERA, spp=2).rgb)
    for mistake in MISTAKES[name]:
        with pytest.raises((ValueError, TypeError), match=rf"^\W?{name}\b"):
            mistake(scene, mesh)
    assert scene.objects == [mesh] and (np.asarray(scene.render(CAMERA, spp=2).rgb) == before).all()


def test_a_bad_file_is_an_error(scene):
    Path("cut.glb").write_text("glTF")
    mesh = scene.add_mesh(CUBE, CUBE_FACES)
    for name, mistake in [
        ("cut.glb", scene.add),
        ("gone.vdb", sundog.render),
        ("gone.hdr", lambda name: setattr(scene, "environment", name)),
        ("gone.png", lambda name: setattr(mesh.material, "color", name)),
        ("gone.json", Cameras.load),
        ("gone.jpg", lambda name: scene.render(CAMERA, background=name)),
        ("gone/a.png", scene.render(CAMERA, spp=1).save),
    ]:
        with pytest.raises(sundog.Error, match=name):
            mistake(name)
    scene.remove(mesh)
    with pytest.raises(ValueError, match="removed"):
        mesh.pose = np.eye(4)
    with pytest.raises(sundog.Error, match="bytes"):
        scene.render(Cameras.orbit(np.arange(5000), size=16384))


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_ctrl_c_ends_a_render_and_leaves_the_scene_usable(device):
    done = run_python(f"""
import os, signal, threading, sundog
signal.signal(signal.SIGINT, signal.default_int_handler)
scene = sundog.Scene("{device}")
scene.add("builtin:cornell")
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    scene.render(spp=2**24, size=512)
except KeyboardInterrupt:
    print(scene.render(spp=1, size=4).rgb.shape)
""")
    assert done.stdout == "(1, 4, 4, 3)\n", done.stderr


def test_a_fork_is_refused_only_after_use(device):
    done = run_python(f"""
import os, sundog
def in_child(work):
    if os.fork() == 0:
        try:
            print(len(work()), flush=True)
        except sundog.Error as error:
            print(error, flush=True)
        raise SystemExit
    assert os.wait()[1] == 0
camera = sundog.Cameras.orbit(size=4)
in_child(lambda: sundog.Scene("{device}").render(camera, spp=1))
scene = sundog.Scene("{device}")
in_child(scene.render)
print(len(scene.render(camera, spp=1)))
""")
    lines = done.stdout.splitlines()
    assert done.returncode == 0 and lines[0] == lines[2] == "1" and "fork" in lines[1], done.stderr


def test_other_threads_run_during_a_render_and_may_share_the_scene():
    scene = sundog.Scene("cpu")
    mesh = scene.add_mesh(CUBE, CUBE_FACES)
    results, ticks = [], 0
    threads = [
        threading.Thread(target=lambda: results.append(np.asarray(scene.render(Cameras.orbit(size=64), spp=128).rgb)))
        for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    while not results:
        ticks += 1
        time.sleep(0.001)
    mesh.label = 1
    for thread in threads:
        thread.join()
    assert ticks > 10 and (results[0] == results[1]).all()
