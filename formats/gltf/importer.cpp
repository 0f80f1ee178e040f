// Puts one scene of a glTF file, at one moment, into a Scene: it lists what is needed, checks that against the limits,
// decodes it in parallel, and places it.
#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/context.h"
#include "formats/gltf/animation.h"
#include "formats/gltf/cameras.h"
#include "formats/gltf/lights.h"
#include "formats/gltf/materials.h"
#include "formats/limits.h"
#include "formats/model_choices.h"
#include "formats/registry.h"
#include "scene/surroundings.h"
#include "scene/twin_faces.h"

namespace sundog {
namespace gltf {

/// What stays the same from frame to frame.
struct Model {
  /// A mesh, and one of its primitives.
  using PrimitiveKey = std::pair<uint32_t, uint32_t>;
  struct Picture {
    std::shared_ptr<const TextureImage> image;
    std::string problem;  ///< If there is no image.
  };

  explicit Model(const Path& path) : asset(path), hierarchy(asset) {}

  Asset asset;
  Hierarchy hierarchy;
  std::map<ImageKey, Picture> pictures;
  std::map<PrimitiveKey, DracoMesh> draco_meshes;
  std::map<std::pair<PrimitiveKey, MeshNeeds>, std::shared_ptr<const Mesh>> rigid_meshes;
  /// By node. They last as long as the time and the animation stay, as between two placements in one scene.
  std::map<std::tuple<PrimitiveKey, MeshNeeds, uint32_t>, std::shared_ptr<const Mesh>> deformed_meshes;
  std::string deformed_for;
  std::map<uint32_t, double> illuminances;  ///< By scene.
};

namespace {

constexpr uint64_t max_corners = uint64_t{3} << 28;
/// On the nearer walls of a closed room.
constexpr double interior_illuminance = 2;

std::vector<std::string> names_of(const JsonNode& list) {
  std::vector<std::string> names(list.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = list.at(i)["name"].text();
  return names;
}

class Importer {
 public:
  /// A model that `is_repeated` shares its trees with its other copies.
  Importer(Model& model, ImportContext& context, bool is_repeated = false)
      : model_(model),
        asset_(model.asset),
        context_(context),
        options_(context.options.model),
        scene_(context.scene),
        is_repeated_(is_repeated) {}

  void run() {
    const bool is_first = scene_.instances.empty() && scene_.media.empty() && !scene_.camera;
    asset_.warn_of_ignored(context_.warnings);
    choose_nodes();
    pose_nodes();
    const PunctualLights lights = read_lights(asset_, nodes_, to_world_, context_.warnings);
    has_lights_ = !lights.empty();
    for (const uint32_t node : nodes_) plan_node(node);
    decode();
    add_objects();
    if (is_first) scene_.settings.tone_map = is_all_unlit() ? ToneMap::Srgb : ToneMap::Neutral;
    let_light_through(lights);
    if (has_lights_) add_lights(lights);
    add_cameras();
    scene_.models.push_back(std::move(info_));
  }

 private:
  struct Part {
    Model::PrimitiveKey key;
    JsonNode primitive;
    const Look* look;
    std::shared_ptr<const Mesh> mesh;
    std::shared_ptr<Mesh> new_mesh;  ///< The same, if no earlier import has built it.
  };
  /// Becomes an Object.
  struct Group {
    std::vector<Part> parts;
    std::optional<Deformation> deformation;
    std::vector<uint32_t> nodes;
  };

  std::optional<uint32_t> choose(std::string_view what, const std::string& wanted,
                                 const std::vector<std::string>& names) {
    return find_named_choice(what, wanted, names, asset_.name(), context_.warnings);
  }

  std::vector<uint32_t> choose_animations() {
    const std::optional<uint32_t> chosen = choose_animation(info_, context_);
    if (chosen) return {*chosen};
    return options_.animation.empty() ? compatible_animations(asset_) : std::vector<uint32_t>();
  }

  void choose_nodes() {
    const JsonNode scenes = asset_["scenes"];
    info_ = {.file = asset_.name(),
             .scenes = names_of(scenes),
             .variants = names_of(asset_["extensions"]["KHR_materials_variants"]["variants"]),
             .animations = names_of(asset_["animations"])};
    if (scenes.size() > 0) scene_index_ = asset_["scene"].index_in(scenes);
    scene_index_ = choose("scene", options_.scene, info_.scenes).value_or(scene_index_);
    nodes_ = model_.hierarchy.nodes_of(scenes.size() > 0 ? scenes.at(scene_index_) : JsonNode());
    variant_ = choose("variant", options_.variant, info_.variants);
  }

  void pose_nodes() {
    const JsonNode animations = asset_["animations"];
    for (const JsonNode& animation : animations.items()) info_.durations.push_back(duration_of(asset_, animation));
    const std::optional<int64_t> frame = context_.options.frame;
    const double seconds = options_.seconds.value_or(static_cast<double>(frame.value_or(0)) / options_.frame_rate()) +
                           options_.later_frames / options_.frame_rate();
    const std::string moment = fmt::format("{} {} {}", seconds, frame || options_.seconds, options_.animation);
    if (std::exchange(model_.deformed_for, moment) != moment) model_.deformed_meshes.clear();
    poses_ = model_.hierarchy.rest();
    for (const uint32_t index : choose_animations()) {
      info_.duration = max(info_.duration, info_.durations[index]);
      if (!options_.animation.empty() || frame || options_.seconds)
        animate(asset_, animations.at(index), seconds, poses_);
    }
    to_world_ = model_.hierarchy.to_world(poses_);
  }

  const Look& look_of(const JsonNode& primitive) {
    JsonNode index = primitive["material"];
    for (const JsonNode& mapping : primitive["extensions"]["KHR_materials_variants"]["mappings"].items()) {
      for (const JsonNode& variant : mapping["variants"].items()) {
        if (variant_ == variant.whole()) index = mapping.get("material");
      }
    }
    const std::pair key{index.whole(no_index), drawing_of(primitive)};
    const auto found = looks_.find(key);
    if (found != looks_.end()) return found->second;
    return looks_[key] =
               read_look(asset_, asset_.entry("materials", index), key.second, has_lights_, context_.warnings);
  }

  /// Adds to a total that is checked before anything is decoded.
  void count(uint64_t& total, uint64_t more, uint64_t limit, std::string_view what) const {
    total += more;
    if (total > limit) fail("{}: the scene has more than the limit of {} {}", asset_.name(), limit, what);
    if (total > asset_.plausible_count())
      fail("{}: the scene has {} {}, more than a file of this size can account for", asset_.name(), total, what);
  }

  void plan_node(uint32_t index) {
    const JsonNode node = asset_["nodes"].at(index);
    if (!node["mesh"]) return;
    const uint32_t mesh = node["mesh"].index_in(asset_["meshes"]);
    const JsonNode primitives = asset_["meshes"].at(mesh)["primitives"];
    count(copies_, count_copies(asset_, node), max_copies, "instances");
    // Whether a node has a group of its own must not depend on the time, since the viewer keeps its selection.
    const JsonNode first = primitives.size() > 0 ? primitives.at(0) : JsonNode();
    const bool is_skinned = node["skin"] && first["attributes"]["JOINTS_0"];
    const bool is_deformed = is_skinned || first["targets"].size() > 0;
    const auto [found, is_new] = group_places_.try_emplace({mesh, is_deformed ? index : no_index}, groups_.size());
    if (!is_new) {
      groups_[found->second].nodes.push_back(index);
      return;
    }
    Group& group = groups_.emplace_back(Group{.nodes = {index}});
    if (is_deformed) group.deformation = {poses_[index].weights, is_skinned ? joints_of(node["skin"]) : nullptr};
    for (uint32_t part = 0; part < primitives.size(); ++part) {
      const JsonNode primitive = primitives.at(part);
      if (!primitive.get("attributes")["POSITION"]) {
        context_.warnings.add(asset_.name(), "skipped a primitive that has no positions");
        continue;
      }
      count(corners_, cost_in_corners(asset_, primitive), max_corners, "corners");
      group.parts.push_back({{mesh, part}, primitive, &look_of(primitive)});
    }
  }

  std::shared_ptr<const std::vector<Transform>> joints_of(const JsonNode& skin) {
    auto& joints = joints_[skin.whole()];
    if (!joints)
      joints =
          std::make_shared<std::vector<Transform>>(joint_transforms(asset_, asset_.entry("skins", skin), to_world_));
    return joints;
  }

  void decode_image(ImageKey key, Model::Picture& picture) {
    try {
      Bitmap bitmap = asset_.image(key.first);
      if (!bitmap.substitution.empty()) context_.warnings.add(asset_.name(), "{}", bitmap.substitution);
      picture.image = std::make_shared<TextureImage>(std::move(bitmap), key.second);
    } catch (const Error& error) {
      picture.problem = error.what();
    }
  }

  void build_part(Part& part, const Deformation& deformation) {
    const DracoMesh none;
    const Vertices vertices(asset_, part.primitive,
                            draco_packing(part.primitive) ? model_.draco_meshes.at(part.key) : none);
    part.mesh = part.new_mesh =
        std::make_shared<Mesh>(build_mesh(vertices, part.look->needs, deformation, asset_.name(), context_.warnings));
  }

  std::shared_ptr<const Mesh>& kept_mesh(const Group& group, const Part& part) {
    return group.deformation ? model_.deformed_meshes[{part.key, part.look->needs, group.nodes.front()}]
                             : model_.rigid_meshes[{part.key, part.look->needs}];
  }

  void keep_new_meshes() {
    parallel_for(groups_.size(), [this](size_t i) {
      std::vector<Mesh*> meshes;
      for (const Part& part : groups_[i].parts) {
        if (part.new_mesh) meshes.push_back(part.new_mesh.get());
      }
      mark_twins(meshes);
    });
    for (const Group& group : groups_) {
      for (const Part& part : group.parts) kept_mesh(group, part) = part.mesh;
    }
  }

  void decode() {
    std::vector<std::function<void()>> jobs, after_draco;
    for (const auto& [key, look] : looks_) {
      for (const TextureUse& texture : look.textures) {
        if (const auto [found, is_new] = model_.pictures.try_emplace(texture.image); is_new)
          jobs.emplace_back([this, entry = &*found] { decode_image(entry->first, entry->second); });
      }
    }
    std::map<Model::PrimitiveKey, DracoMesh> unpacked;
    std::vector<std::vector<DracoTask>> batches(thread_count());
    for (Group& group : groups_) {
      for (Part& part : group.parts) {
        part.mesh = kept_mesh(group, part);
        if (part.mesh) continue;
        (draco_packing(part.primitive) ? after_draco : jobs).emplace_back([this, &group, &part] {
          build_part(part, group.deformation.value_or(Deformation{}));
        });
        if (!draco_packing(part.primitive) || model_.draco_meshes.contains(part.key)) continue;
        if (const auto [found, is_new] = unpacked.try_emplace(part.key); is_new)
          batches[unpacked.size() % batches.size()].push_back({part.primitive, &found->second});
      }
    }
    for (const std::vector<DracoTask>& batch : batches) {
      if (!batch.empty()) jobs.emplace_back([this, &batch] { decode_draco(asset_, batch); });
    }
    parallel_with_first_error(jobs.size(), [&jobs](size_t i) { jobs[i](); });
    model_.draco_meshes.merge(unpacked);
    parallel_with_first_error(after_draco.size(), [&after_draco](size_t i) { after_draco[i](); });
    keep_new_meshes();
  }

  std::map<const Look*, Appearance> add_looks() {
    std::map<ImageKey, uint32_t> images;
    std::map<const Look*, Appearance> appearances;
    for (const auto& [key, look] : looks_) {
      for (const TextureUse& texture : look.textures) {
        const auto& [image, problem] = model_.pictures.at(texture.image);
        if (!image) context_.warnings.add(asset_.name(), "left out a texture: {}", problem);
        if (image) images[texture.image] = context_.shared_image(image);
      }
      appearances[&look] = add_look(look, images, scene_);
    }
    return appearances;
  }

  void add_objects() {
    const std::map<const Look*, Appearance> appearances = add_looks();
    info_.first_object = scene_.objects.size();
    first_instance_ = scene_.instances.size();
    const bool plays = context_.options.frame && !options_.seconds;
    const std::vector<bool> moves = model_.hierarchy.moving(poses_);
    for (const auto& [parts, deformation, nodes] : groups_) {
      Object object;
      for (const auto& [key, primitive, look, mesh, new_mesh] : parts) {
        if (mesh->primitives() == 0) continue;
        const std::string_view name = asset_["meshes"].at(key.first)["name"].text();
        object.shapes.push_back(
            {.mesh = mesh,
             .appearance = appearances.at(look),
             .source = asset_.name() + ": mesh " + (name.empty() ? std::to_string(key.first) : quote(name)),
             .is_one_sided = !look->is_double_sided && !look->material.principled.refracts(),
             .name = look->name});
      }
      if (object.shapes.empty()) continue;
      const uint32_t index = append(scene_.objects, std::move(object));
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the check does not follow a structured binding
      const bool is_skinned = deformation && deformation->joints;
      for (const uint32_t node : nodes) {
        const Transform to_world = is_skinned ? Transform{} : to_world_[node];
        const JsonNode entry = asset_["nodes"].at(node);
        const std::string_view name = entry["name"].text(asset_["meshes"].at(parts.front().key.first)["name"].text());
        const std::shared_ptr<const Tag> tag = name.empty() ? nullptr : tag_named(std::string(name));
        for (const Transform& copy : copies_of(asset_, entry)) {
          if (const auto placed = with_thickness(to_world * copy))
            scene_.instances.push_back(
                {index, *placed, is_repeated_ || (plays && (deformation || moves[node])), no_index, tag});
        }
      }
    }
    info_.objects = scene_.objects.size() - info_.first_object;
    if (info_.objects == 0 && (!groups_.empty() || (!has_lights_ && asset_["cameras"].size() == 0)))
      context_.warnings.add(asset_.name(), "the scene holds no geometry");
  }

  bool is_all_unlit() const {
    return !looks_.empty() &&
           std::ranges::all_of(looks_, [](const auto& entry) { return entry.second.material.principled.is_unlit; });
  }

  Appearance& appearance_at(ShapePlace place) { return scene_.objects[place.object].shapes[place.shape].appearance; }

  void let_light_through(const PunctualLights& lights) {
    if (const std::optional<ShapePlace> dome = find_sky_dome(scene_, first_instance_)) {
      Appearance& sky = appearance_at(*dome);
      if (has_lights_) {
        sky.clarity = constant(1.0f);
      } else if (!sky.emits() && !is_all_unlit()) {
        sky.alpha = constant(0.0f);
        context_.warnings.add(asset_.name(),
                              "left out a sky dome, which would keep the environment's light from the model");
      }
    }
    if (lights.points.empty()) return;
    for (const ShapePlace bulb : find_bulbs(scene_, first_instance_, lights.points))
      appearance_at(bulb).clarity = constant(1.0f);
  }

  /// No environment reaches into a closed room.
  void light_interior(Vec3d eye) {
    const auto emits = [](const auto& entry) { return entry.second.appearance.emits(); };
    if (has_lights_ || !scene_.point_lights.empty() || std::ranges::any_of(looks_, emits)) return;
    const std::optional<double> radius = room_radius(scene_, first_instance_, eye);
    if (!radius) return;
    const double intensity = interior_illuminance * square(*radius) * options_.light_scale.value_or(1);
    scene_.point_lights.push_back({gray(static_cast<float>(min(intensity, 1e30))), eye});
    info_.punctual_lights = 1;
    context_.warnings.add(
        asset_.name(),
        "the camera is in a closed room without lights, so one was put at the camera; --light-scale multiplies it");
  }

  /// Of the file at rest, so that the scale of the lights is the same in every frame.
  double rest_illuminance(const PunctualLights& lights) {
    if (!model_.illuminances.contains(scene_index_)) {
      if (context_.options.frame || options_.seconds || !options_.animation.empty()) {
        Scene at_rest;
        Warnings repeated;
        ImportContext context(at_rest,
                              {.sequences = std::make_shared<Sequences>(),
                               .model = {.scene = options_.scene, .variant = options_.variant}},
                              repeated);
        Importer(model_, context).run();
      } else {
        model_.illuminances[scene_index_] = lights.typical_illuminance(sample_places(scene_, first_instance_));
      }
    }
    return model_.illuminances[scene_index_];
  }

  void add_lights(const PunctualLights& lights) {
    const double illuminance = rest_illuminance(lights);
    const double scale = light_scale_for(illuminance, asset_.name(), context_);
    lights.add_to(scene_, static_cast<float>(scale));
    info_.punctual_lights = lights.points.size() + lights.distant.size();
    info_.illuminance = illuminance * scale;
  }

  void add_cameras() {
    Boxd subject;
    for (const Vec3d& place : sample_places(scene_, first_instance_)) subject.grow(place);
    std::vector<ModelCamera> views;
    for (const uint32_t index : nodes_) {
      const JsonNode node = asset_["nodes"].at(index), source = asset_.entry("cameras", node["camera"]);
      if (!source) continue;
      const std::optional<ModelCamera> view = read_viewpoint(source, to_world_[index], subject);
      if (!view) {
        context_.warnings.add(asset_.name(), "skipped a camera whose transform is singular");
        continue;
      }
      info_.cameras.emplace_back(source["name"].text(node["name"].text()));
      views.push_back(*view);
    }
    if (const Camera* const camera = offer_cameras(views, info_, first_instance_, context_))
      light_interior(camera->eye);
  }

  Model& model_;
  Asset& asset_;
  ImportContext& context_;
  const ModelOptions& options_;
  Scene& scene_;
  bool is_repeated_;
  ModelInfo info_;

  uint32_t scene_index_ = 0;
  std::optional<uint32_t> variant_;
  std::vector<uint32_t> nodes_;
  std::vector<NodePose> poses_;
  std::vector<Transform> to_world_;
  bool has_lights_ = false;

  std::map<std::pair<uint64_t, Drawing>, Look> looks_;                        ///< By material.
  std::map<uint64_t, std::shared_ptr<const std::vector<Transform>>> joints_;  ///< By skin.
  std::vector<Group> groups_;
  std::map<std::pair<uint32_t, uint32_t>, size_t> group_places_;  ///< By mesh, and by node if that deforms it.
  uint64_t corners_ = 0, copies_ = 0;
  size_t first_instance_ = 0;
};

}  // namespace
}  // namespace gltf

namespace {

void import_gltf(const Path& path, ImportContext& context) {
  // Even without a sequence, a scene file may place one model many times.
  if (!context.options.sequences) context.options.sequences = std::make_shared<Sequences>();
  std::shared_ptr<gltf::Model>& model = context.options.sequences->model(path);
  if (!model) model = std::make_shared<gltf::Model>(path);
  gltf::Importer(*model, context, context.is_placed_again(path)).run();
}

}  // namespace

Format gltf_format() {
  return {.kind = FormatKind::Model,
          .extensions = {{".gltf"}, {".glb"}},
          .import = import_gltf,
          .hints = {.is_fov_vertical = true},
          .follows_frame = true};
}

}  // namespace sundog
