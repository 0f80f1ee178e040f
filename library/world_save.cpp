// From a world to a scene file.
#include "core/planned_outputs.h"
#include "core/read_log.h"
#include "formats/image/plane_files.h"
#include "formats/ply/ply_writer.h"
#include "formats/scene_file/scene_file_output.h"
#include "formats/scene_file/scene_file_parts.h"
#include "library/arguments.h"
#include "library/viewpoint.h"
#include "library/world_data.h"

namespace sundog {
namespace {

/// The folder for what came from arrays. Each array is written once.
class ArrayFolder {
 public:
  explicit ArrayFolder(Path scene_file) : folder_(std::move(scene_file.replace_extension(".arrays"))) {}

  Path store(const void* array, std::string_view extension, const std::function<void(const Path&)>& write) {
    const auto [found, is_new] = files_.try_emplace(array, folder_ / fmt::format("{}{}", files_.size(), extension));
    if (!is_new) return found->second;
    std::error_code error;
    if (std::filesystem::create_directory(folder_, error); error) throw WriteError(folder_, error.value());
    write(found->second);
    return found->second;
  }

  const Path& path() const { return folder_; }

 private:
  Path folder_;
  std::map<const void*, Path> files_;
};

void write_bitmap(const Path& path, const Bitmap& bitmap) {
  const auto* const floats = reinterpret_cast<const float*>(bitmap.floats.data());
  if (bitmap.is_linear) {
    const FloatChannel channels[] = {
        {"R", floats, 4}, {"G", floats + 1, 4}, {"B", floats + 2, 4}, {"A", floats + 3, 4}};
    return write_channels(path, bitmap.width, bitmap.height, channels, {});
  }
  const bool is_deep = bitmap.bytes.empty();
  std::vector<uint16_t> values(size_t{4} * bitmap.width * bitmap.height);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] =
        static_cast<uint16_t>(is_deep ? std::lround(floats[i] * 65535) : bitmap.bytes[i / 4] >> i % 4 * 8 & 255);
  write_plain_png(path, bitmap.width, bitmap.height, values, is_deep ? 16 : 8);
}

void write_floats(const Path& path, const VoxelSet& voxels, Vec3i size) {
  write_file_with(path, [&](std::ostream& out) {
    std::vector<float> row(size.x);
    for (int z = 0; z < size.z; ++z) {
      for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) row[x] = voxels.voxel_at({x, y, z});
        out << bytes_of<float>(row);
      }
    }
  });
}

JsonOutput matrix_json(const Transform& transform) {
  const Pose pose = pose_of(transform);
  return std::vector(pose.begin(), pose.begin() + 12);
}

/// A scene file's extinction is per world unit.
JsonOutput medium_json(const MediumProperties& medium, const Transform& pose) {
  const auto triple = [](Rgb color) { return JsonOutput{color.x, color.y, color.z}; };
  return {{"extinction", triple(medium.extinction * (1 / static_cast<float>(std::cbrt(std::abs(pose.determinant())))))},
          {"albedo", triple(medium.albedo)},
          {"emission", triple(medium.emission)},
          {"anisotropy", medium.anisotropy}};
}

}  // namespace

void World::save(const std::filesystem::path& path, const Properties& settings, const View* camera) const {
  if (!is_scene_file(path) || is_gzip_name(path)) refuse("path: the name of a scene file must end in .json");
  require_writable(path);
  EnvironmentEdit lighting;
  const Scene whole = data_->assemble(&lighting);
  SceneRequest given;
  SettingTable table = settings_of(given.render);
  if (camera == nullptr) add_rows(table, settings_of(given.camera));
  set_properties(table, settings);
  RenderSettings render = whole.settings;
  apply_settings(given.render, render);
  const Camera view = camera != nullptr ? on_arguments([&] { return with_view({}, *camera); })
                                        : data_->framed_camera(given, whole, render);
  if (camera == nullptr) lighting = seen_from(view, lighting);

  const Path folder = absolute(path).parent_path();
  ArrayFolder arrays(path);
  for (const auto& [key, origin] : data_->origins) {
    if (!origin.options.with.empty()) refuse("with: a world that was loaded with this option cannot be saved");
    const std::vector<Path>& files = data_->scene.content(key).files;
    PlannedOutputs{path}.require_all_spared(files);
    if (std::ranges::any_of(files, [&](const Path& file) { return resolves_within(file, arrays.path()); }))
      fail("{}: its folder {} holds an input; give the scene another name", path.string(), arrays.path().string());
  }
  const auto stored = [&](const Description& description) {
    return description.stored(folder, [&](const std::shared_ptr<const Bitmap>& image) {
      return arrays.store(image.get(), image->is_linear ? ".exr" : ".png",
                          [&](const Path& file) { write_bitmap(file, *image); });
    });
  };

  JsonOutput json{{"version", scene_file_version}, {"objects", JsonOutput::array()}};
  for (const auto& [key, origin] : data_->origins) {
    JsonOutput object = JsonOutput::object();
    Transform pose = data_->scene.pose(key);
    std::vector<std::string> files = origin.inputs;
    LoadOptions options = origin.options;
    // A viewer's edits must not pass to the next of that name when one is removed.
    if (options.object.name.empty() && files.size() <= 1)
      object["part"] = fmt::format("{} {}", files.empty() ? origin.name : stem_of(files.front()), key);
    if (files.empty() && options.object.name.empty()) options.object.name = origin.name;
    if (origin.mesh != EditableScene::no_key) {
      const Mesh& mesh = data_->scene.mesh(origin.mesh);
      files = {arrays.store(&mesh, ".ply", [&](const Path& file) { write_ply(file, mesh); })};
      if (!mesh.colors.empty()) object["vertex_colors"] = true;
    }
    if (origin.has_medium_edits)
      object["medium"] = medium_json(data_->scene.content(key).media.front().properties, pose);
    if (const auto& volume = origin.volume) {
      files = {arrays.store(volume.get(), ".raw",
                            [&](const Path& file) { write_floats(file, volume->voxels, volume->size); })};
      options.raw = {volume->size, "float32", volume->spacing};
      pose = pose * translation(volume->spacing / 2.0);
    }
    if (!(pose == Transform{})) object["matrix"] = matrix_json(pose);
    if (const JsonOutput own = options_json(options); !own.empty()) object["options"] = own;
    if (origin.material != EditableScene::no_key)
      object["material"] = stored(data_->materials.at(origin.material).description);
    for (const auto& [index, edit] : origin.material_edits) {
      if (origin.material == EditableScene::no_key) object["edits"]["materials"].push_back(edit);
    }
    for (const std::string& file : files)
      json["objects"].emplace_back(JsonOutput{{"file", path_from(folder, file)}}).update(object);
  }
  for (const auto& [key, light] : data_->lights) {
    JsonOutput& entry = json["lights"].emplace_back(stored(light.description));
    if (!entry.contains("name")) entry["name"] = fmt::format("{} light {}", entry.value("type", ""), key);
  }
  if (const auto& environment = data_->environment) json["environment"] = stored(environment->description);
  const bool is_as_loaded =
      lighting.source == LightSource::Scene && !data_->environment && data_->loaded_light.source != LightSource::Scene;
  if (const JsonOutput edits = edits_json({.environment = is_as_loaded ? data_->loaded_light : lighting}, folder);
      !edits.empty())
    json["edits"] = edits;
  json["up"] = {whole.up.x, whole.up.y, whole.up.z};
  json["camera"] = camera_json(view);
  json["render"] = settings_json(render, folder);
  write_file(path, json_text(json));
}

}  // namespace sundog
