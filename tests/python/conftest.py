import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sundog


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """A GPU that is there and does not work fails the test."""
    if request.param == "cuda" and not Path("/dev/nvidiactl").exists():
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture
def scene(device):
    return sundog.Scene(device)


@pytest.fixture
def data():
    folder = Path(os.environ.get("SUNDOG_SHARED_DIR", "/nowhere")) / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("SUNDOG_REQUIRE_SHARED") else pytest.skip)(f"there is no test data in {folder}")
    return folder


@pytest.fixture
def program():
    """That of the build, which has the viewer's window beside it, or else the package's own."""
    return Path(os.environ.get("SUNDOG_BUILD_DIR", Path(sundog.__file__).with_name("native"))) / "sundog"


@pytest.fixture
def command():
    """Runs the sundog command, and returns its messages."""

    def run(words, *more, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "sundog", *words.split(), *map(str, more)], capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


@pytest.fixture
def run(program):
    """The same, more quickly, and with its output too."""

    def run(*words, status=0):
        done = subprocess.run([program, *map(str, words)], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def info(run):
    return lambda *words: json.loads(run("info", "--json", *words))
