"""The helper's end of the pipe, as formats/reader/pipe.h has it, and what is sent over it for one moment."""

import json
import os
import socket
import struct
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
DONE, WARNING, MAY_READ = range(3)
HOW_TO_GET_IT = (
    "USD needs OpenUSD, which {} lacks. ./run fetches it when it is given a USD file, and `pip install sundog[usd]` or "
    "`pip install usd-core` brings it. SUNDOG_PYTHON names another Python"
)


class Refusal(Exception):
    """Its text follows the file's name."""


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Link:
    def __init__(self, descriptor: int) -> None:
        self.stream = socket.socket(fileno=descriptor).makefile("rwb")
        self.path = self.receive_text()
        self.json: Json = {}
        self.arrays: list[bytes] = []
        self.warned: set[str] = set()

    def receive(self, layout: str) -> tuple[Any, ...]:
        self.stream.flush()
        layout = "=xx" + layout
        data = self.stream.read(struct.calcsize(layout))
        if not data:
            raise SystemExit
        return struct.unpack(layout, data)

    def receive_text(self) -> str:
        return os.fsdecode(self.receive(f"{self.receive('Q')[0]}s")[0])

    def send_bytes(self, data: bytes) -> None:
        self.stream.write(struct.pack("=xxQxx", len(data)))
        self.stream.write(data)

    def remark(self, kind: int, text: str) -> None:
        self.stream.write(struct.pack("=xxB", kind))
        self.send_bytes(encoded(text))

    def warn(self, text: str) -> None:
        if text not in self.warned:
            self.warned.add(text)
            self.remark(WARNING, text)

    def objection(self, path: str) -> str:
        """Why the file cannot or may not be read; empty if it may."""
        self.remark(MAY_READ, path)
        return self.receive_text()

    def attach(self, values: Any) -> int:
        self.arrays.append(bytes(memoryview(values)) if values is not None and len(values) else b"")
        return len(self.arrays) - 1

    def send_description(self) -> None:
        self.remark(DONE, json.dumps(self.json))
        self.stream.write(struct.pack("=xxQ", len(self.arrays)))
        for data in self.arrays:
            self.send_bytes(data)
        self.json, self.arrays = {}, []


def run(descriptor: int, start: Callable[[], Callable[[Link], None]]) -> None:
    link = Link(descriptor)
    os.environ.setdefault("USD_SHADE_MATERIAL_BINDING_API_CHECK", "allowMissingAPI")
    try:
        start()(link)
    except ImportError:
        cause = HOW_TO_GET_IT.format(os.environ.get("SUNDOG_PYTHON") or "python3")
    except Refusal as refusal:
        cause = str(refusal)
    except Exception as error:
        cause = f"OpenUSD cannot evaluate it: {type(error).__name__}: {' '.join(str(error).split())[-300:]}"
    message = encoded(f"{link.path}: {cause}")[:60000]
    link.stream.write(struct.pack("=H", len(message)) + message)
    link.stream.flush()
