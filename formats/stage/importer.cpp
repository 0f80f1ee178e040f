// Puts a model from the helper, at one moment, into a Scene.
#include "core/text.h"
#include "formats/gltf/cameras.h"
#include "formats/gltf/nodes.h"
#include "formats/limits.h"
#include "formats/registry.h"
#include "formats/stage/lights.h"
#include "formats/stage/looks.h"
#include "formats/volume/readers.h"
#include "scene/placement.h"

namespace sundog {
namespace stage {
namespace {

class Importer {
 public:
  Importer(Model& model, ImportContext& context, ModelInfo info, bool is_repeated)
      : model_(model),
        context_(context),
        scene_(context.scene),
        info_(std::move(info)),
        looks_(model, context),
        is_repeated_(is_repeated) {}

  void run() {
    const size_t first_instance = scene_.instances.size();
    const bool is_first = first_instance == 0 && scene_.media.empty() && !scene_.camera;
    info_.first_object = scene_.objects.size();
    const std::vector<JsonNode> groups = model_.frame()["groups"].items();
    for (const JsonNode& group : groups) groups_.push_back(read_group(group, &group == &groups.back()));
    place(groups_.back(), {}, nullptr, false);
    info_.objects = scene_.objects.size() - info_.first_object;
    if (scene_.instances.size() == first_instance && volumes_.empty() && lights_.empty() && cameras_.empty())
      context_.warnings.add(info_.file, "the scene holds no geometry");
    if (is_first && volumes_.empty()) scene_.settings.tone_map = ToneMap::Neutral;

    std::vector<Vec3d> places = sample_places(scene_, first_instance);
    for (const auto& [volume, to_world] : volumes_) add_volume(volume, to_world, places);
    Boxd subject;
    for (const Vec3d& point : places) subject.grow(point);
    add_model_lights(subject, places);
    std::vector<ModelCamera> views;
    for (const auto& [camera, to_world] : cameras_) {
      if (const std::optional<ModelCamera> view = gltf::read_viewpoint(camera, to_world, subject)) {
        info_.cameras.push_back(camera["name"].string());
        views.push_back(*view);
      }
    }
    offer_cameras(views, info_, first_instance, context_);
    scene_.models.push_back(std::move(info_));
  }

 private:
  struct Group {
    JsonNode source;
    std::vector<Instance> instances;
    std::vector<std::shared_ptr<const Tag>> tags;  ///< For each list of copies.
    double size = 1;                               ///< Of all that placing it adds.
  };

  void add_shapes(const JsonNode& shape, const Transform& to_object, Object& object) {
    const std::vector<std::shared_ptr<const Mesh>>& meshes = model_.meshes.find(shape["mesh"].text())->second;
    for (size_t i = 0; i < meshes.size(); ++i) {
      if (meshes[i]->primitives() == 0) continue;
      Shape& added = object.shapes.emplace_back(Shape{
          .mesh = meshes[i], .to_object = to_object, .source = info_.file + ": mesh " + quote(shape["name"].text())});
      looks_.dress(added, i < shape["materials"].size() ? shape["materials"].at(i).text() : "", shape);
    }
  }

  /// Calls visit(group, number) for each copy in the list that is not hidden.
  template <class Visit>
  void for_each_copy(const JsonNode& copies, Visit visit) const {
    std::vector<const Group*> choices;
    for (const JsonNode& index : copies["groups"].items()) choices.push_back(&groups_.at(index.whole()));
    const std::string_view chosen = model_.array(copies["choices"]);
    const size_t count =
        std::min(chosen.size() / sizeof(int), model_.array(copies["matrices"]).size() / sizeof(double[16]));
    for (size_t i = 0; i < count; ++i) {
      if (const auto choice = bit_copy<uint32_t>(&chosen[i * sizeof(int)]); choice < choices.size())
        visit(*choices[choice], i);
    }
  }

  /// The whole model's shapes are an object each, so that each has a name and can move. Any other group's are one.
  Group read_group(const JsonNode& source, bool is_root) {
    Group group{source};
    Object together;
    std::map<std::string, uint32_t> objects;
    for (const JsonNode& shape : source["shapes"].items()) {
      const std::optional<Transform> placed = gltf::with_thickness(matrix_of(shape["matrix"]));
      if (placed && !is_root) add_shapes(shape, *placed, together);
      if (!placed || !is_root) continue;
      const auto [known, is_new] = objects.try_emplace(std::string(shape["key"].text(shape["name"].text())), no_index);
      Object own;
      if (is_new) add_shapes(shape, {}, own);
      if (!own.shapes.empty()) known->second = append(scene_.objects, std::move(own));
      if (known->second != no_index)
        group.instances.push_back(
            {known->second, *placed, shape["moves"].boolean(), no_index, tag_named(shape["name"].string())});
    }
    if (!together.shapes.empty()) group.instances.push_back({append(scene_.objects, std::move(together))});
    group.size =
        max(static_cast<double>(group.instances.size() + source["lights"].size() + source["volumes"].size()), 1.0);
    for (const JsonNode& copies : source["copies"].items()) {
      group.tags.push_back(tag_named(copies["name"].string()));
      for_each_copy(copies, [&](const Group& copied, size_t /*number*/) { group.size += copied.size; });
    }
    if (group.size > max_copies) fail("{}: the scene has more than the limit of {} instances", info_.file, max_copies);
    return group;
  }

  void place(const Group& group, const Transform& to_world, const std::shared_ptr<const Tag>& tag, bool moves) {
    const bool plays = context_.options.frame && !context_.options.model.seconds;
    for (const Instance& own : group.instances)
      scene_.instances.push_back({own.object, to_world * own.to_world,
                                  is_repeated_ || (plays && (moves || own.is_dynamic)), no_index, tag ? tag : own.tag});
    for (const auto& [key, list] : {std::pair{"lights", &lights_}, {"volumes", &volumes_}, {"cameras", &cameras_}}) {
      for (const JsonNode& item : group.source[key].items()) {
        if (!tag || list != &cameras_) list->push_back({item, to_world * matrix_of(item["matrix"])});
      }
    }
    for (size_t list = 0; list < group.tags.size(); ++list) {
      const JsonNode copies = group.source["copies"].at(list), names = copies["names"];
      const std::string_view matrices = model_.array(copies["matrices"]);
      const bool all_move = moves || copies["moves"].boolean();
      for_each_copy(copies, [&](const Group& copied, size_t i) {
        if (const auto placed = gltf::with_thickness(
                to_world * gltf::transform_from(bit_copy<std::array<double, 16>>(&matrices[i * sizeof(double[16])]))))
          place(copied, *placed, tag ? tag : names ? tag_named(names.at(i).string()) : group.tags[list], all_move);
      });
    }
  }

  void add_volume(const JsonNode& volume, const Transform& to_world, std::vector<Vec3d>& places) {
    const Mark mark(scene_);
    const std::optional<Path> file = find_companion(model_.path().parent_path(), volume["file"].text());
    if (!file || !is_invertible(to_world)) {
      context_.warnings.add(info_.file, "left out a volume: {}",
                            file ? "its transform is singular" : why_not_found(volume["file"].text()));
      return;
    }
    const std::optional<UpAxis> volume_up = std::exchange(context_.options.volume_up, UpAxis::Own);
    named_at(info_.file, [&] {
      context_.add_volume(*file,
                          {{volume["density"].string(), volume["temperature"].string(), volume["flame"].string()}});
    });
    context_.options.volume_up = volume_up;
    move_content(scene_, mark, to_world);
    for (Medium& medium : since(scene_.media, mark.media)) {
      medium.tag = tag_named(volume["name"].string());
      if (const Boxd box = medium.framing_bounds(); !box.empty()) places.insert(places.end(), {box.low, box.high});
    }
  }

  void add_model_lights(const Boxd& subject, std::span<const Vec3d> places) {
    Scene lights = build_lights(lights_, subject, model_.path(), context_);
    if (!model_.illuminance) model_.illuminance = illuminance_of(lights, places);
    if (!lights.has_lights()) return;
    const double scale = light_scale_for(*model_.illuminance, info_.file, context_);
    info_.punctual_lights = lights.point_lights.size() + lights.distant_lights.size();
    info_.has_lamps = true;
    info_.illuminance = *model_.illuminance * scale;
    // A stage's lights are all its light. Those of older formats are made to be seen with more.
    if (model_.frame()["is_lit_alone"].boolean() && !lights.environment && !scene_.environment)
      lights.environment.emplace();
    add_lights(std::move(lights), static_cast<float>(scale), scene_);
  }

  Model& model_;
  ImportContext& context_;
  Scene& scene_;
  ModelInfo info_;
  Looks looks_;
  bool is_repeated_;
  std::vector<Group> groups_;
  std::vector<Placed> lights_, volumes_, cameras_;
};

/// Also notes what the file offers.
Moment choose_moment(const JsonNode& frame, ModelInfo& info, ImportContext& context) {
  const ModelOptions& options = context.options.model;
  for (const JsonNode& variant : frame["variants"].items()) info.variants.push_back(variant.string());
  for (const JsonNode& animation : frame["animations"].items()) {
    info.animations.push_back(animation["name"].string());
    info.durations.push_back(clamp(animation["end"].number(), 0.0, max_model_seconds));
  }
  find_named_choice("scene", options.scene, {}, info.file, context.warnings);
  if (info.variants.empty()) find_named_choice("variant", options.variant, {}, info.file, context.warnings);
  const std::optional<uint32_t> chosen = choose_animation(info, context);
  if (info.animations.empty() || (!chosen && !options.animation.empty())) return {};
  info.duration = info.durations[chosen.value_or(0)];
  info.start = clamp(frame["animations"].at(chosen.value_or(0))["start"].number_or(0), 0.0, info.duration);
  const std::optional<int64_t> number = context.options.frame;
  if (const double rate = frame["frame_rate"].number_or(24);
      number && !options.frames_per_second && rate != options.frame_rate())
    context.warnings.add(info.file, "frames are counted at 24 a second; with --fps {:g} they are the file's own", rate);
  if (!chosen && !number && !options.seconds) return {};
  return {chosen.value_or(0),
          options.seconds.value_or(number ? static_cast<double>(*number) / options.frame_rate() : info.start) +
              options.later_frames / options.frame_rate()};
}

void import_stage(const char* job, const Path& path, ImportContext& context) {
  require_unpacked(path);
  const ModelOptions& options = context.options.model;
  std::shared_ptr<Model>& kept = context.sequences().stage(
      path, fmt::format("{} {} {}", options.up_axis.has_value(), options.subdivisions.value_or(-1), options.variant));
  // One that fails is opened afresh.
  const std::shared_ptr<Model> model =
      kept ? std::exchange(kept, nullptr)
           : std::make_shared<Model>(HelperTask{job, path}, options.variant, options.up_axis.has_value(),
                                     options.subdivisions, context.warnings);
  ModelInfo info{.file = path.string()};
  const Moment moment = choose_moment(model->frame(), info, context);
  // The lights are judged at rest, so that their scale is the same in every frame.
  if (!model->illuminance && moment != Moment{} && model->frame()["groups"].items().back()["lights"].size() > 0) {
    Scene at_rest;
    Warnings repeated;
    ImportContext own(at_rest, {.sequences = context.options.sequences}, repeated);
    Importer(*model, own, info, false).run();
  }
  model->go_to(moment, context.warnings);
  Importer(*model, context, std::move(info), context.is_placed_again(path)).run();
  kept = model;
}

Format stage_format(const char* job, std::vector<Extension> extensions) {
  return {.kind = FormatKind::Model,
          .extensions = std::move(extensions),
          .import = std::bind_front(import_stage, job),
          .hints = {.is_fov_vertical = true},
          .follows_frame = true};
}

}  // namespace
}  // namespace stage

Format usd_format() { return stage::stage_format("OpenUSD", {{".usd"}, {".usda"}, {".usdc"}, {".usdz"}}); }
Format assimp_format() { return stage::stage_format("assimp", {{".fbx"}, {".dae"}}); }
Format off_format() { return stage::stage_format("the OFF reader", {{".off"}}); }
Format three_mf_format() { return stage::stage_format("the 3MF reader", {{".3mf"}}); }

}  // namespace sundog
