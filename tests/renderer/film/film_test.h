// Small scenes for the tests of the film and the passes.
#pragma once

#include "tests/support/device_test.h"
#include "tests/volume/test_grid.h"

namespace sundog {

class FilmTest : public DeviceTest {
 protected:
  /// A cube of even density with sides of 1 and sharp faces, around the origin.
  static Medium fog_cube(const MediumProperties& properties, const Transform& to_world = {}) {
    VoxelSet voxels;
    voxels.add_tile({}, 8, 1);
    return {properties,
            std::make_shared<SparseGrid>(voxels, splat(8), scaling(splat(0.125)) * translation(splat(-3.5)), ""),
            to_world, true};
  }

  /// A square with sides of 2 that faces +z.
  static Shape card_at(double z, uint32_t material) {
    return mesh_shape(quad_mesh({-1, -1, z}, {2, 0, 0}, {0, 2, 0}), material);
  }

  /// Looks down the z axis without perspective, at a square of this size.
  static Scene facing(double size, uint32_t samples) {
    Scene scene = stage({0, 0, 5}, 40, samples);
    camera_in(scene).orthographic_size = size;
    scene.environment = {.scale = gray(1)};
    return scene;
  }

  static Camera& camera_in(Scene& scene) { return scene.camera ? *scene.camera : scene.camera.emplace(); }

  /// A ball beside smoke under a sky and a sun, at a size that fills neither its tiles nor its bands.
  static Scene still_life(uint32_t samples) {
    Scene scene = stage({1, 2, 7}, 40, samples);
    scene.settings.width = 22;
    scene.settings.height = 13;
    scene.settings.max_depth = 4;
    scene.media = {fog_cube({{1, 2, 3}, gray(0.8f)}, translation({-1, 0, 0}))};
    scene.add_shapes({sphere_shape({0.3, 0, 0}, 0.5, append(scene.materials, {}))});
    scene.environment = {.scale = {0.3f, 0.4f, 0.5f}};
    scene.distant_lights = {{gray(3), {1, 1, 0.2}}};
    return scene;
  }

  /// Another session on the same scene, with an empty image.
  RenderSession begin(const RenderSession& other, const Scene& scene, uint32_t batch_size = 0) {
    RenderSession session(device(), batch_size);
    session.commit(other.scene());
    session.restart(camera_or_default(scene), scene.settings);
    return session;
  }

  static double mean_of(const std::vector<float>& values) {
    double total = 0;
    for (const float value : values) total += value;
    return total / static_cast<double>(values.size());
  }
};

}  // namespace sundog
