#include "scene/flat/swept_geometry.h"

#include <algorithm>

#include "core/parallel.h"
#include "scene/motion.h"

namespace sundog {
namespace {

/// A point on a rim is then within 0.06% of the radius from its circle.
constexpr double max_segment_degrees = 4;
/// The second counts each instance and deforming primitive once in each segment, which takes about 200 bytes.
constexpr double max_segments = 64, max_swept_primitives = 32e6;

bool deforms(const ShapeGroup& group) {
  return std::ranges::any_of(group.forms, [](const ShapeForm& form) { return form.deformation != nullptr; });
}

Transform pose_after(const ShapeGroup::Copy& copy, double frames) {
  return copy.motion ? copy.motion->moved(copy.transform, frames) : copy.transform;
}

/// A prototype's primitives at one time, in their own order.
struct PosedPrototype {
  Leaves leaves;
  std::vector<SweptCorners> corners;
  std::vector<Emitter> emitters;
};

PosedPrototype pose_prototype(const Scene& scene, const ShapeGroup& group, const MovingPrototype& prototype,
                              double frames) {
  ShapeGroup posed{group.forms, group.origins};
  for (ShapeForm& form : posed.forms) {
    if (form.deformation) form.mesh = mesh_after(*form.deformation, frames);
  }
  move_origin(posed.forms, prototype.center);
  Warnings given_already;
  ShapeWriter writer(scene, given_already, prototype.ranges.start());
  PosedPrototype result{writer.write(posed, false)};
  result.emitters = std::move(writer.emitters);
  result.corners.assign(result.leaves.begin(), result.leaves.end());
  const auto add_normals = [&](size_t i) {
    for (int corner = 0; corner < 3 && writer.shapes[result.leaves[i].owner()].has_normals; ++corner)
      result.corners[i].rows[corner].tag =
          writer.vertices[writer.triangles[i][corner] - prototype.ranges.vertices.first].normal;
  };
  parallel_for(result.leaves.size(), add_normals, 4096);
  return result;
}

/// Each corner moves in a straight line, so it stays in the box around its ends.
Leaves swept_leaves(const Leaves& start, const Leaves& end) {
  Leaves leaves;
  leaves.reserve(start.size());
  for (size_t i = 0; i < start.size(); ++i) {
    if (!is_usable(start[i]) && !is_usable(end[i])) continue;
    const Box way = joined(leaf_box(start[i]), leaf_box(end[i])), box = widened(way, rounding_margin(way, 4));
    if (is_in_range(box))
      leaves.push_back(triangle_leaf(box.low, box.high, box.low, start[i].number(), start[i].owner(),
                                     start[i].flags() | LeafFlag::swept));
  }
  return leaves;
}

}  // namespace

std::vector<double> segment_frames(std::span<const ShapeGroup> groups, const Shutter& shutter) {
  double turn = 0, primitives = 1;
  for (const ShapeGroup& group : groups) {
    primitives += static_cast<double>(group.copies.size());
    for (const ShapeForm& form : group.forms) primitives += deforms(group) ? static_cast<double>(form.primitives()) : 0;
    for (const ShapeGroup::Copy& copy : group.copies) {
      if (copy.motion)
        turn = max(turn, angle_between(pose_after(copy, shutter.at(0.5)),
                                       pose_after(copy, shutter.at(0.5 + 1 / max_segments))) *
                             max_segments);
    }
  }
  int count = shutter.open == shutter.close ? 1 : shutter_steps;
  while (count < max_segments && turn > radians(max_segment_degrees) * count) count *= 2;
  while (count > 1 && primitives * count > max_swept_primitives) count /= 2;
  std::vector<double> frames;
  for (int end = 0; end <= count; ++end) frames.push_back(shutter.at(static_cast<double>(end) / count));
  return frames;
}

SweptGeometry::SweptGeometry(const Scene& scene, const MovingObjects& objects, std::vector<double> ends,
                             double tracing_seconds)
    : frames(std::move(ends)), emitters(frames.size()) {
  const size_t count = frames.size() - 1;
  const std::shared_ptr<TreeStore>& store = objects.still->store;
  const BuildGoal goal{BvhChoice::Auto, tracing_seconds / static_cast<double>(count)};
  std::vector<std::vector<StoredTree>> trees(count);
  std::vector<std::vector<BvhInput::Placement>> placements(count);
  auto placement = objects.placements.begin();
  for (uint32_t index = 0; index < objects.groups.size(); ++index) {
    const ShapeGroup& group = objects.groups[index];
    const MovingPrototype& prototype = *objects.prototypes[index];
    const uint32_t primitives = prototype.ranges.triangles.count;
    const bool is_swept = deforms(group);
    const ArenaRange range =
        is_swept ? corners.emplace_back(store->leaves.take(primitives * frames.size())) : ArenaRange{};
    std::vector<std::vector<Emitter>> own_emitters(frames.size(), prototype.emitters);
    Leaves before;
    for (size_t key = 0; key <= count; ++key) {
      if (!is_swept) {
        if (key > 0) trees[key - 1].push_back(prototype.tree);
        continue;
      }
      PosedPrototype posed = pose_prototype(scene, group, prototype, frames[key]);
      store->leaves.write(range.part(key * primitives, primitives), posed.corners);
      own_emitters[key] = std::move(posed.emitters);
      if (key > 0) {
        std::vector<TreeJob> jobs(1);
        jobs[0] = {swept_leaves(before, posed.leaves), key > 1 ? &trees[key - 2].back() : nullptr};
        TreeMaker maker(goal, primitives, store);
        maker.add(std::move(jobs));
        trees[key - 1].push_back(maker.finish().front());
      }
      before = std::move(posed.leaves);
    }
    for (const ShapeGroup::Copy& copy : group.copies) {
      BvhInput::Placement own = *placement++;
      own.prototype = index;
      for (size_t key = 0; key <= count; ++key) {
        const Transform pose =
            translation(-objects.origin) * pose_after(copy, frames[key]) * translation(prototype.center);
        for (const Emitter& emitter : own_emitters[key])
          emitters[key].push_back({emitter.primitives, own.owner_offset + emitter.shape, pose, own.number_offset});
        if (copy.motion || is_swept) own.end = pose;
        own.corners_offset =
            range.first + static_cast<uint32_t>(key - 1) * primitives - prototype.ranges.triangles.first;
        own.corners_step = primitives;
        if (key > 0 && is_invertible(own.to_world) && is_invertible(pose)) placements[key - 1].push_back(own);
        own.to_world = pose;
      }
    }
  }
  segments.reserve(count);
  for (size_t i = 0; i < count; ++i)
    roots.push_back(segments
                        .emplace_back(add_moving_instances(objects.still, trees[i], placements[i],
                                                           i > 0 ? &segments[i - 1] : nullptr))
                        .root());
}

}  // namespace sundog
