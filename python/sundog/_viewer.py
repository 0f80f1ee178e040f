"""The viewer in a browser or a notebook, following a scene as it is edited."""

import atexit
import html
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from . import _core
from ._calls import warn_of


class Viewer:
    """From Scene.view(). It runs until close(), the end of a `with` block, or the end of the program.

    It is `sundog serve` in a process of its own, which is handed each new state of the scene as a scene file.
    """

    def __init__(self, save: Callable[[Path], None], flags: list[str], height: int) -> None:
        self._save, self._height = save, height
        self._has_changed = threading.Event()
        self._is_closing = False
        self._kept: set[Path] = set()
        # Not among the temporary files, since a scene that is saved in the viewer names what is in it.
        self._folder = Path(tempfile.mkdtemp(prefix=".sundog-view-", dir="." if os.access(".", os.W_OK) else None))
        self._folder = self._folder.resolve()
        try:
            first = self._write_version()
            program = Path(_core.__file__).parent / "native" / "sundog"
            self._server = subprocess.Popen(
                [program, "serve", first, "--follow", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,  # interrupting a cell must not stop it
            )
            self.url = self._read_line()
            if not self.url:
                raise _core.Error(f"the viewer did not start: sundog serve gave status {self._server.wait()}")
        except BaseException:
            shutil.rmtree(self._folder)
            raise
        self._follower = threading.Thread(target=self._follow, args=[first], daemon=True)
        self._follower.start()
        atexit.register(self.close)

    def close(self) -> None:
        """Edits that were made in the viewer and not saved go to sundog-unsaved.json."""
        atexit.unregister(self.close)
        self._is_closing = True
        self._has_changed.set()
        assert self._server.stdin is not None
        self._server.stdin.close()
        self._follower.join()

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<sundog.Viewer at {self.url}>"

    def _repr_html_(self) -> str:
        url = html.escape(self.url)
        return (
            f'<iframe src="{url}" width="100%" height="{self._height}" style="border: 0" allow="clipboard-write">'
            f'</iframe><a href="{url}" target="_blank" rel="noreferrer">Open the viewer in a tab of its own</a>'
        )

    def _write_version(self) -> Path:
        file = Path(tempfile.mkdtemp(dir=self._folder)) / "scene.json"
        self._save(file)
        return file

    def _read_line(self) -> str:
        """The next that is no request to keep a version; empty once the server has ended."""
        assert self._server.stdout is not None
        while (line := os.fsdecode(self._server.stdout.readline()).rstrip("\n")).startswith("keep "):
            self._kept.add(Path(line.removeprefix("keep ")).parent)
        return line

    def _follow(self, shown: Path) -> None:
        """The server answers when it has taken a version, so any number of edits in between cost one file."""
        assert self._server.stdin is not None
        while self._has_changed.wait() and not self._is_closing:
            self._has_changed.clear()
            try:
                latest = self._write_version()
            except (_core.Error, OSError, ValueError) as error:
                warn_of([f"view: the viewer keeps the scene as it was: {error}"])
                continue
            with suppress(OSError, ValueError):  # the server has ended
                self._server.stdin.write(os.fsencode(latest) + b"\n")
            if not (answer := self._read_line()):
                break
            shown, unused = (latest, shown) if answer == "shown" else (shown, latest)
            if unused.parent not in self._kept:
                shutil.rmtree(unused.parent)
        while self._read_line():
            pass
        self._server.wait()
        self._save = lambda file: None  # lets go of the scene
        for version in set(self._folder.iterdir()) - self._kept:
            shutil.rmtree(version)
        if not self._kept:
            self._folder.rmdir()
