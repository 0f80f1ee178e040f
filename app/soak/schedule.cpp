#include "app/soak/schedule.h"

#include "assets/hostile.h"

namespace sundog {
namespace {

constexpr uint64_t orbit_frames = 12;
constexpr double orbit_degrees_per_frame = 2.3;
constexpr int odd_sides[] = {1, 1, 2, 3, 5, 7, 13, 31, 33, 61, 127, 129, 251, 257, 509};

enum class HardPose : uint8_t { Axis, Pole, Diagonal, OnFace, Inside, Corner, Grazing, Distance, Lens, OnTarget, Pan };
constexpr std::string_view pose_names[] = {"axis",    "pole",     "diagonal", "on a face",     "inside", "at a corner",
                                           "grazing", "distance", "lens",     "on the target", "pan"};

/// The cycles have odd lengths, so that every mode meets every place in a turn.
RenderMode mode_of_frame(uint64_t number, bool has_grids) {
  constexpr uint64_t others = std::size(render_modes) - 1;
  if (has_grids) return render_modes[number % (others + 4) % (others + 1)].value;
  const uint64_t place = number % (2 * others + 3);
  return place % 2 == 0 || place > 2 * others ? RenderMode::PathTrace : render_modes[1 + place / 2].value;
}

}  // namespace

Vec3d lattice_point(const GridView& grid, Dice& dice) {
  const int spacing = dice.one_in(4) ? 1 : dice.one_in(4) ? 64 : brick_side;
  Vec3d point{};
  for (int axis = 0; axis < 3; ++axis) {
    const int low = grid.low[axis], high = grid.high[axis], place = dice.below(4);
    const int within = (low + dice.below(static_cast<size_t>(high - low) + 1)) / spacing * spacing;
    point.set(axis, place == 0   ? grid.domain.low[axis]
                    : place == 1 ? grid.domain.high[axis]
                                 : static_cast<float>(max(within, low)));
  }
  return point;
}

Schedule::Schedule(std::string name, const Shot& shot, const SceneRequest& request,
                   std::shared_ptr<const DeviceScene> scene)
    : scene_(std::move(scene)),
      still_(shot.scene->geometry().surfaces.get()),
      plain_{.scene = std::move(name), .camera = shot.camera, .settings = shot.settings},
      seed_(request.render.values().seed),
      only_mode_(request.render.get(&RenderSettings::mode)) {
  const bool is_gpu = scene_->device().is_gpu();
  if (still_->still) still_ = still_->still.get();
  runs_ = still_->leaf_runs();
  const FlatGeometry& geometry = shot.scene->geometry();
  for (const Box& box : {geometry.surfaces->bounds, geometry.boundaries().bounds}) {
    if (!box.empty())
      bounds_.grow(Boxd{box.low.as<double>() + geometry.origin, box.high.as<double>() + geometry.origin});
  }
  for (const Medium& medium : shot.scene->media()) {
    if (!medium.grid || medium.grid->host_view().cells.empty()) continue;
    grids_.push_back(&medium);
    outlines_.push_back(medium.grid->outline());
    bounds_.grow(medium.grid_bounds());
  }
  if (bounds_.empty()) bounds_ = {splat(-1.0), splat(1.0)};
  size_ = length(bounds_.size());
  plain_.camera.window.reset();
  RenderSettings& settings = plain_.settings;
  std::tie(settings.width, settings.height) = request.size().value_or(is_gpu ? std::pair(384, 216) : std::pair(48, 27));
  for (int* side : {&settings.width, &settings.height}) *side = max(*side / hostile_cost(plain_.scene), 1);
  settings.samples = request.render.get(&RenderSettings::samples).value_or(is_gpu ? 2 : 1);
  settings.max_depth = request.render.get(&RenderSettings::max_depth).value_or(6);
}

Schedule::Lattice Schedule::pick_lattice(Dice& dice) const {
  if (!grids_.empty() && (still_->empty() || dice.one_in(2))) {
    const size_t index = dice.below(grids_.size());
    const std::vector<Vec3d>& occupied = outlines_[index];  // in a sparse grid, few other corners are near anything
    return {grids_[index]->grid_to_world(), !occupied.empty() && dice.one_in(2)
                                                ? occupied[dice.below(occupied.size())]
                                                : lattice_point(grids_[index]->grid->host_view(), dice)};
  }
  if (still_->empty()) return {};
  const ArenaRange& top = still_->trees.front().nodes;
  const WideNode& node =
      scene_->host_view().surfaces.nodes[top.first + static_cast<size_t>(dice.between(1, top.count + 1.0)) - 1];
  const int slot = dice.below(8);
  Vec3d point = node.origin.as<double>();
  for (int axis = 0; axis < 3; ++axis) {
    const Bytes8 planes = dice.one_in(2) ? node.planes[axis].low : node.planes[axis].high;
    if ((node.node_mask | node.leaf_mask) >> slot & 1)
      point.set(axis, point[axis] + (biased_byte<false>(planes, slot) - byte_bias) * node.step(axis));
  }
  return {translation(scene_->flat().geometry().origin), point};
}

/// Of a triangle, or the middle of one of its edges; or a sphere's centre.
Vec3d Schedule::pick_corner(Dice& dice) const {
  const BvhView& bvh = scene_->host_view().surfaces;
  if (still_->empty()) {
    const Lattice lattice = pick_lattice(dice);
    return lattice.to_world.point(lattice.point);
  }
  const Leaf* leaf = &bvh.leaves[runs_.front().first + dice.below(runs_.front().count)];
  Transform to_world;
  if (leaf->flags() & LeafFlag::instance) {
    const TreeInstance& instance = bvh.instances[leaf->owner()];
    const LeafRun& range = runs_[1 + leaf->owner()];
    to_world = instance.to_world.as<double>();
    leaf = &bvh.leaves[range.first + dice.below(range.count)];
  }
  const size_t corners = leaf->flags() & LeafFlag::sphere ? 1 : 3;
  const Vec3d one = leaf->corner(dice.below(corners)).as<double>(),
              other = leaf->corner(dice.below(corners)).as<double>();
  return to_world.point((one + other) / 2.0) + scene_->flat().geometry().origin;
}

void Schedule::orbit(uint64_t number, Camera& camera) const {
  const uint64_t step = number / turn_frames * orbit_frames + number % turn_frames;
  const double degrees = static_cast<double>(step) * orbit_degrees_per_frame + 30 + static_cast<double>(seed_ % 360);
  const Transform turn = rotation_to(camera.up) * rotation(degrees, {0, 1, 0}) *
                         rotation(-20 - 75 * std::sin(radians(degrees) / 7.3), {1, 0, 0});
  camera.target = bounds_.center();
  camera.eye = camera.target + turn.z * (size_ * (1.1 + 0.5 * std::sin(radians(degrees) / 3.1)));
}

std::string_view Schedule::take_hard_pose(Dice& dice, Camera& camera) const {
  const auto [to_world, point] = pick_lattice(dice);
  const auto aim = [&camera](Vec3d target, Vec3d forward, double distance) {
    camera.target = target;
    camera.eye = target - forward * distance;
  };
  // The eye stands exactly on `eye`, and the signs of zeros in `forward` reach the camera's axes where they can.
  const auto stand = [&](Vec3d eye, Vec3d forward) {
    camera.eye = eye;
    camera.target = eye + forward * size_;
    for (int axis = 0; axis < 3; ++axis) {
      if (eye[axis] == 0 && forward[axis] == 0) camera.target.set(axis, forward[axis]);
    }
  };
  const auto along_lattice = [&, &to_world = to_world](int axes) {
    return normalize(to_world.vector(dice.lattice_direction(axes)));
  };
  const auto pose = static_cast<HardPose>(dice.below(std::size(pose_names)));
  switch (pose) {
    case HardPose::Axis: {
      const Vec3d forward = dice.lattice_direction(1);
      const Vec3d through = dice.one_in(2) ? to_world.point(point) : dice.one_in(2) ? bounds_.center() : Vec3d{};
      stand(through - forward * (size_ * dice.between(0.5, 4)), forward);
      break;
    }
    case HardPose::Pole: {
      const Vec3d way = dice.direction(), off = way * (dice.one_in(2) ? 0 : dice.between(1e-14, 1e-3));
      aim(bounds_.center(), normalize(camera.up) * dice.sign() + off, 1.5 * size_);
      break;
    }
    case HardPose::Diagonal: {
      const Vec3d forward = along_lattice(2 + dice.below(2));
      aim(to_world.point(point), forward, size_ * dice.between(0.001, 4));
      break;
    }
    case HardPose::OnFace:
      stand(to_world.point(point), dice.one_in(3) ? dice.direction() : along_lattice(1 + dice.below(3)));
      break;
    case HardPose::Inside: {
      const Vec3d offset = dice.direction() * (size_ / 200),
                  eye = dice.one_in(2) ? dice.in(bounds_) : pick_corner(dice) + offset;
      stand(eye, dice.direction());
      break;
    }
    case HardPose::Corner: {
      const Vec3d corner = pick_corner(dice), forward = dice.one_in(2) ? dice.direction() : dice.lattice_direction(1);
      dice.one_in(3) ? stand(corner, forward) : aim(corner, forward, size_ * dice.between(1e-6, 2));
      break;
    }
    case HardPose::Grazing: {
      const bool is_grid = !grids_.empty() && dice.one_in(2);
      const Medium* const medium = is_grid ? grids_[dice.below(grids_.size())] : nullptr;
      const Box domain = is_grid ? medium->grid->host_view().domain : Box{};
      const Boxd box = is_grid ? Boxd{domain.low.as<double>(), domain.high.as<double>()} : bounds_;
      const Transform place = is_grid ? medium->grid_to_world() : Transform{};
      const int axis = dice.below(3);
      Vec3d target = dice.in(box),
            forward = dice.one_in(2) ? dice.direction() : unit_vector((axis + 1) % 3).as<double>();
      target.set(axis, dice.one_in(2) ? box.low[axis] : box.high[axis]);
      const double slope = dice.one_in(3) ? 0 : dice.between(1e-9, 0.02);
      forward.set(axis, dice.sign() * slope);
      aim(place.point(target), normalize(place.vector(forward)), size_ * dice.between(0.01, 4));
      break;
    }
    case HardPose::Distance: {
      const double times = dice.one_in(8) ? 1e5 : dice.between(1e-3, 1e5);
      const Vec3d target = dice.in(bounds_);
      const Vec3d any = dice.direction();
      aim(target, dice.one_in(3) ? dice.lattice_direction(1) + any * 1e-5 : any, size_ * times);
      if (times > 2 && !dice.one_in(4)) camera.fov_degrees = 50 / times;
      break;
    }
    case HardPose::Lens: {
      const Vec3d target = pick_corner(dice), forward = dice.direction();
      aim(target, forward, size_ * dice.between(0.1, 2));
      const double extremes[] = {min_fov_degrees, max_fov_degrees, dice.between(1e-6, 1), 180 - dice.between(0.1, 30)};
      camera.fov_degrees = extremes[dice.below(4)];
      break;
    }
    case HardPose::OnTarget: aim(to_world.point(point), {}, 0); break;
    case HardPose::Pan: {
      const Vec3d way = dice.direction();
      stand(plain_.camera.eye, normalize(camera_basis(plain_.camera).forward + way * dice.between(0.01, 4)));
      break;
    }
  }
  if (pose != HardPose::Pole && dice.one_in(4)) camera.up = dice.lattice_direction(1 + dice.below(2));
  if (pose != HardPose::Lens) vary_lens(dice, camera);
  return pose_names[static_cast<size_t>(pose)];
}

void Schedule::vary_lens(Dice& dice, Camera& camera) const {
  const int choice = dice.below(12);
  if (choice < 2) camera.orthographic_size = size_ * dice.between(0.3, 2);
  // So narrow that every ray is the pose's own, up to rounding.
  if (choice == 2) camera.orthographic_size = size_ * dice.between(1e-20, 1e-5);
  if (choice == 3) camera.fov_degrees = dice.between(min_fov_degrees, 1e-3);
  if (choice == 4) camera.lens_radius = size_ * dice.between(1e-3, 0.3);
}

void Schedule::vary_settings(Dice& dice, RenderSettings& settings) const {
  if (dice.one_in(4)) {
    const int most = settings.width * settings.height;
    do {
      settings.width = odd_sides[dice.below(std::size(odd_sides))];
      settings.height = odd_sides[dice.below(std::size(odd_sides))];
    } while (settings.width * settings.height > most);
    if (dice.one_in(6)) settings.width = settings.height = 1;
  }
  if (dice.one_in(4)) settings.sampler = SamplerKind::Philox;
  if (dice.one_in(4)) settings.step = static_cast<float>(dice.between(0.2, max_march_step));
  if (dice.one_in(16)) settings.max_depth *= dice.one_in(2) ? 0 : min(8U, max_path_depth / max(settings.max_depth, 1U));
  settings.bricks = dice.one_in(2) ? BrickView::Nodes : BrickView::Steps;
  if (settings.guiding == Guiding::Auto && dice.one_in(3))
    settings.guiding = dice.one_in(3) ? Guiding::Off : Guiding::On;
}

SoakFrame Schedule::frame(uint64_t number) const {
  Dice dice(seed_, number, 0);
  SoakFrame frame = plain_;
  frame.number = number;
  frame.settings.seed = dice.bits();
  frame.settings.mode = only_mode_.value_or(mode_of_frame(number, !grids_.empty()));
  Camera& camera = frame.camera;
  camera.fov_degrees = Camera{}.fov_degrees;
  camera.orthographic_size = camera.lens_radius = camera.focus_distance = 0;
  if (number % turn_frames < orbit_frames) {
    frame.pose = "orbit";
    orbit(number, camera);
  } else {
    frame.pose = take_hard_pose(dice, camera);
    vary_settings(dice, frame.settings);
  }
  // From afar, brute force meets a slanted prop where only the ray's rounding puts it, which may be outside its box.
  const bool is_near = length(camera.eye - bounds_.center()) < 100 * size_;
  if (const uint64_t left = turn_frames - 1 - number % turn_frames; left < edited_frames && is_near)
    frame.edit = (number / turn_frames + 1) * edited_frames - left;
  return frame;
}

}  // namespace sundog
