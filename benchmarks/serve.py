"""serve.py SUNDOG INPUT [FLAGS...]: the frame rate and the delay of `sundog serve` at 1920x1080, as JSON lines.

It orbits the camera with 125 moves a second, as a mouse does: on the loopback, and through a slow link.
"""

import asyncio
import bisect
import json
import math
import statistics
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

from serve_client import Client, Packet, serving

MOVES_A_SECOND = 125


def start_slow_link(port: int, bits_a_second: float, delay: float) -> int:
    """A proxy with that rate and that delay in each direction, and an endless queue. Returns its port."""

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        loop, free_at = asyncio.get_running_loop(), 0.0
        while data := await source.read(1460):
            free_at = max(free_at, loop.time()) + 8 * len(data) / bits_a_second
            loop.call_at(free_at + delay, sink.write, data)
        loop.call_at(max(free_at, loop.time()) + delay + 0.01, sink.close)

    async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer), return_exceptions=True)

    loop = asyncio.new_event_loop()
    proxy = loop.run_until_complete(asyncio.start_server(join, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(proxy.sockets[0].getsockname()[1])


def orbit(client: Client, seconds: float) -> tuple[list[float], list[Packet]]:
    """When each input was sent, and all that came back."""
    sent: list[float] = []

    def send(*message: object) -> None:
        sent.append(time.monotonic())
        client.send(*message)

    def move() -> None:
        send("move", 700, 540)
        send("button", 0, True)
        start = time.monotonic()
        for step in range(1, int(seconds * MOVES_A_SECOND)):
            time.sleep(max(start + step / MOVES_A_SECOND - time.monotonic(), 0))
            send("move", 700 + 90 * math.sin(step / 40), 540 + 20 * (1 - math.cos(step / 40)))
        send("button", 0, False)

    mover = threading.Thread(target=move)
    mover.start()
    packets = []
    while mover.is_alive():
        packets.append(client.receive())
    return sent, packets


def measure(url: str, link: str, seconds: float) -> None:
    client = Client(url, 1920, 1080)
    client.await_finished_picture()
    sent, packets = orbit(client, seconds)
    client.socket.close()
    # A packet says how many inputs the server has acted on, and which request shows them.
    heard = [packet.header["heard"] for packet in packets if "heard" in packet.header]
    pictures = [packet for packet in packets if "picture" in packet.header]
    requests = [packet.header["picture"]["request"] for packet in pictures]
    delays = []
    for number, moment in enumerate(sent[4:], 5):  # the first few are within a click's reach
        if (told := bisect.bisect_left(heard, [number, 0])) < len(heard):
            shown = bisect.bisect_left(requests, heard[told][1])
            delays += [1e3 * (picture.arrival - moment) for picture in pictures[shown : shown + 1]]
    quarter, span = len(delays) // 4, pictures[-1].arrival - pictures[0].arrival
    figures = {
        "frames_a_second": (len(set(requests)) - 1) / span,
        "delay_ms_median": statistics.median(delays),
        "delay_ms_p95": statistics.quantiles(delays, n=20)[-1],
        "delay_ms_first_quarter": statistics.median(delays[:quarter]),
        "delay_ms_last_quarter": statistics.median(delays[-quarter:]),
        "width_median": statistics.median(packet.header["picture"]["width"] for packet in pictures),
        "width_of_area": client.state["area"][2],
        "megabits_a_second": 8e-6 * sum(len(packet.body) for packet in packets) / span,
    }
    print(json.dumps({"link": link} | {name: round(value, 1) for name, value in figures.items()}), flush=True)


def main() -> None:
    with serving(Path(sys.argv[1]), *sys.argv[2:], "--quiet") as (_, url):
        port = urlsplit(url).port or 0
        measure(url, "loopback", 6)
        slow_port = start_slow_link(port, 10e6, 0.05)
        measure(url.replace(f":{port}/", f":{slow_port}/"), "10 Mbit/s, 50 ms each way", 12)


if __name__ == "__main__":
    main()
