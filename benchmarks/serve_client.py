"""A client of `sundog serve` without a browser, for benchmarks and tests."""

import json
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from websockets.sync.client import connect


@contextmanager
def serving(program: Path, *arguments: object, **options: Any) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Gives the server's process and its address."""
    command = [str(word) for word in (program, "serve", *arguments, "--port", 0)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            assert server.stdout is not None
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


@dataclass
class Packet:
    header: dict[str, Any]
    body: bytes
    arrival: float

    def attached(self, place: list[int]) -> bytes:
        return self.body[place[0] : place[0] + place[1]]


class Client:
    """Acknowledges each packet that it is asked to receive."""

    def __init__(self, url: str, width: int, height: int) -> None:
        address = url.replace("http", "ws", 1).replace("/?", "/socket?")
        self.socket = connect(address, max_size=None, compression=None, proxy=None, legacy=True)
        self.state: dict[str, Any] = {}
        self.send("size", width, height, 1)

    def send(self, *message: object) -> None:
        self.socket.send(json.dumps(message))

    def receive(self, timeout: float = 60) -> Packet:
        data = self.socket.recv(timeout)
        assert isinstance(data, bytes)
        end = 4 + struct.unpack_from("<I", data)[0]
        packet = Packet(json.loads(data[4:end]), data[end:], time.monotonic())
        self.state = packet.header.get("state", self.state)
        self.send("shown", 0)
        return packet

    def receive_until(self, is_wanted: Callable[[dict[str, Any]], object]) -> Packet:
        while not is_wanted((packet := self.receive()).header):
            pass
        return packet

    def await_finished_picture(self) -> None:
        self.receive_until(lambda header: header.get("exact", {}).get("is_last"))

    def press(self, *keys: str) -> None:
        """Together, as a shortcut."""
        for key in keys:
            self.send("key", key, True)
        for key in reversed(keys):
            self.send("key", key, False)
