"""The viewer in a person's hands: in a real window and in a real browser."""

import json
import os
import shutil
import struct
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

from serve_client import serving

WIDTH, HEIGHT = 760, 360
CORNELL = ["builtin:cornell", "--spp=2", "--max-depth=2"]
X_HANDLE = (240, 85, 90)


def eventually(question):
    deadline = time.monotonic() + 60
    while not (answer := question()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return answer


class Hands:
    def drag(self, start, way):
        self.move(*start)
        self.button(True)
        for share in np.linspace(0.25, 1, 4):
            self.move(*np.add(start, np.multiply(way, share)).astype(int).tolist())
        self.button(False)

    def click(self, x, y):
        self.move(x, y)
        self.button(True)
        self.button(False)

    def find(self, color):
        """The rightmost pixel of that colour in the picture, beside its axes."""

        def look():
            return np.argwhere((self.screen()[30:-30, 120:340] == color).all(axis=2)).tolist()

        row, column = max(eventually(look), key=lambda place: place[1])
        return column + 120, row + 30

    def save(self, name):
        self.press("Control+Shift+s")
        for _ in range(3):  # while the dialog takes the focus
            self.press("Shift")
        self.type(name)
        self.press("Enter")
        eventually(lambda: self.title().startswith(name))
        return json.loads(Path(name).read_text())


class Window(Hands):
    def __init__(self, stack, program, device):
        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        display = os.environ.get("SUNDOG_DISPLAY")
        if not display:
            server = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE, text=True)
            display = ":" + server.stdout.readline().strip()
        self.environment = os.environ | {"DISPLAY": display}
        flags = [f"--device={device}", f"--size={WIDTH}x{HEIGHT}", "--ui-scale=1"]
        stack.callback(start(program, "view", *CORNELL, *flags, env=self.environment).kill)
        self.id = self.run("xdotool", "search", "--sync", "--onlyvisible", "--name", " - sundog$").decode().strip()
        self.run("xdotool", "windowfocus", "--sync", self.id)

    def run(self, *command):
        return subprocess.check_output(list(map(str, command)), env=self.environment, timeout=60)

    def move(self, x, y):
        self.run("xdotool", "mousemove", "--window", self.id, x, y)

    def button(self, is_down):
        self.run("xdotool", "mousedown" if is_down else "mouseup", 1)

    def press(self, keys):
        self.run("xdotool", "key", keys.replace("Enter", "Return"))

    def type(self, text):
        self.run("xdotool", "type", text)

    def title(self):
        return self.run("xdotool", "getwindowname", self.id).decode().strip()

    def screen(self):
        dump = self.run("xwd", "-silent", "-id", self.id)
        row = struct.unpack_from(">I", dump, 48)[0]
        return np.frombuffer(dump[-row * HEIGHT :], np.uint8).reshape(HEIGHT, WIDTH, -1)[..., 2::-1]


class Page(Hands):
    def __init__(self, browser, url, **options):
        self.page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, **options)
        self.faults, self.requests = [], []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.move, self.title = self.page.mouse.move, self.page.title
        self.press, self.type = self.page.keyboard.press, self.page.keyboard.type

    def button(self, is_down):
        (self.page.mouse.down if is_down else self.page.mouse.up)()

    def screen(self):
        return cv2.imdecode(np.frombuffer(self.page.screenshot(), np.uint8), cv2.IMREAD_COLOR_RGB)

    def await_picture(self):
        self.page.wait_for_selector("canvas[data-picture=exact]")

    def download(self, key):
        with self.page.expect_download() as download:
            self.press(f"Control+Shift+{key}")
        return download.value.path().read_bytes()

    def scene(self):
        return json.loads(self.download("D"))


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"])


@contextmanager
def page_of(browser, program, *arguments, **options):
    with serving(program, *arguments) as (_, url):
        hands = Page(browser, url, **options)
        hands.await_picture()
        yield hands
        assert not hands.faults and set(hands.requests) == {url}
        hands.page.close()


@pytest.fixture(params=["window", "browser"])
def hands(request, program, device):
    with ExitStack() as stack:
        if request.param == "window":
            yield Window(stack, program, device)
        else:
            yield stack.enter_context(
                page_of(request.getfixturevalue("browser"), program, *CORNELL, "--device", device)
            )


def test_a_shot_is_arranged_and_renders_headless_as_it_was_shown(hands, command, device):
    first = hands.save("first.json")
    hands.drag((60, 100), (-12, 0))
    hands.click(205, 255)
    hands.drag(np.subtract(hands.find(X_HANDLE), (12, 0)).tolist(), (-30, 0))
    hands.press("l")
    if isinstance(hands, Page):
        eventually(lambda: "*" in hands.title())
        assert "added" in hands.scene()["edits"]
        hands.page.reload()
        hands.await_picture()
    lit = hands.save("lit.json")
    assert lit["camera"]["eye"][0] > first["camera"]["eye"][0] + 0.2
    assert lit["edits"]["added"] == [{"name": "area light", "type": "area"}]
    [box] = [part for part in lit["edits"]["parts"] if part["name"] == "builtin:cornell/short box"]
    assert -0.4 < box["translate"][0] < -0.1 and box["translate"][1:] == [0, 0]

    hands.press("Control+z")
    assert hands.save("unlit.json")["edits"] == first["edits"] | {"parts": [box]}
    hands.press("Control+z")
    assert hands.save("undone.json")["edits"] == first["edits"]
    for keys in ["Control+y", "Control+y", "Escape", "Tab"]:
        hands.press(keys)
    assert hands.save("final.json")["edits"] == lit["edits"]
    command("render final.json -o final.png --device", device)
    headless = cv2.imread("final.png", cv2.IMREAD_COLOR_RGB)
    eventually(lambda: np.array_equal(hands.screen(), headless))


def test_the_page_follows_its_size_density_and_fingers(browser, program):
    with page_of(
        browser, program, *CORNELL, "--device=cpu", "--no-panels", device_scale_factor=2, has_touch=True
    ) as hands:
        hands.page.set_viewport_size({"width": 150, "height": 100})
        eventually(lambda: hands.scene()["render"]["size"] == [300, 200])
        eventually(lambda: "rendering" not in hands.title())
        image = cv2.imdecode(np.frombuffer(hands.download("E"), np.uint8), cv2.IMREAD_COLOR_RGB)
        eventually(lambda: np.array_equal(hands.screen(), image))

        device = hands.page.context.new_cdp_session(hands.page)

        def stroke(*columns):
            """Returns the way from the pivot to the eye."""
            for kind, step in [("Start", columns[0]), *(("Move", step) for step in columns[1:]), ("End", [])]:
                points = [{"x": x, "y": 50, "id": finger} for finger, x in enumerate(step)]
                device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
            camera = hands.scene()["camera"]
            return np.subtract(camera["eye"], camera["target"])

        orbited = stroke([60], [70], [80])
        assert orbited[0] < -1 and np.linalg.norm(orbited) == pytest.approx(3.9)
        pinched = stroke([60, 90], [50, 100], [30, 120])
        assert np.linalg.norm(pinched) < 2.5 and np.cross(pinched, orbited) == pytest.approx([0, 0, 0], abs=1e-9)


def test_drops_and_the_clipboard_pass_and_names_stay_text(browser, program):
    name = "<img src=x onerror=alert(1)>%s%n.obj"
    rights = ["clipboard-read", "clipboard-write"]
    with page_of(browser, program, *CORNELL, "--device=cpu", permissions=rights) as hands:
        drop = """([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" + "# longer than one message\n" * 50000
        hands.page.evaluate(drop, [name, text])
        eventually(lambda: hands.press("o") or hands.title().startswith(name))
        assert Path("sundog-uploads/1", name).read_text() == text
        hands.page.evaluate(drop, ["<b>/", ""])
        eventually(lambda: "<b>/" in hands.page.text_content("#notice"))
        assert hands.page.locator("img, b").count() == 0

        def copied():
            hands.press("Control+c")
            return hands.page.evaluate("navigator.clipboard.readText()")

        assert eventually(copied).startswith(f"sundog render 'sundog-uploads/1/{name}'")
        hands.page.evaluate("navigator.clipboard.writeText('pasted é.json')")
        hands.type = lambda _: hands.press("Control+v")
        hands.save("pasted é.json")


def test_the_wheel_steps_through_a_scans_planes(browser, program):
    np.save("a.npy", np.broadcast_to(np.float32([0.5, 1.5, 2.5, 3.5, 4.5])[:, None, None], (5, 8, 8)))
    with page_of(browser, program, "a.npy", "--device=cpu", "--spp=1", "--range=0.5,4.5") as hands:
        hands.move(80, 55)
        eventually(lambda: 127 <= hands.screen()[60, 85, 0] <= 128)
        hands.page.mouse.wheel(0, 100)
        eventually(lambda: hands.screen()[60, 85, 0] in (64, 191))
