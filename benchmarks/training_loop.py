#!/usr/bin/env python3
"""training_loop.py MODEL [STEPS]: times the Python package inside a PyTorch loop on the GPU, and watches its memory."""

import statistics
import sys
import time
from pathlib import Path

import torch

import sundog


def memory_megabytes() -> tuple[float, float]:
    """On the host, and on the GPU."""
    free, total = torch.cuda.mem_get_info()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6, (total - free) / 1e6


def time_steps(scene: sundog.Scene, model: sundog.Object, cameras: sundog.Cameras, steps: int) -> list[float]:
    angles = torch.linspace(0, 6.28, 100, device="cuda")
    poses = torch.eye(4, device="cuda").repeat(len(angles), 1, 1)
    poses[:, 0, 0], poses[:, 0, 2], poses[:, 2, 0], poses[:, 2, 2] = (
        angles.cos(),
        angles.sin(),
        -angles.sin(),
        angles.cos(),
    )
    total = torch.zeros((), device="cuda")
    seconds = []
    for step in range(steps):
        start = time.perf_counter()
        model.pose = poses[step % len(poses)]
        frames = scene.render(cameras, spp=4, seed=step, passes=["depth"])
        total += torch.from_dlpack(frames.rgb).mean() + torch.from_dlpack(frames["depth"]).mean()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    assert total.item() > 0
    return seconds


def main() -> None:
    scene = sundog.Scene("cuda")
    model = scene.add(sys.argv[1], normalize=True)
    print(torch.cuda.get_device_name())
    for count, size in [(64, 128), (1, 512)]:
        cameras = sundog.Cameras.orbit([360 * i / count for i in range(count)], 20, 2, size)
        time_steps(scene, model, cameras, 20)
        mean = statistics.mean(time_steps(scene, model, cameras, 500))
        print(f"{count} x {size}x{size}: {mean * 1e3:.2f} ms a step, {count / mean:,.0f} frames a second")
    for tenth in range(10 if len(sys.argv) > 2 else 0):
        time_steps(scene, model, cameras, int(sys.argv[2]) // 10)
        print(
            "after {:,} steps: {:.1f} MB on the host, {:.1f} MB on the GPU".format(
                (tenth + 1) * int(sys.argv[2]) // 10, *memory_megabytes()
            )
        )


if __name__ == "__main__":
    main()
