#include "app/soak/probes.h"

#include "app/soak/schedule.h"

namespace sundog {
namespace {

/// Tests of a ray against a primitive, in a frame.
constexpr uint64_t gpu_test_budget = 30'000'000, cpu_test_budget = 100'000;
constexpr uint32_t cpu_walks = 8, leaves_per_run = 64, max_runs = 1 << 22;

std::string ray_text(const Ray& ray) {
  const auto text = [](Vec3 v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); };
  return fmt::format("the ray from {} along {}", text(ray.origin), text(ray.direction));
}

std::string hit_text(uint64_t key) {
  return key == no_hit_key ? "nothing"
                           : fmt::format("primitive {} at {}", static_cast<uint32_t>(key),
                                         bits_float(static_cast<uint32_t>(key >> 32)));
}

}  // namespace

Probes::Probes(CheckedBackend& backend, std::shared_ptr<const DeviceScene> scene, const Boxd& bounds)
    : backend_(backend),
      scene_(std::move(scene)),
      bounds_(bounds),
      host_view_(scene_->host_view()),
      memory_(backend.make_memory()),
      batch_(backend, max_rays) {
  const FlatGeometry& geometry = scene_->flat().geometry();
  const std::vector<Bvh>& segments = geometry.blur.segments;
  for (const Bvh& bvh : segments.empty() ? std::span(geometry.surfaces.get(), 1) : std::span(segments)) {
    const std::vector<LeafRun> trees = bvh.leaf_runs();
    primitives_ = 0;
    for (const LeafRun& tree : trees) primitives_ += tree.count;
    run_length_ = static_cast<uint32_t>(max<uint64_t>(leaves_per_run, primitives_ / max_runs));
    std::vector<LeafRun> runs;
    for (const auto& [first, count, instance] : trees) {
      for (uint32_t done = 0; done < count; done += run_length_)
        runs.push_back({first + done, min(count - done, run_length_), instance});
    }
    segment_runs_.push_back(memory_->copy(runs));
  }
  job_ = {.scene = scene_->view(),
          .rays = memory_->allocate<Ray>(max_rays),
          .nearest = memory_->allocate<uint64_t>(max_rays),
          .walks = memory_->allocate<WalkProbe>(max_rays)};
  for (uint32_t medium = 0; medium < host_view_.media.size; ++medium) {
    if (host_view_.media[medium].has_grid && !host_view_.media[medium].grid.cells.empty()) grids_.push_back(medium);
  }
}

/// The first is the view's own axis. Then camera rays alternate with rays that start inside the scene, as scattered
/// ones do.
std::vector<Probes::ProbeRay> Probes::world_rays(const SoakFrame& frame) const {
  const int width = frame.settings.width, height = frame.settings.height;
  const CameraView camera = scene_->camera_view(frame.camera, width, height);
  Dice dice(frame.settings.seed, 0, 1);
  std::vector<ProbeRay> probes{{{.origin = camera.start, .direction = camera.axes.z}, height / 2 * width + width / 2}};
  while (probes.size() < max_rays) {
    const int x = dice.below(width), y = dice.below(height);
    if (probes.size() % 2 == 1) {
      probes.push_back(
          {camera.generate_ray({static_cast<float>(x) + 0.5f, static_cast<float>(y) + 0.5f}, {}), y * width + x});
      continue;
    }
    const Vec3d origin = dice.in(bounds_)-scene_->flat().geometry().origin;
    const Vec3d direction = dice.one_in(2) ? dice.direction() : normalize(dice.lattice_direction(1 + dice.below(3)));
    const double reach = dice.one_in(2) ? infinity : length(bounds_.size()) * dice.unit();
    probes.push_back({{origin.as<float>(), 0, direction.as<float>(), static_cast<float>(reach)}});
  }
  return probes;
}

std::optional<Fault> Probes::check(const SoakFrame& frame, bool is_replay, const Heartbeat& heartbeat) {
  const std::vector<ProbeRay> probes = world_rays(frame);
  const uint64_t budget = is_replay || backend_.is_gpu() ? gpu_test_budget : cpu_test_budget;
  // In a large scene, a frame in so many gets one ray.
  const bool has_turn = primitives_ > 0 && (is_replay || frame.settings.seed % (1 + primitives_ / budget) == 0);
  BvhView at_time = host_view_.surfaces;
  job_.runs = segment_runs_[at_time.moves() ? at_time.set_time(to_unit(Dice(frame.settings.seed, 0, 3).bits())) : 0];
  job_.scene.surfaces.root = at_time.root;
  job_.scene.surfaces.blend = at_time.blend;
  std::optional<Fault> fault;
  if (has_turn)
    fault = check_tree(std::span(probes).first(clamp<uint64_t>(budget / primitives_, 1, max_rays)), heartbeat);
  if (!fault && !grids_.empty())
    fault = check_walks(frame, std::span(probes).first(is_replay || backend_.is_gpu() ? max_rays : cpu_walks));
  return fault;
}

std::optional<Fault> Probes::check_tree(std::span<const ProbeRay> probes, const Heartbeat& heartbeat) {
  std::vector<Ray> rays(probes.size());
  for (size_t i = 0; i < rays.size(); ++i) rays[i] = probes[i].ray;
  TestJob job = job_;
  job.kind = TestJob::Kind::BruteForce;
  job.rays.size = job.nearest.size = rays.size();
  memory_->upload(const_cast<Ray*>(job.rays.data), rays.data(), rays.size() * sizeof(Ray));
  memory_->upload(job.nearest.data, std::vector(rays.size(), no_hit_key).data(), rays.size() * sizeof(uint64_t));
  const size_t runs_per_launch = max<size_t>(gpu_test_budget / (rays.size() * run_length_), 1);
  for (size_t first = 0; first < job_.runs.size; first += runs_per_launch) {
    job.runs = {&job_.runs[first], min(job_.runs.size - first, runs_per_launch)};
    backend_.run_test(job, static_cast<uint32_t>(rays.size() * job.runs.size));
    heartbeat();
  }
  batch_.set_rays(rays);
  batch_.trace(Stage::Trace, job.scene);
  batch_.trace(Stage::TraceShadows, job.scene);
  brute_force_rays += rays.size();
  if (backend_.has_failure()) return std::nullopt;  // the answers are incomplete, and the caller reports why

  const std::vector<uint64_t> nearest = memory_->read(job.nearest);
  const std::vector<Hit> hits = batch_.closest();
  const std::vector<uint8_t> blocked = batch_.any();
  for (size_t i = 0; i < rays.size(); ++i) {
    const uint64_t key =
        hits[i].found() ? hit_key(hits[i].t, primitive_number(host_view_.surfaces, hits[i])) : no_hit_key;
    if (key != nearest[i])
      return Fault{FaultKind::Ray,
                   fmt::format("{} meets {} in the tree, and {} by brute force", ray_text(rays[i]), hit_text(key),
                               hit_text(nearest[i])),
                   probes[i].pixel};
    if ((blocked[i] != 0) != hits[i].found())
      return Fault{FaultKind::Ray,
                   fmt::format("{} meets {}, but as a shadow ray is {}", ray_text(rays[i]), hit_text(key),
                               blocked[i] != 0 ? "blocked" : "not blocked"),
                   probes[i].pixel};
  }
  return std::nullopt;
}

std::optional<Fault> Probes::check_walks(const SoakFrame& frame, std::span<const ProbeRay> probes) {
  Dice dice(frame.settings.seed, 0, 2);
  std::vector<WalkProbe> walks;
  for (const ProbeRay& probe : probes) {
    const uint32_t index = grids_[dice.below(grids_.size())];
    const MediumView& medium = host_view_.media[index];
    Ray ray = medium.to_grid(probe.ray);
    if (!probe.pixel && !dice.one_in(4)) {  // exactly through corners, which the way from the world would blur
      const Vec3d direction = dice.lattice_direction(1 + dice.below(3)), corner = lattice_point(medium.grid, dice);
      ray = {.origin = (corner - direction * (dice.one_in(2) ? 0.0 : dice.below(2048))).as<float>(),
             .direction = direction.as<float>()};
    }
    walks.push_back({ray, index, dice.one_in(2), WalkVerdict::Agrees});
  }
  TestJob job = job_;
  job.kind = TestJob::Kind::DenseWalk;
  job.walks.size = walks.size();
  memory_->upload(job.walks.data, walks.data(), walks.size() * sizeof(WalkProbe));
  backend_.run_test(job, static_cast<uint32_t>(walks.size()));
  dense_walk_rays += walks.size();
  walks = memory_->read(job.walks);
  constexpr std::string_view problems[] = {"", "leaves the grid", "visits a cell that is not on it",
                                           "misses a voxel that the dense walk visits"};
  for (size_t i = 0; i < walks.size(); ++i) {
    if (walks[i].verdict == WalkVerdict::Agrees) continue;
    return Fault{FaultKind::Walk,
                 fmt::format("in the voxels of volume {}, the walk of {} {}", walks[i].medium, ray_text(walks[i].ray),
                             problems[static_cast<size_t>(walks[i].verdict)]),
                 probes[i].pixel};
  }
  return std::nullopt;
}

}  // namespace sundog
