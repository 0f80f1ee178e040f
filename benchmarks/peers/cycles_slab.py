#!/usr/bin/env python3
"""Prints what a thin slab reflects and transmits under Cycles' random walk, for tests/renderer/solids_test.cpp.

Cycles' walk starts along the camera's ray, and sundog's in a diffuse direction. So Cycles' views are averaged by the
cosine, with an index of refraction of 1.
"""

import tempfile

import bpy
import numpy as np
from numpy.typing import NDArray


def mean_radiance(is_backlit: bool, cosine: float) -> NDArray[np.float64]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.sample_clamp_indirect = 2048, 0
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.resolution_x = scene.render.resolution_y = 24
    material = bpy.data.materials.new("slab")
    walk = material.node_tree.nodes.new("ShaderNodeSubsurfaceScattering")
    walk.falloff = "RANDOM_WALK"
    inputs = {"Color": (0.9, 0.5, 0.2, 1), "Radius": (0.1, 0.1, 0.05), "Scale": 1, "IOR": 1, "Roughness": 0}
    for name, value in inputs.items():
        walk.inputs[name].default_value = value
    material.node_tree.links.new(walk.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
    bpy.ops.mesh.primitive_cube_add(size=1, scale=(20, 20, 0.2))
    bpy.context.object.data.materials.append(material)
    bpy.ops.object.light_add(type="SUN", rotation=(np.pi * is_backlit, 0, 0))
    bpy.context.object.data.energy, bpy.context.object.data.angle = np.pi, 0
    bpy.ops.object.camera_add(location=(0, -4 * np.sqrt(1 - cosine**2), 4 * cosine), rotation=(np.arccos(cosine), 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.angle = 0.02
    scene.render.image_settings.file_format = "OPEN_EXR"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/slab.exr"
        bpy.ops.render.render(write_still=True)
        pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (-1, 4))
    return np.asarray(pixels[:, :3].mean(0))


if __name__ == "__main__":
    nodes, weights = np.polynomial.legendre.leggauss(4)
    for is_backlit in False, True:
        views = [
            weight * cosine * mean_radiance(is_backlit, cosine)
            for cosine, weight in zip((nodes + 1) / 2, weights, strict=True)
        ]
        print("Transmitted:" if is_backlit else "Reflected:", sum(views))
