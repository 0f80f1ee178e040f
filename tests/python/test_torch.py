"""PyTorch, where it is installed."""

import numpy as np
import pytest

import sundog
from samples import CUBE, CUBE_FACES, moved

torch = pytest.importorskip("torch")
FRONT = sundog.Cameras.look_at([0, 0, 4], ortho=0.5, size=4)


@pytest.mark.parametrize("kind", [torch.float16, torch.bfloat16, torch.float64])
def test_tensors_go_in_and_are_shared_on_the_way_out(scene, device, kind):
    vertices = torch.tensor(CUBE.T, dtype=kind, device=device, requires_grad=True).T
    cube = scene.add_mesh(
        vertices,
        torch.tensor(CUBE_FACES, device=device),
        material=sundog.Material(torch.rand(3, 4, 4, device=device).permute(1, 2, 0)),
    )
    cube.material.roughness = torch.tensor(0.5, device=device)
    scene.add_volume(torch.zeros(2, 2, 2, dtype=torch.bool, device=device))
    assert (cube.vertices == CUBE).all()
    depth = scene.render(FRONT, spp=1, passes=["depth"])["depth"]
    shared = torch.from_dlpack(depth)
    assert shared.device.type == device and (shared == 3.5).all()
    assert torch.from_dlpack(depth[0]).data_ptr() == shared.data_ptr()


def test_both_ways_are_ordered_with_the_callers_stream(scene, device):
    if device == "cpu":
        pytest.skip("the CPU has no streams")
    cube = scene.add_mesh(CUBE, CUBE_FACES)
    poses = torch.tensor(np.stack([moved(z=step / 8) for step in range(8)]), device=device)
    pose, means = poses[0].clone(), []
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for step in range(8):
            torch.cuda._sleep(20_000_000)
            cube.pose = pose.copy_(poses[step])
        for step in range(8):
            depth = torch.from_dlpack(scene.render(FRONT, spp=1, passes=["depth"])["depth"])
            cube.pose = moved(z=step / 8)
            torch.cuda._sleep(20_000_000)  # the result is dropped before this stream has read it
            means.append(depth.mean())
            del depth
        assert torch.stack(means).tolist() == [3.5 - step / 8 for step in (7, *range(7))]
