// sundog's own JSON scene file: it places shapes and other files.
#include <algorithm>

#include "core/text.h"
#include "formats/load_table.h"
#include "formats/registry.h"
#include "formats/scene_file/scene_file_parts.h"
#include "formats/scene_file/table_json.h"
#include "scene/placement.h"

namespace sundog {
namespace {

constexpr std::string_view scene_file_extension = ".json";

/// A larger JSON file is a table of a data set, and no scene.
bool is_small_enough(const Path& path) {
  std::error_code ignored;
  return file_size(path, ignored) <= 16 << 20;
}

uint32_t read_version(const JsonNode& node) {
  if (node.integer(1, UINT32_MAX) > scene_file_version)
    node.reject(fmt::format("is newer than this sundog reads, which is up to {}", scene_file_version));
  return static_cast<uint32_t>(node.whole());
}

class SceneFileReader {
 public:
  SceneFileReader(const Path& path, ImportContext& context)
      : folder_(path.parent_path()), context_(context), scene_(context.scene) {}

  /// `inputs` come before the file's own objects.
  void read(const JsonNode& root, std::span<const std::string> inputs = {}) {
    const Mark start(scene_);
    const LoadOptions outer = context_.options;
    const auto options = root.find("options");
    if (options) context_.options = read_load_options(*options, outer);
    if (const auto version = root.find("version"))
      context_.options.scene_version = min(read_version(*version), outer.scene_version);
    const Vec3d up = root.find("up") ? read_up(root.get("up")) : outer.up;
    context_.options.up = up;
    // A shop picture is framed afresh.
    if (std::string& camera = context_.options.model.camera;
        camera.empty() && root["render"]["look"].text() == "product")
      camera = "none";
    if (const auto render = root.find("render")) {
      RenderSettings own;
      read_settings(*render, folder_, own);
      context_.options.prepare_for(own);
    }
    if (const auto with = root.find("with")) {
      read_with(*with, {inputs.begin(), inputs.end()});
    } else {
      const UpAxis volume_up = default_volume_up(inputs, context_.options, up);
      for (const std::string& input : inputs) context_.import_input(input, volume_up);
    }
    if (!inputs.empty()) context_.options.object = {.ids = context_.options.object.ids};
    if (const auto render = root.find("render"); render && render->find("mode") && !root.find("edits"))
      context_.keeps_signs |= render->get("mode").choice(render_modes) == RenderMode::Slice;
    if (const auto materials = root.find("materials")) {
      for (const auto& [name, node] : materials->members()) materials_[name] = read_material(node, folder_, context_);
      context_.finish();
    }
    if (const auto objects = root.find("objects")) {
      const auto is_volume = [&](const JsonNode& node) {
        return node["file"].is_string() && is_of_kind(folder_ / node["file"].text(), FormatKind::Volume);
      };
      const auto volumes = std::ranges::count_if(objects->items(), is_volume);
      const size_t outer_volumes = std::exchange(context_.listed_volumes, context_.listed_volumes + volumes);
      for (const JsonNode& node : objects->items()) {
        context_.volume_up = up_axis_along(up);
        read_object(node);
      }
      context_.listed_volumes = outer_volumes;
    }
    if (const auto lights = root.find("lights")) {
      for (const JsonNode& node : lights->items())
        read_light(node, scene_, root.find("up") ? read_up(root.get("up")) : scene_.up);
    }

    if (const auto node = root.find("render")) read_settings(*node, folder_, scene_.settings);
    if (const auto node = root.find("camera")) {
      Camera camera = read_camera(*node, scene_.camera.value_or(Camera{}));
      if (node->find("eye")) camera.is_placed = true;
      if (node->find("intrinsics") && !node->find("intrinsics_size") && root["render"]["size"]) {
        camera.calibrated_width = scene_.settings.width;
        camera.calibrated_height = scene_.settings.height;
      }
      if (node->find("up")) scene_.up = camera.up;
      scene_.camera = camera;
    }
    if (const auto node = root.find("up")) {
      scene_.up = read_up(*node);
      scene_.is_up_given = true;
    }
    if (const auto node = root.find("environment")) read_environment(*node, !inputs.empty());
    if (options) finish_options(*options, start);
    context_.options = outer;
    if (const auto node = root.find("edits")) apply_edits(*node, start, !inputs.empty());
    root.warn_of_unread_keys(context_.warnings);
  }

 private:
  /// What a viewer was given as --with, and the folder in which that was.
  void read_with(const JsonNode& node, std::vector<std::string> inputs) {
    if (const auto files = node.find("inputs")) {
      for (const JsonNode& file : files->items()) {
        inputs.push_back(read_input(file, folder_));
        context_.listed_volumes += is_of_kind(inputs.back(), FormatKind::Volume) ? 1 : 0;
      }
    }
    const JsonNode keys = node.get("keys");
    SceneFileReader(folder_ / node.get("folder").string() / "", context_)
        .read(JsonNode::parse_text(keys.string(), keys.place()), inputs);
  }

  void finish_options(const JsonNode& node, const Mark& mark) {
    apply_volume_options(context_.options, node.place(), scene_, context_.warnings, mark.media);
    apply_visibility_options(read_load_options(node, {}), node.place(), scene_, mark, context_.warnings);
  }

  void apply_edits(const JsonNode& node, const Mark& mark, bool is_with) {
    const SceneEdits edits = read_edits(node, folder_);
    scene_.is_environment_from_with |= is_with && edits.environment.source != LightSource::Scene;
    named_at(node.place(),
             [&] { context_.sequences().editor.apply(edits, scene_, node.place(), context_.warnings, mark); });
  }

  ObjectOptions object_options(const JsonNode& node) const {
    ObjectOptions own = context_.options.object;
    read_table(node, settings_of(own));
    return own;
  }

  /// One that names neither a source nor a colour also turns and dims that of --env.
  void read_environment(const JsonNode& node, bool is_with) {
    const EnvironmentEdit source = read_environment_source(node, folder_);
    const bool names_light = source.source != LightSource::Color || node.find("color") || node.find("temperature");
    const EnvironmentChange change = read_environment_change(node);
    scene_.is_environment_from_with = is_with && names_light;
    scene_.environment_change = names_light ? std::nullopt : std::optional(change);
    // There is no point in turning a uniform light, so this is meant for the light that the scene has, or will get.
    if (!names_light && node.find("rotate") && (is_with || scene_.environment)) {
      if (!scene_.environment) return;
      scene_.environment->transform(inverse(rotation_to(scene_.up)));
    } else {
      const auto make = [&] { return context_.sequences().editor.source_of(source, context_.warnings); };
      scene_.environment = source.source == LightSource::File ? named_at(node.get("file").place(), make) : make();
    }
    adjust_environment(node, scene_.up, *scene_.environment);
  }

  Appearance appearance(const JsonNode& node) {
    if (!node.is_string()) {
      const Appearance own = read_material(node, folder_, context_);
      context_.finish();
      return own;
    }
    const auto found = materials_.find(node.string());
    if (found == materials_.end()) node.reject("names " + quote(node.string()) + ", which is not among the materials");
    return found->second;
  }

  void read_object(const JsonNode& node) {
    const Transform transform = read_transform(node);
    const auto material = node.find("material");
    const std::optional<Appearance> look = material ? std::optional(appearance(*material)) : std::nullopt;
    if (const auto file = node.find("file")) {
      place_file(node, *file, transform, look);
      return;
    }
    enum class Form : uint8_t { Sphere, Box, Quad };
    constexpr Named<Form> forms[] = {{"sphere", Form::Sphere}, {"box", Form::Box}, {"quad", Form::Quad}};
    if (!node.find("shape")) node.reject(R"(needs the key "file" or "shape")");
    const Form form = node.get("shape").choice(forms);
    Shape shape{.to_object = transform, .source = node.place()};
    shape.appearance = look ? *look : Appearance{.material = append(scene_.materials, default_material(false))};
    if (form == Form::Sphere) {
      node.read("radius", shape.radius, 1e-30, 1e30);
    } else {
      shape.mesh = form == Form::Box ? unit_box() : unit_quad();
    }
    const Mark mark(scene_);
    scene_.add_shapes({shape});
    const ObjectOptions own = object_options(node);
    if (own.normalizes && node.find("normalize")) node.get("normalize").reject("is for a file");
    describe_objects(scene_, mark, own, node.get("shape").string(), context_.warnings);
    add_drift(scene_, mark, transform.origin, own.drift);
    Instance& placed = scene_.instances.back();
    placed.tag = std::make_shared<Tag>(Tag{placed.tag->name, placed.tag->class_label, transform});
  }

  void place_file(const JsonNode& node, const JsonNode& file, const Transform& transform,
                  const std::optional<Appearance>& look) {
    const std::string input = read_input(file, folder_);
    if (!is_invertible(transform)) {
      context_.warnings.add(node.place(), "skipped an object whose transform is singular");
      return;
    }
    const Mark mark(scene_);
    const auto medium = node.find("medium");
    const bool is_mesh = is_of_kind(input, FormatKind::Mesh), is_volume = is_of_kind(input, FormatKind::Volume);
    const VolumeStyle style = is_mesh ? VolumeStyle{} : read_volume_style(node);
    const auto options = node.find("options"), edits = node.find("edits");
    const std::optional<LoadOptions> outer = options ? std::optional(context_.options) : std::nullopt;
    if (options) context_.options = read_load_options(*options, context_.options);
    const ObjectOptions own = object_options(node);
    const bool keeps_colors = node["vertex_colors"].boolean();
    const auto add = [&] {
      if (is_volume) {
        VolumeRequest request{read_grid_roles(node), style, {}, medium && medium->find("extinction"), false,
                              medium || look};
        if (node.find("raw")) request.raw = read_raw_layout(node, context_.options.raw);
        named_at(file.place(), [&] { context_.add_volume(input, request); });
        restyle(mark, look);
      } else if (is_mesh && !options && !edits && own.visibility.empty() && !keeps_colors) {
        add_mesh_file(input, file.place(), look);
      } else {
        context_.import(input, file.place());
        restyle(mark, look, keeps_colors);
      }
    };
    with_moved_view(scene_, transform, [&] { context_.as_object(own, input, add); });
    if (const auto part = node.find("part")) scene_.placed_files.back().name = part->string();
    if (options && outer) {
      finish_options(*options, mark);
      context_.options = *outer;
    }
    if (edits) apply_edits(*edits, mark, false);
    move_content(scene_, mark, transform);
    add_drift(scene_, mark, transform.origin, own.drift);
    for (Medium& added : since(scene_.media, mark.media)) {
      // A level set that is given a medium and no material is fog.
      if (is_volume && added.is_level_set && medium) {
        added.is_fog = true;
        added.is_surface = look.has_value();
      }
      if (added.grid) style.apply(added, inverse(added.to_world) * transform);
      if (added.labels) continue;
      if (look && (is_volume || style.is_surface) && added.grid) dress_volume(added, *look, node);
      if (medium) read_medium(*medium, added.properties);
      if (medium && medium->find("extinction")) added.x_ray_share = 1;
    }
  }

  /// The material is that of the volume's isosurface, and its medium fills that.
  void dress_volume(Medium& volume, const Appearance& look, const JsonNode& node) {
    if (scene_.materials[look.material].kind == MaterialKind::Boundary) {
      volume.is_surface = false;
    } else {
      volume.surface.appearance = look;
      if (!volume.is_surface)
        context_.warnings.add(
            node.place(),
            R"(the material of a volume shows only in the modes iso and voxels; use "medium" or "surface")");
      if (look.is_cut_out()) context_.warnings.add(node.place(), "ignored the alpha of an isosurface");
    }
    if (look.fill == no_index) return;
    volume.is_fog = true;
    volume.properties = scene_.media[look.fill].properties;
    volume.x_ray_share = 1;
  }

  /// A mesh file that is placed again with the same material becomes another instance, unless it has bumps to scale.
  void add_mesh_file(const std::string& input, const std::string& place, const std::optional<Appearance>& look) {
    const auto [found, is_new] =
        mesh_files_.try_emplace({input, look ? look->material : no_index, context_.numbers_parts()});
    if (!is_new) {
      std::ranges::copy(found->second, std::back_inserter(scene_.instances));
      return;
    }
    const Mark mark(scene_);
    context_.import(input, place);
    restyle(mark, look);
    std::ranges::copy(since(scene_.instances, mark.instances), std::back_inserter(found->second));
    const auto has_bumps = [](const Material& material) { return material.bump_map != no_index; };
    if (!look && std::ranges::any_of(since(scene_.materials, mark.materials), has_bumps)) mesh_files_.erase(found);
  }

  void restyle(const Mark& mark, const std::optional<Appearance>& look, bool keeps_colors = false) {
    if (!look) return;
    for (Object& object : since(scene_.objects, mark.objects)) {
      for (Shape& shape : object.shapes) {
        shape.appearance = *look;
        shape.uses_vertex_colors &= keeps_colors;
      }
    }
  }

  Path folder_;
  ImportContext& context_;
  Scene& scene_;
  std::map<std::string, Appearance> materials_;
  std::map<std::tuple<std::string, uint32_t, bool>, std::vector<Instance>> mesh_files_;
};

void import_scene_file(const Path& path, ImportContext& context) {
  const JsonNode root = JsonNode::parse(path);
  read_version(root.get("version"));
  SceneFileReader(path, context).read(root);
}

}  // namespace

void import_with(const std::string& text, std::span<const std::string> inputs, ImportContext& context) {
  SceneFileReader("", context).read(JsonNode::parse_text(text, "--with"), inputs);
}

bool is_scene_file(const Path& path) { return file_extension(path) == scene_file_extension; }

Format scene_file_format() {
  return {.kind = FormatKind::Scene,
          .extensions = {{scene_file_extension, is_small_enough}},
          .import = import_scene_file,
          .follows_frame = true,
          .marks = {"\"version\"", "\"objects\""}};
}

}  // namespace sundog
