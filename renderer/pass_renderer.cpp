#include "renderer/pass_renderer.h"

#include <algorithm>

#include "core/parallel.h"
#include "renderer/accumulation.h"

namespace sundog {
namespace {

constexpr size_t pass_grain = 4096;

PassGroup pass_group_of(Pass pass) {
  return pass == Pass::Albedo || pass == Pass::Normal || pass == Pass::CameraNormal ? PassGroup::Filtered
                                                                                    : PassGroup::Centre;
}

/// One more than the highest that any surface belongs to.
uint32_t count_placed_instances(const FlatGeometry& geometry) {
  uint32_t count = 0;
  for (const auto* labels : {&geometry.shape_instances, &geometry.surfaces.instance_labels}) {
    for (const uint32_t instance : *labels) count = instance == no_index ? count : max(count, instance + 1);
  }
  return count;
}

/// Turns the stage's records into the values of passes.
class PassReader {
 public:
  PassReader(const FlatGeometry& geometry, const RenderView& view)
      : geometry_(geometry), view_(view), instances_(count_placed_instances(geometry)) {}

  void fill(PassImage& image, const std::vector<PassRecord>& records) const {
    const int channels = channel_count(image.pass);
    image.values.resize(records.size() * static_cast<size_t>(channels));
    const auto fill_pixel = [&](size_t pixel) {
      const Vec3 value = pass_group_of(image.pass) == PassGroup::Filtered
                             ? of_looks(image.pass, records[pixel].filtered)
                             : of_centre(image.pass, records[pixel].centre, static_cast<uint32_t>(pixel));
      for (int channel = 0; channel < channels; ++channel) image.values[pixel * channels + channel] = value[channel];
    };
    parallel_for(records.size(), fill_pixel, pass_grain);
  }

 private:
  Vec3 of_looks(Pass pass, const PassRecord::Filtered& looks) const {
    if (pass != Pass::CameraNormal) return pass == Pass::Albedo ? looks.albedo : looks.normal;
    return view_.camera.axes.to_local(looks.normal) * Vec3{1, 1, -1};
  }

  Vec3 of_centre(Pass pass, const PassRecord::Centre& centre, uint32_t pixel) const {
    if (centre.distance == infinity) return {};
    if (pass == Pass::ObjectId || pass == Pass::MaterialId)
      return splat(static_cast<float>(1 + (pass == Pass::ObjectId ? object_of(centre) : material_of(centre))));
    const Ray ray = centre_ray(view_, pixel);
    const Vec3d direction = ray.direction.as<double>();
    if (pass == Pass::Position)
      return (geometry_.origin + ray.origin.as<double>() + direction * double{centre.distance}).as<float>();
    const double slant = dot(direction, view_.camera.axes.z.as<double>());
    const double depth = view_.camera.start_depth + centre.distance * slant;
    return splat(static_cast<float>(pass == Pass::Depth ? depth : depth / slant));
  }

  /// Volumes are numbered after the instances, and fogs after the materials.
  size_t object_of(const PassRecord::Centre& centre) const {
    return centre.medium != no_index ? instances_ + centre.medium
                                     : geometry_.scene_instance(centre.shape, centre.instance);
  }
  size_t material_of(const PassRecord::Centre& centre) const {
    return centre.material != no_index ? centre.material : view_.scene.materials.materials.size + centre.medium;
  }

  const FlatGeometry& geometry_;
  const RenderView& view_;
  uint32_t instances_;
};

}  // namespace

void PassRenderer::survey(RenderView view, PassGroup kind) {
  const size_t pixels = size_t{view.width} * view.height;
  if (pixels > records_.size) {
    records_ = {};
    memory_ = backend_.make_memory();
    require_room(backend_, pixels * sizeof(PassRecord), fmt::format("a pass of {}x{}", view.width, view.height));
    records_ = memory_->allocate<PassRecord>(pixels);
  }
  view.pass_group = kind;
  view.records = records_;
  const auto run = [&](size_t begin, size_t end) {
    backend_.run(Stage::Passes, view, {.first_new_number = begin}, static_cast<uint32_t>(end - begin));
  };
  if (backend_.is_gpu()) {
    // Under a watchdog, a launch follows about as many rays as a full wavefront holds.
    const size_t batch = backend_.preferred_capacity() / (backend_.has_watchdog() ? guide_samples : 1);
    for (size_t begin = 0; begin < pixels; begin += batch) run(begin, min(begin + batch, pixels));
  } else {
    parallel_ranges(pixels, 64, run);
  }
  host_records_.resize(pixels);
  memory_->download(host_records_.data(), records_.data, pixels * sizeof(PassRecord));
}

PassResult PassRenderer::render(const FlatScene& scene, const SceneView& view, const Camera& camera,
                                const RenderSettings& settings, std::span<const Pass> passes, bool wants_guides) {
  const RenderView made = views_.make(scene, view, camera, settings);
  PassResult result;
  for (const Pass pass : passes) {
    if (pass != Pass::Alpha) result.images.push_back({pass, {}});
  }
  const PassReader reader(scene.geometry(), made);
  for (const PassGroup kind : {PassGroup::Centre, PassGroup::Filtered}) {
    const auto is_served = [kind](const PassImage& image) { return pass_group_of(image.pass) == kind; };
    if (std::ranges::any_of(result.images, is_served)) survey(made, kind);
    for (PassImage& image : result.images) {
      if (is_served(image)) reader.fill(image, host_records_);
    }
  }
  if (!wants_guides) return result;

  survey(made, PassGroup::Guides);
  result.guide_albedo = result.guide_normal = Image(settings.width, settings.height);
  for (size_t pixel = 0; pixel < host_records_.size(); ++pixel) {
    result.guide_albedo.pixels[pixel] = host_records_[pixel].filtered.albedo;
    result.guide_normal.pixels[pixel] = host_records_[pixel].filtered.normal;
  }
  return result;
}

}  // namespace sundog
