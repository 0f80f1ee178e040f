#include "scene/flat/flat_geometry.h"

#include <algorithm>
#include <unordered_map>

#include "scene/motion.h"

namespace sundog {
namespace {

std::vector<Locus> locate_volumes(const Scene& scene) {
  std::vector<Locus> loci;
  for (const Medium& medium : scene.media) {
    if (!medium.is_free) continue;
    const Boxd box = medium.grid_bounds();
    loci.push_back({box.center(), length(box.size())});
  }
  return loci;
}

Vec3d origin_among(std::span<const Locus> volumes, std::vector<Locus> shapes) {
  shapes.insert(shapes.end(), volumes.begin(), volumes.end());
  return choose_origin(std::move(shapes));
}

/// The still shapes, each tree's moved close to zero, and written.
class StillShapes {
 public:
  StillShapes(const Scene& scene, std::vector<ShapeGroup> groups, Warnings& warnings)
      : writer(scene, warnings), groups_(std::move(groups)) {
    for (ShapeForm& form : groups_.front().forms) {
      if (!form.mesh && !is_similarity(form.transform))
        form.mesh = std::make_shared<Mesh>(sphere_mesh(form.radius, -form.radius, form.radius, 360));
    }
    loci = locate(groups_.front().forms);
    for (ShapeGroup& group : std::span(groups_).subspan(1)) {
      const std::vector<Locus> own = locate(group.forms);
      const Vec3d center = choose_origin(own);
      move_origin(group.forms, center);
      for (auto& [copy, instance, motion] : group.copies) {
        loci.push_back(own.front().placed(copy));
        copy = copy * translation(center);
      }
    }
    origin = origin_among(locate_volumes(scene), loci);
    move_origin(groups_.front().forms, origin);
    surfaces = write(false);
    next_number = next_number_;
    boundaries = write(true);
  }

  ShapeWriter writer;
  std::vector<Locus> loci;
  Vec3d origin{};
  BvhInput surfaces, boundaries;
  uint32_t next_number = 0;  ///< After those of all the surfaces' copies, modulo 2^32.

 private:
  BvhInput write(bool are_boundaries) {
    BvhInput input{.world = writer.write(groups_.front(), are_boundaries)};
    std::vector<uint32_t> firsts;
    for (const ShapeGroup& group : std::span(groups_).subspan(1)) {
      firsts.push_back(static_cast<uint32_t>(writer.triangles.size()));
      input.prototypes.push_back(writer.write(group, are_boundaries));
    }
    next_number_ = static_cast<uint32_t>(writer.triangles.size());
    for (uint32_t prototype = 0; prototype < firsts.size(); ++prototype) {
      for (const auto& [copy, instance, motion] : groups_[prototype + 1].copies) {
        input.placements.push_back(
            {prototype, translation(-origin) * copy, next_number_ - firsts[prototype], instance});
        next_number_ += static_cast<uint32_t>(input.prototypes[prototype].size());
      }
    }
    return input;
  }

  std::vector<ShapeGroup> groups_;
  uint32_t next_number_ = 0;
};

}  // namespace

/// It owns the stores, and lies at their start: a still primitive's number is its place there.
struct FlatGeometry::Still {
  Still(const Scene& scene, std::vector<ShapeGroup> given, StillShapes written, const BuildGoal& goal,
        const Still* earlier)
      : groups(std::move(given)),
        loci(std::move(written.loci)),
        volumes(locate_volumes(scene)),
        origin(written.origin),
        next_number(written.next_number),
        surfaces(std::make_shared<Bvh>(
            build_bvh(std::move(written.surfaces), goal, earlier != nullptr ? earlier->surfaces.get() : nullptr))),
        boundaries(build_bvh(std::move(written.boundaries), {BvhChoice::Auto, 0, goal.make_store})),
        fills(scene, origin, {BvhChoice::Auto, 0, goal.make_store}),
        arrays(std::make_unique<VertexArrays>(surfaces->store->make_memory)),
        ranges(*arrays,
               {written.writer.triangles.size(), written.writer.vertices.size(), written.writer.extras.size()}),
        shapes(std::move(written.writer.shapes)),
        origins(std::move(written.writer.origins)),
        emitters(std::move(written.writer.emitters)) {
    ranges.write(*arrays, written.writer);
    for (const ShapeGroup& group : groups) {
      const bool has_surface = !std::ranges::all_of(group.forms, &ShapeForm::is_boundary);
      for (const auto& copy : group.copies) instance_count = max(instance_count, has_surface ? copy.instance + 1 : 0);
    }
    for (const ShapeOrigin& own : groups.front().origins) instance_count = max(instance_count, own.instance + 1);
  }

  std::vector<ShapeGroup> groups;
  std::vector<Locus> loci, volumes;
  Vec3d origin;
  uint32_t next_number, instance_count = 0;
  std::shared_ptr<const Bvh> surfaces;
  Bvh boundaries;
  FlatFills fills;
  std::unique_ptr<VertexArrays> arrays;
  VertexRanges ranges;
  std::vector<ShapeRecord> shapes;
  std::vector<ShapeOrigin> origins;
  std::vector<Emitter> emitters;
};

FlatGeometry::FlatGeometry(const Scene& scene, const BuildGoal& goal, const FlatGeometry* earlier, Warnings& warnings) {
  GeometryLayout layout = lay_out_geometry(scene, warnings);
  const std::vector<Locus> volumes = locate_volumes(scene);
  if (earlier != nullptr && can_keep_still(*earlier, layout, volumes, goal)) {
    still_ = earlier->still_;
    kept_seconds_ = earlier->kept_seconds_ + goal.tracing_seconds;
  } else {
    BuildGoal own = goal;
    if (earlier != nullptr && earlier->still_->groups == layout.still) own.tracing_seconds += earlier->kept_seconds_;
    StillShapes written(scene, layout.still, warnings);
    still_ = std::make_shared<Still>(scene, std::move(layout.still), std::move(written), own,
                                     earlier != nullptr ? earlier->still_.get() : nullptr);
  }
  origin = still_->origin;
  surfaces = still_->surfaces;
  shapes = still_->shapes;
  shape_origins = still_->origins;
  emitters = still_->emitters;
  instance_count = still_->instance_count;

  const Prototypes prototypes = make_prototypes(scene, layout.moving, goal, earlier, warnings);
  if (still_->loci.empty()) {
    std::vector<Locus> loci;
    for (size_t i = 0; i < prototypes.size(); ++i) {
      for (const auto& copy : layout.moving[i].copies) loci.push_back(prototypes[i]->locus.placed(copy.transform));
    }
    origin = origin_among(volumes, std::move(loci));
  }
  const auto placements =
      prototypes.empty() ? std::vector<BvhInput::Placement>() : place_moving(layout.moving, prototypes, earlier);
  if (const RenderSettings& settings = scene.settings; settings.needs_motion() && has_motion(scene)) {
    const MovingObjects objects{still_->surfaces, origin, layout.moving, prototypes, placements};
    if (settings.shutter.is_used())
      blur = {scene, objects, segment_frames(layout.moving, settings.shutter), goal.tracing_seconds};
    if (settings.renders(Pass::Motion)) step = {scene, objects, {0, 1}, 0};
  }
  for (size_t i = 0; i < shapes.size(); ++i) shapes[i].appearance = shape_origins[i].in(scene).appearance;
}

bool FlatGeometry::can_keep_still(const FlatGeometry& earlier, const GeometryLayout& layout,
                                  std::span<const Locus> volumes, const BuildGoal& goal) {
  const Still& still = *earlier.still_;
  if (still.groups != layout.still) return false;
  if (still.loci.empty()) return true;
  if (!std::ranges::equal(volumes, still.volumes) && !(origin_among(volumes, still.loci) == still.origin)) return false;
  // No frame knows how many will follow. Building once the loss so far equals the build at most doubles the cost.
  return still.surfaces->trees.front().method == TreeMethod::Best ||
         !repays_best_trees(goal.choice, still.surfaces->primitives, earlier.kept_seconds_ + goal.tracing_seconds);
}

FlatGeometry::Prototypes FlatGeometry::make_prototypes(const Scene& scene, std::span<const ShapeGroup> groups,
                                                       const BuildGoal& goal, const FlatGeometry* earlier,
                                                       Warnings& warnings) const {
  std::unordered_multimap<const Mesh*, std::shared_ptr<const Prototype>> known;
  const auto find = [&known](const std::vector<ShapeForm>& forms) -> std::shared_ptr<const Prototype> {
    const auto [begin, end] = known.equal_range(forms.front().mesh.get());
    const auto found = std::find_if(begin, end, [&](const auto& entry) { return entry.second->forms == forms; });
    return found == end ? nullptr : found->second;
  };
  const auto remember = [&](const std::shared_ptr<const Prototype>& prototype) {
    if (!find(prototype->forms)) known.emplace(prototype->forms.front().mesh.get(), prototype);
  };
  if (earlier != nullptr && earlier->still_ == still_) {
    for (const auto& [object, prototype] : earlier->prototypes_) remember(prototype);
  }

  Prototypes all;
  std::vector<Prototype*> fresh;
  std::vector<TreeJob> jobs;
  size_t primitives = 0;
  for (const ShapeGroup& group : groups) {
    if (all.emplace_back(find(group.forms))) continue;
    ShapeGroup centered{group.forms, group.origins};
    const std::vector<Locus> loci = locate(group.forms);
    const Vec3d center = choose_origin(loci);
    move_origin(centered.forms, center);
    ArraySizes sizes;
    for (const ShapeForm& form : group.forms) sizes.add(form);
    VertexRanges ranges(*still_->arrays, sizes);
    ShapeWriter writer(scene, warnings, ranges.start());
    TreeJob& job =
        jobs.emplace_back(writer.write_for(*surfaces->store, centered, still_->arrays->triangles.at(ranges.triangles)));
    ranges.write(*still_->arrays, writer);
    primitives += job.primitives().size();
    if (const uint32_t object = group.origins.front().object;
        earlier != nullptr && earlier->prototypes_.contains(object))
      job.earlier = &earlier->prototypes_.at(object)->tree;
    const auto made = std::make_shared<Prototype>(Prototype{group.forms, loci.front(), center, std::move(ranges),
                                                            std::move(writer.shapes), std::move(writer.emitters)});
    fresh.push_back(made.get());
    remember(all.back() = made);
  }
  // A tree that an edit makes may not last. The job's time is spread over the whole scene, so that decides what pays.
  const BuildGoal own{earlier != nullptr && goal.choice == BvhChoice::Best ? BvhChoice::Auto : goal.choice,
                      goal.tracing_seconds};
  TreeMaker maker(own, primitives + surfaces->primitives, surfaces->store);
  maker.add(std::move(jobs));
  std::vector<StoredTree> trees = maker.finish();
  for (size_t i = 0; i < fresh.size(); ++i) fresh[i]->tree = std::move(trees[i]);
  return all;
}

/// Numbers decide ties and cut-outs, so they follow the scene's order, wherever the primitives are stored.
std::vector<BvhInput::Placement> FlatGeometry::place_moving(std::span<const ShapeGroup> groups,
                                                            const Prototypes& prototypes, const FlatGeometry* earlier) {
  std::vector<StoredTree> trees;
  std::unordered_map<const Prototype*, uint32_t> tree_indices;
  std::vector<BvhInput::Placement> placements;
  uint32_t next_number = still_->next_number;
  for (size_t i = 0; i < groups.size(); ++i) {
    const Prototype& prototype = *(prototypes_[groups[i].origins.front().object] = prototypes[i]);
    const auto [tree, is_new] = tree_indices.try_emplace(&prototype, static_cast<uint32_t>(trees.size()));
    if (is_new) trees.push_back(prototype.tree);
    for (const auto& [transform, instance, motion] : groups[i].copies) {
      const BvhInput::Placement& placement = placements.emplace_back(BvhInput::Placement{
          tree->second, translation(-origin) * transform * translation(prototype.center),
          next_number - prototype.ranges.triangles.first, instance, static_cast<uint32_t>(shapes.size())});
      next_number += prototype.ranges.triangles.count;
      for (const Emitter& own : prototype.emitters)
        emitters.push_back(
            {own.primitives, placement.owner_offset + own.shape, placement.to_world, placement.number_offset});
      shapes.insert(shapes.end(), prototype.shapes.begin(), prototype.shapes.end());
      for (const ShapeOrigin& own : groups[i].origins) shape_origins.push_back({own.object, own.shape, instance});
      instance_count = max(instance_count, instance + 1);
    }
  }
  surfaces = std::make_shared<Bvh>(
      add_moving_instances(surfaces, trees, placements, earlier != nullptr ? earlier->surfaces.get() : nullptr));
  return placements;
}

const Bvh& FlatGeometry::boundaries() const { return still_->boundaries; }
const FlatFills& FlatGeometry::fills() const { return still_->fills; }

void FlatGeometry::add_to(SceneView& view, Memory& memory) const {
  view.surfaces = surfaces->view(memory);
  view.surfaces.segment_roots = memory.share(blur.roots);
  view.boundaries = still_->boundaries.view(memory);
  view.fills = still_->fills.view(memory);
  view.triangles = memory.borrow(still_->arrays->triangles.block());
  view.vertices = memory.borrow(still_->arrays->vertices.block());
  view.has_simple_leaves = std::ranges::all_of(shapes, &ShapeRecord::is_simple);
  view.has_smooth_meshes = std::ranges::any_of(shapes, &ShapeRecord::has_normals);
  if (std::ranges::any_of(shapes, &ShapeRecord::has_extras))
    view.extras = memory.borrow(still_->arrays->extras.block());
}

uint64_t check_geometry(const Scene& scene, Warnings& warnings) {
  GeometryLayout layout = lay_out_geometry(scene, warnings);
  StillShapes written(scene, std::move(layout.still), warnings);
  for (const ShapeGroup& group : layout.moving) written.writer.write(group, false);
  return written.writer.degenerate_triangles;
}

}  // namespace sundog
