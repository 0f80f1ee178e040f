// sundog bench rays: times the renderer's own tracing stages on rays that other tracers can be given too.
#include <algorithm>

#include "app/messages.h"
#include "app/scene_dump.h"
#include "app/starting_device.h"
#include "bvh/validate.h"
#include "core/parallel.h"
#include "core/planned_outputs.h"
#include "core/read_log.h"
#include "formats/json_output.h"
#include "renderer/device_scene.h"
#include "renderer/ray_batch.h"
#include "shaders/generate.h"
#include "shaders/light_sampling.h"

namespace sundog {
namespace {

constexpr size_t grain = 4096;

struct HitRecord {
  float t;
  uint32_t triangle;
};

/// One through the centre of each pixel, in 8x4 tiles.
std::vector<Ray> camera_rays(const Shot& shot, const DeviceScene& scene) {
  const auto width = static_cast<uint32_t>(shot.settings.width), height = static_cast<uint32_t>(shot.settings.height);
  const CameraView camera = scene.camera_view(shot.camera, shot.settings.width, shot.settings.height);
  std::vector<Ray> rays(size_t{width} * height);
  const auto generate = [&](size_t i) {
    const uint32_t pixel = pixel_in_order(static_cast<uint32_t>(i), width, height), row = pixel / width;
    rays[i] = camera.generate_ray({static_cast<float>(pixel % width) + 0.5f, static_cast<float>(row) + 0.5f}, {});
    rays[i].t_max = 1e30f;
  };
  parallel_for(rays.size(), generate, grain);
  return rays;
}

/// Other tracers cannot skip the triangle that a ray leaves, and their errors grow with its size.
float lift_within(const Box& bounds) { return 0x1p-21f * length(bounds.size()); }

/// The rays that hit something, bounced in a cosine distribution, in the same order.
std::vector<Ray> bounce(const SceneView& scene, const Box& bounds, std::vector<Ray> rays, const std::vector<Hit>& hits,
                        uint32_t depth) {
  const float lift = lift_within(bounds);
  const auto bounce_one = [&](size_t i) {
    if (!hits[i].found()) {
      rays[i].t_max = 0;
      return;
    }
    const Surface surface = surface_at<Detail::Geometry>(scene, scene.surfaces, rays[i], hits[i]);
    const RandomBits bits = PhiloxStream(0, static_cast<uint32_t>(i), 0, depth).next();
    const Frame frame = frame_around(dot(rays[i].direction, surface.normal) < 0 ? surface.normal : -surface.normal);
    rays[i].direction = normalize(frame.to_world(sample_cosine_hemisphere({to_unit(bits.a), to_unit(bits.b)})));
    rays[i].origin = madd(frame.z, lift, leave(surface, rays[i].direction).origin);
  };
  parallel_for(rays.size(), bounce_one, grain);
  std::erase_if(rays, [](const Ray& ray) { return ray.t_max == 0; });
  return rays;
}

/// From each hit to a point on a light, which is sampled as in a render. A light that is dark there, or lies behind the
/// surface, gets no ray. Rays stop just short of their light, or outside the scene if the light is at infinity.
std::vector<Ray> shadow_rays(const SceneView& scene, const Box& bounds, std::vector<Ray> rays,
                             const std::vector<Hit>& hits) {
  const float lift = lift_within(bounds);
  const auto aim = [&](size_t i) -> Ray {
    if (!hits[i].found()) return {.t_max = 0};
    const Surface surface = surface_at<Detail::Geometry>(scene, scene.surfaces, rays[i], hits[i]);
    const Vec3 normal = dot(rays[i].direction, surface.normal) < 0 ? surface.normal : -surface.normal;
    const RandomBits bits = PhiloxStream(0, static_cast<uint32_t>(i), 0, 0).next();
    const LightSample light =
        sample_light(scene, surface.position, to_unit(bits.a), {to_unit(bits.b), to_unit(bits.c)}, to_unit(bits.d));
    if (is_black(light.radiance) || dot(light.direction, normal) <= 0) return {.t_max = 0};
    const Vec3 origin = madd(normal, lift, leave(surface, light.direction).origin);
    const auto [direction, reach] = shadow_towards(light, {origin, no_index}, {}, {}).reach;
    return {origin, 0, direction, light.is_at_infinity ? 2 * length(bounds.size()) : reach * 0.9999f - lift};
  };
  parallel_for(rays.size(), [&](size_t i) { rays[i] = aim(i); }, grain);
  std::erase_if(rays, [](const Ray& ray) { return !ray.is_usable(); });
  return rays;
}

std::vector<HitRecord> hit_records(const BvhView& bvh, const WorldTriangles& triangles, const std::vector<Hit>& hits) {
  std::vector<HitRecord> records(hits.size(), {-1, no_index});
  const auto convert = [&](size_t i) {
    if (hits[i].found()) records[i] = {hits[i].t, triangles.index_of(primitive_number(bvh, hits[i]))};
  };
  parallel_for(hits.size(), convert, grain);
  return records;
}

/// A GPU's time to build, like a peer's, is the median after a warm-up. It builds from primitives in their first order.
JsonOutput gpu_build_figures(const Bvh& bvh, Backend& backend) {
  const StoredTree& first = bvh.trees.front();
  if (!backend.is_gpu() || bvh.trees.size() > 1 || first.method != TreeMethod::Clustered) return {};
  const std::shared_ptr<TreeStore> store = backend.make_tree_store();
  const Tree built = first.download();
  std::vector<Leaf> given(built.leaves.size());
  for (size_t i = 0; i < given.size(); ++i) given[built.order[i]] = built.leaves[i];
  const auto median_ms = [&](const auto& make_tree) {
    std::array<double, 7> times{};
    for (double& time : times) {
      const std::optional<StoredTree> tree = make_tree();
      if (!tree) fail("{} has no room to build the tree again", backend.name());
      time = tree->device_seconds;
    }
    std::ranges::sort(times);
    return times[times.size() / 2] * 1e3;
  };
  return {{"build_ms", median_ms([&] { return store->cluster(given); })},
          {"refit_ms", median_ms([&] { return store->refit(first, given); })}};
}

JsonOutput rates(const TraceResult& result) {
  const auto rate = [&](double seconds) {
    return result.closest.empty() ? 0 : static_cast<double>(result.closest.size()) / seconds * 1e-6;
  };
  return {{"rays", result.closest.size()},
          {"closest_mrays_s", rate(result.closest_seconds)},
          {"any_mrays_s", rate(result.any_seconds)}};
}

}  // namespace

ExitStatus run_bench_rays(BenchOptions options) {
  if (!options.request.size()) options.request.render.set("size", "3840x2160");
  const Path& folder = options.dump_folder;
  if (std::error_code error; !folder.empty()) {
    std::filesystem::create_directories(folder, error);
    require_writable(folder / "triangles.bin");
  }
  const Device device = StartingDevice(options).get();  // first, so that its start is not counted as building
  Warnings warnings;
  const ReadLog log;
  const Shot shot = prepare_shot(options.request, warnings);
  if (!folder.empty()) {
    PlannedOutputs outputs{folder / "view.json"};
    for (const char* name :
         {"triangles", "surfaces", "camera", "bounce2", "shadow", "shadow_blocked", "camera_hits", "bounce2_hits"})
      outputs.add(folder / fmt::format("{}.bin", name));
    outputs.require_all_spared(log.files());
  }
  print_warnings(warnings);
  const Bvh& bvh = *shot.scene->geometry().surfaces;
  if (const auto flaw = find_flaw(bvh)) fail("{}: the BVH is wrong: {}", options.request.inputs.front(), *flaw);
  const DeviceScene on_device(shot.scene, device);
  const SceneView& scene = on_device.host_view();
  const auto trace = [&](std::span<const Ray> rays, int times = 1) {
    return trace_rays(device.backend(), on_device.view(), rays, times);
  };

  const int repeats = device.is_gpu() ? 11 : 1;
  const std::vector<Ray> first = camera_rays(shot, on_device);
  const TraceResult first_result = trace(first, repeats);
  const std::vector<Ray> second = bounce(scene, bvh.bounds, first, first_result.closest, 1);
  const std::vector<Hit> second_hits = trace(second).closest;
  const std::vector<Ray> third = bounce(scene, bvh.bounds, second, second_hits, 2);
  const TraceResult third_result = trace(third, repeats);
  const std::vector<Ray> shadows = shadow_rays(scene, bvh.bounds, second, second_hits);
  const TraceResult shadow_result = trace(shadows, repeats);

  if (!folder.empty()) {
    if (std::ranges::any_of(std::span(scene.surfaces.leaves.data, scene.surfaces.leaves.size),
                            [](const Leaf& leaf) { return leaf.flags() & (LeafFlag::sphere | LeafFlag::filtered); })) {
      say("sundog: warning: triangles.bin cannot hold this scene's spheres or cut-outs");
    }
    const WorldTriangles triangles(bvh, scene.surfaces);
    triangles.dump(folder, scene);
    dump_view(folder, shot, scene);
    dump_records(folder / "camera.bin", first);
    dump_records(folder / "bounce2.bin", third);
    dump_records(folder / "shadow.bin", shadows);
    dump_records(folder / "shadow_blocked.bin", shadow_result.any);
    dump_records(folder / "camera_hits.bin", hit_records(scene.surfaces, triangles, first_result.closest));
    dump_records(folder / "bounce2_hits.bin", hit_records(scene.surfaces, triangles, third_result.closest));
  }
  size_t primitives = 0;
  for (const StoredTree& tree : bvh.trees) primitives += tree.primitives;
  JsonOutput figures{{"device", device.name()},
                     {"builder", name_of(tree_methods, bvh.trees.front().method)},
                     {"primitives", primitives},
                     {"tree_bytes", bvh.bytes()},
                     {"build_ms", bvh.build_seconds * 1e3},
                     {"build_wall_ms", bvh.build_seconds * 1e3},
                     {"camera", rates(first_result)},
                     {"bounce2", rates(third_result)},
                     {"shadow", rates(shadow_result)}};
  figures["shadow"]["blocked"] = std::ranges::count_if(shadow_result.any, std::identity());
  if (const JsonOutput on_gpu = gpu_build_figures(bvh, device.backend()); !on_gpu.empty()) figures.update(on_gpu);
  fmt::print("{}", json_text(figures));
  return ExitStatus::Done;
}

}  // namespace sundog
