"""`sundog serve` against clients that break its rules, and Scene.view()."""

import http.client
import json
import os
import random
import re
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

import sundog
from serve_client import Client, serving

CORNELL = ["builtin:cornell", "--device=cpu", "--spp=2", "--max-depth=2"]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture
def url(program):
    with serving(program, *CORNELL, "--no-panels") as (server, address):
        yield address
        assert server.poll() is None


def get(url, target, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, target.format(token=url.split("=")[1]), headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def finished_picture(client):
    strips = []
    while True:
        packet = client.receive_until(lambda header: "exact" in header)
        strips = [] if packet.header["exact"]["is_first"] else strips
        for _, place in packet.header["exact"]["strips"]:
            strips.append(cv2.imdecode(np.frombuffer(packet.attached(place), np.uint8), cv2.IMREAD_COLOR_RGB))
        if packet.header["exact"]["is_last"]:
            return np.vstack(strips)


def scene_of(client):
    client.press("Control", "Shift", "D")
    packet = client.receive_until(lambda header: "download" in header)
    return json.loads(packet.attached(packet.header["download"][1]))


def with_unsaved_lamp(url):
    client = Client(url, 64, 48)
    client.await_finished_picture()
    client.press("L")
    assert has_lamp(scene_of(client))
    return client


def has_lamp(scene):
    return scene["edits"].get("added") == [{"name": "area light", "type": "area"}]


def closing_of(client):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            client.socket.recv(60)
    return closed.value.rcvd


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_prints_one_line_and_keeps_unsaved_edits_when_stopped(program, stop):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with serving(program, *CORNELL, "--no-panels", stderr=subprocess.PIPE) as (server, url):
        port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=[0-9a-f]{48}", url)[1]
        taken = subprocess.run([program, "serve", *CORNELL, "--port", port], capture_output=True, text=True)
        assert taken.returncode == 1 and "--port 0" in taken.stderr and not taken.stdout
        client = with_unsaved_lamp(url)
        server.send_signal(stop)
        assert closing_of(client).code == 1001
        rest, messages = server.communicate(timeout=60)
    assert not rest and f"-L {port}:127.0.0.1:{port}" in messages and "encrypted" not in messages
    assert has_lamp(json.loads(Path("sundog-unsaved.json").read_text()))


def test_listening_beyond_the_loopback_warns(program, url):
    with serving(program, *CORNELL, "--host=0.0.0.0", stderr=subprocess.PIPE) as (server, open_url):
        server.terminate()
        assert re.search("warning: .*not encrypted", server.communicate(timeout=60)[1])
    assert open_url.split("=")[1] != url.split("=")[1]


def test_every_request_needs_the_token_and_its_own_host_and_origin(url):
    token, own = url.split("=")[1], urlsplit(url).netloc
    other = token[:-1] + "01"[token[-1] == "0"]
    for path, headers, welcome in [("/", {}, 200), ("/socket", UPGRADE, 101), ("/other", {}, 404)]:
        for query in ["", "?token=", f"?token={other}", f"?token={token[:-1]}", f"?token={token}0", f"?xtoken={token}"]:
            assert get(url, path + query, **headers)[0] == 403
        target = path + "?token={token}"
        for host in ["example.invalid", "localhost.example.invalid", "127.0.0.1.example.invalid:80", ""]:
            assert get(url, target, Host=host, **headers)[0] == 403
        for origin in ["http://example.invalid", "null", "http://127.0.0.1:1", f"http://{own}.example.invalid"]:
            assert get(url, target, Origin=origin, **headers)[0] == 403
        assert get(url, target, Origin=f"http://{own}", **headers)[0] == welcome
        assert get(url, target, Host="localhost:9000", Origin="http://localhost:9000", **headers)[0] == welcome


def test_no_address_serves_a_file(url):
    Path("secret.txt").write_text("classified")
    for path in ["/secret.txt", f"/{Path.cwd()}/secret.txt", "/../secret.txt", "/%2e%2e/secret.txt", "/page.html"]:
        status, text = get(url, path + "?token={token}")
        assert status == 404 and "classified" not in text
    assert get(url, "/?token={token}", "PUT")[0] == 404
    assert get(url, "/?token={token}", Padding="x" * 40000)[0] == 400


BREACHES = [
    (["not JSON"], "JSON array"),
    (["[" * 100000], "flat array"),
    (['["launch"]'], "no message"),
    (['["move", 1]'], "entry 3"),
    (['["move", 1, 2, 3]'], "too many"),
    (['["move", 1e30, 0]'], "from -1e+06"),
    (['["button", 3, true]'], "from 0 to 2"),
    (['["key", "Hyper", true]'], "no key"),
    (['["size", 8192, 8192, 1]'], "at most"),
    ([json.dumps(["text", "a" * 1025])], "1024 letters"),
    (['["shown", 0]'] * 99, "not sent"),
    ([b"bytes"], "without an upload"),
    (['["drop"]'], "without files"),
    (['["upload", "../a.obj", 1]'], "no plain name"),
    (['["upload", "a\\u0000.obj", 1]'], "no plain name"),
    ([json.dumps(["upload", "a.obj", 2**34 + 1])], "from 0 to"),
    (['["upload", "a.obj", 1]', b"ab"], "longer than"),
    (['["upload", "a.obj", 3]', b"ab", '["drop"]'], "shorter than"),
    (['["upload", "a.obj", 0]'] * 2, "two files"),
    ([json.dumps(["upload", str(number), 0]) for number in range(4097)], "4096 files"),
]


def test_a_breach_costs_only_its_own_connection(url):
    honest = with_unsaved_lamp(url)
    for messages, cause in BREACHES:
        client = Client(url, 64, 48)
        with pytest.raises(ConnectionClosed) as closed:
            for message in messages:
                client.socket.send(message)
            while True:
                client.socket.recv(60)
        assert closed.value.rcvd.code == 1008 and cause in closed.value.rcvd.reason
    client = Client(url, 64, 48)
    client.socket.send(" " * (2**20 + 1))
    assert closing_of(client).code == 1009
    assert has_lamp(scene_of(honest))
    assert not list(Path().iterdir())


def test_clients_that_stall_or_vanish_cost_nothing(url):
    address = ("127.0.0.1", urlsplit(url).port)
    honest, stalled, vanishing = with_unsaved_lamp(url), Client(url, 64, 48), Client(url, 64, 48)
    silent = [socket.create_connection(address) for _ in range(100)]
    silent[-1].sendall(b"GET / HT")
    eye = scene_of(honest)["camera"]["eye"]
    for message in [("move", 5, 5), ("button", 0, True), ("upload", "half.obj", 9)]:
        vanishing.send(*message)
    vanishing.socket.socket.shutdown(socket.SHUT_RDWR)
    for step in range(40):
        honest.send("wheel", 1 if step % 2 else -1)
        honest.send("move", step, 20)
        honest.receive_until(lambda header: "picture" in header)
    scene = scene_of(Client(url, 64, 48))
    assert has_lamp(scene) and scene["camera"]["eye"] == pytest.approx(eye)
    assert not list(Path().iterdir())
    with pytest.raises(TimeoutError):  # nothing has piled up for it
        for _ in range(4):
            stalled.socket.recv(0.1)
    with pytest.raises(ConnectionClosed, match="1013.*8 pages"):
        for client in [Client(url, 64, 48) for _ in range(9)]:
            client.receive()


def test_a_finished_picture_is_sent_once_and_without_loss(url, command):
    client = Client(url, 200, 150)
    command("render", *CORNELL, "--size=200x150", "-o", "headless.png")
    assert np.array_equal(finished_picture(client), cv2.imread("headless.png", cv2.IMREAD_COLOR_RGB))
    with pytest.raises(TimeoutError):
        client.receive(0.7)


def test_seeded_input_leaves_memory_flat(program):
    choice = random.Random(1)
    keys = [*"GRTHIF5013WASD", "Escape", "Escape", "Enter", "Backspace", "Shift"]

    def some_events():
        kind = choice.random()
        if kind < 0.8:  # below the menus, which could stop the server
            return [("move", choice.uniform(-9, 460), choice.uniform(40, 500))]
        if kind < 0.9:
            return [("button", choice.choice([0, 0, 0, 1, 2]), choice.random() < 0.4)]
        if kind < 0.93:
            return [("wheel", choice.uniform(-2, 2)), ("text", choice.choice("0123.-é"))]
        held = ["Control", choice.choice("ZZY")] if kind < 0.95 else [choice.choice(keys)]
        return [("key", key, True) for key in held] + [("key", key, False) for key in held[::-1]]

    # Freed memory goes back to the system, and the denoiser, whose library is large, is not found.
    settings = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "65536", "SUNDOG_OIDN": "/nowhere"}
    with serving(program, *CORNELL, env=os.environ | settings, stderr=subprocess.DEVNULL) as (server, url):
        client, sent, megabytes = Client(url, 460, 500), 1, []
        while sent < 100_000:
            for event in [event for _ in range(1000) for event in some_events()]:
                client.send(*event)
                sent += 1
            client.send("size", 460 + len(megabytes) % 2, 500, 1)
            client.receive_until(lambda header, sent=sent: header.get("heard", [0])[0] >= sent - 1)
            megabytes.append(
                int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024
            )
    quarter = len(megabytes) // 4
    assert np.median(megabytes[-quarter:]) - np.median(megabytes[quarter : 2 * quarter]) < 2


def test_an_object_keeps_its_name_in_the_viewer_when_another_goes(scene):
    things = [scene.add_mesh(np.eye(3) * size, [[0, 1, 2]]) for size in (1, 2, 3)]

    def names():
        scene.save("scene.json")
        return [entry["part"] for entry in json.loads(Path("scene.json").read_text())["objects"]]

    before = names()
    scene.remove(things[0])
    assert names() == before[1:] and len(set(before)) == 3


def test_a_view_follows_the_live_scene(scene):
    triangle = [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], [[0, 1, 2]]
    thing = scene.add_mesh(*triangle, material=sundog.Material(color=(0, 0, 0), emission=(1, 0, 0)))
    camera = sundog.Cameras.look_at([0, 0, 6], [0, 0, 0], size=32)
    with scene.view(camera, port=0, spp=1) as viewer:
        assert f'<iframe src="{viewer.url}"' in viewer._repr_html_()
        client = Client(viewer.url, 64, 48)
        client.press("Tab")
        assert finished_picture(client)[24, 32].argmax() == 0
        client.press("L")
        client.await_finished_picture()
        thing.material = sundog.Material(color=(0, 0, 0), emission=(0, 0, 1))
        while finished_picture(client)[24, 32].argmax() != 2:
            pass
    assert closing_of(client).code == 1001
    # The lamp outlasts the change, and the files that its scene names outlast the viewer.
    assert has_lamp(json.loads(Path("sundog-unsaved.json").read_text()))
    sundog.Scene(scene.device).add("sundog-unsaved.json")
