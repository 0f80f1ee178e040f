#include "app/scene_dump.h"

#include <algorithm>

#include "bvh/leaf_box.h"
#include "formats/image/image_file.h"
#include "formats/json_output.h"

namespace sundog {
namespace {

struct SurfaceRecord {
  Rgb color, emission;
  float side;
  float is_clear;
};

SurfaceRecord surface_record(const SceneView& scene, uint32_t shape, bool is_flipped) {
  const Appearance& appearance = scene.shapes[shape].appearance;
  const Material& material = scene.materials.materials[appearance.material];
  const MaterialKind kind = material.kind;
  const bool is_clear = kind == MaterialKind::Dielectric || kind == MaterialKind::ThinDielectric;
  const bool has_one_color = !is_clear && material.color.texture == no_index;
  return {has_one_color ? material.color.value : gray(0.5f), appearance.emission.radiance.value, is_flipped ? -1.0f : 1,
          is_clear ? 1.0f : 0};
}

JsonOutput json_triple(Vec3d v) { return {v.x, v.y, v.z}; }

}  // namespace

WorldTriangles::WorldTriangles(const Bvh& bvh, const BvhView& view) {
  for (const LeafRun& run : bvh.leaf_runs()) {
    const TreeInstance instance = run.instance == no_index ? TreeInstance{} : view.instances[run.instance];
    const bool is_mirrored = instance.to_world.as<double>().determinant() < 0;
    for (const Leaf& leaf : std::span(view.leaves.data + run.first, run.count)) {
      if (!is_triangle(leaf)) continue;
      const auto corner = [&](int i) { return instance.to_world.point(leaf.corner(i)); };
      entries_.push_back({leaf.number() + instance.number_offset,
                          leaf.owner() + instance.owner_offset,
                          {corner(0), corner(1), corner(2)},
                          ((leaf.flags() & LeafFlag::flipped) != 0) != is_mirrored});
    }
  }
  std::ranges::sort(entries_, {}, &Entry::number);
  entries_.erase(std::ranges::unique(entries_, {}, &Entry::number).begin(), entries_.end());  // spatial splits
}

uint32_t WorldTriangles::index_of(uint32_t number) const {
  const auto found = std::ranges::lower_bound(entries_, number, {}, &Entry::number);
  return found == entries_.end() || found->number != number ? no_index - 1
                                                            : static_cast<uint32_t>(found - entries_.begin());
}

void WorldTriangles::dump(const Path& folder, const SceneView& scene) const {
  std::vector<Vec3> corners;
  std::vector<SurfaceRecord> surfaces;
  for (const Entry& entry : entries_) {
    corners.insert(corners.end(), std::begin(entry.corners), std::end(entry.corners));
    surfaces.push_back(surface_record(scene, entry.shape, entry.is_flipped));
  }
  dump_records(folder / "triangles.bin", corners);
  dump_records(folder / "surfaces.bin", surfaces);
}

void dump_view(const Path& folder, const Shot& shot, const SceneView& scene) {
  const Camera& camera = shot.camera;
  const Vec3d origin = shot.scene->geometry().origin;
  JsonOutput suns = JsonOutput::array();
  for (const Light& light : std::span(scene.lights.lights.data, scene.lights.lights.size)) {
    if (light.kind != Light::Kind::Distant) continue;
    suns.push_back({{"direction", json_triple(-light.distant.direction.as<double>())},
                    {"color", json_triple(light.distant.irradiance.as<double>())}});
  }
  write_file(folder / "view.json", json_text({{"version", 1},
                                              {"camera",
                                               {{"eye", json_triple(camera.eye - origin)},
                                                {"target", json_triple(camera.target - origin)},
                                                {"up", json_triple(camera_basis(camera).up)},
                                                {"fov", camera.fov_degrees},
                                                {"left_handed", camera.is_left_handed}}},
                                              {"distant_lights", suns}}));
  Image map(512, 256);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const Vec2 uv{(static_cast<float>(x) + 0.5f) / static_cast<float>(map.width),
                    (static_cast<float>(y) + 0.5f) / static_cast<float>(map.height)};
      map.at(x, y) = scene.lights.environment.evaluate(map_to_direction(MapLayout::LatitudeLongitude, uv)).radiance;
    }
  }
  write_image(folder / "environment.pfm", map);
}

}  // namespace sundog
