#include "app/dataset/model_options.h"

#include "app/dataset/exports.h"
#include "core/read_log.h"
#include "formats/cameras/camera_file.h"
#include "formats/scene_file/table_json.h"

namespace sundog {
namespace {

/// All that a list may set. Those of a batch come first, since a render has some of the same names.
SettingTable model_rows(BatchOptions& options) {
  constexpr std::string_view others[] = {"time", "camera", "fps", "flat", "normalize", "frame"};
  SettingTable table = settings_of(static_cast<DatasetOptions&>(options));
  std::erase_if(table, [](const Setting& row) { return row.name == "export"; });
  const SettingTable of_camera = settings_of(options.request.camera);
  for (Setting& row : settings_of(options.request)) {
    if (row.value.set && row.invalidates != Invalidates::Nothing && std::ranges::count(others, row.name) == 0 &&
        std::ranges::count(of_camera, row.name, &Setting::name) == 0)
      table.push_back(std::move(row));
  }
  return table;
}

std::vector<std::string> images_in(const Path& folder, std::initializer_list<std::string_view> extensions) {
  std::vector<std::string> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const Path& path = entry->path();
    if (!path.filename().native().starts_with('.') && std::ranges::count(extensions, file_extension(path)) > 0)
      files.push_back(path);
  }
  if (error) fail("{}: cannot read: {}", folder.string(), error.message());
  if (files.empty()) fail("{}: there is no {} image in this folder", folder.string(), *extensions.begin());
  std::ranges::sort(files);
  return files;
}

bool is_folder(const Path& path) {
  std::error_code ignored;
  return is_directory(path, ignored);
}

}  // namespace

void check_dataset_options(const BatchOptions& options) {
  const auto refuse = [&](const char* flag, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (options.flags.contains(flag) && options.flags.contains(other))
        fail("{}: it does not go with {}", flag, other);
    }
  };
  refuse("--cameras", {"--views", "--layout", "--azimuth", "--elevation", "--radius", "--margin", "--fov"});
  refuse("--azimuth", {"--views", "--layout"});
  refuse("--radius", {"--margin"});
  const size_t azimuths = options.azimuths_degrees.size(), elevations = options.elevations_degrees.size();
  if (azimuths == 0 && (elevations > 1 || (elevations == 1 && options.layout != ViewLayout::Ring)))
    fail("--elevation: needs {}--azimuth", elevations == 1 ? "--layout ring or " : "");
  if (azimuths != elevations && azimuths * elevations > max_listed_cameras)
    fail("--azimuth: that gives more than {} views", max_listed_cameras);
  if (options.flags.contains("--cameras-up") && options.camera_file.empty()) fail("--cameras-up: needs --cameras");
  if (options.exports_to(Export::NerfSynthetic) && options.extension != ".png")
    fail("--export: nerf-synthetic needs --format png");
  if (!options.exports.empty() && options.extension == ".exr")
    fail("--export: these tools read no EXR images; give --format png or jpg");
  const RenderSettings& settings = options.request.render.values();
  if (options.varies(Varied::Background) && settings.is_transparent)
    fail("--vary: a background does not go with --transparent");
  if (options.varies(Varied::Background) && options.request.render.has(&RenderSettings::background) &&
      !is_folder(settings.background.file))
    fail("--vary: it would replace --background; give a folder there to vary images");
}

void read_dataset_files(BatchOptions& options, Warnings& warnings) {
  if (!options.camera_file.empty() && !options.listed_cameras) {
    std::vector<Camera> cameras =
        read_cameras(options.camera_file, options.request.size().value_or(std::pair(512, 512)), warnings);
    const Transform turn = turn_to_y_up(options.cameras_up);
    for (Camera& camera : cameras) {
      for (Vec3d* vector : {&camera.eye, &camera.target, &camera.up}) *vector = turn.vector(*vector);
    }
    options.listed_cameras = std::make_shared<std::vector<Camera>>(std::move(cameras));
    check_exportable(options, plan_views(options, "", *options.listed_cameras, warnings));
  }
  // Each view gets its own, so any colour will do until then.
  if (const Path* folder = options.request.environment_file(); folder != nullptr && is_folder(*folder)) {
    options.environment_folder = *folder;
    options.environment_files = images_in(*folder, {".hdr", ".exr", ".pfm"});
    options.request.environment = gray(1);
  }
  if (const Path folder = options.request.render.values().background.file; is_folder(folder)) {
    options.background_folder = folder;
    options.background_files = images_in(folder, {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tga", ".hdr", ".exr"});
    options.request.render.set("background", "black");
  }
}

BatchOptions with_batch_defaults(BatchOptions options) {
  Overrides<RenderSettings>& render = options.request.render;
  if (!options.request.size()) render.set("size", "512x512");
  if (!render.has(&RenderSettings::samples)) render.set("spp", "128");
  if (!render.has(&RenderSettings::seed)) render.set("seed", "0");
  if (options.varies(Varied::Background)) render.set("background", "black");
  const bool is_product = render.values().look == Look::Product;
  const bool shows_background =
      options.is_opaque || options.extension == ".jpg" || is_product || render.has(&RenderSettings::background);
  if (!render.has(&RenderSettings::is_transparent)) render.set("transparent", fmt::format("{}", !shows_background));
  options.request.camera.set("fov", fmt::format("{}", options.fov_degrees));
  const size_t azimuths = options.azimuths_degrees.size(), elevations = options.elevations_degrees.size();
  if (azimuths > 0)
    options.views = static_cast<uint32_t>(azimuths == elevations ? azimuths : azimuths * max<size_t>(elevations, 1));
  if (options.listed_cameras) options.views = static_cast<uint32_t>(options.listed_cameras->size());
  options.request.images = options.views;
  const bool has_ground = render.get(&RenderSettings::wants_ground).value_or(is_product);
  options.layout = options.layout.value_or(has_ground ? ViewLayout::Hemisphere : ViewLayout::Sphere);
  std::optional<IdLevel>& ids = options.request.load.object.ids;
  if (options.exports_to(Export::Coco) && !ids) ids = IdLevel::File;
  return options;
}

NamedSettings read_model_settings(const JsonNode& line, std::string_view path_key) {
  BatchOptions scratch;
  const SettingTable table = model_rows(scratch);
  NamedSettings settings;
  for (const auto& [key, value] : line.members()) {
    if (key == path_key || !line[key]) continue;
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    const auto row = std::ranges::find(table, name, &Setting::name);
    if (row == table.end()) value.reject("is not an option that one model can have for itself");
    // What can follow a flag will do as well as what a scene file has.
    const Syntax paint{Syntax::Form::Paint};
    std::string text =
        value.is_string() ? value.string() : typed_value(value, name == "env" ? paint : row->value.syntax);
    if (!row->value.syntax.choices.empty()) std::ranges::replace(text, '_', '-');
    try {
      row->value.set(text);
    } catch (const Error& error) {
      value.reject(fmt::format("is not valid: {}", error.what()));
    }
    settings.emplace_back(name, text);
  }
  return settings;
}

BatchOptions with_model_settings(BatchOptions options, const NamedSettings& own, Warnings& warnings) {
  const auto has = [&own](std::string_view name) {
    return std::ranges::count(own, name, &NamedSettings::value_type::first) > 0;
  };
  const auto forget = [&](std::initializer_list<const char*> flags) {
    for (const char* flag : flags) options.flags.erase(flag);
  };
  // A model's own way of placing cameras replaces the batch's.
  if (has("cameras") || has("azimuth") || has("views") || has("layout")) {
    forget({"--cameras", "--cameras-up", "--azimuth", "--views", "--layout"});
    if (has("cameras") || (!has("azimuth") && (has("layout") || !options.azimuths_degrees.empty())))
      options.elevations_degrees.clear();
    options.azimuths_degrees.clear();
    options.camera_file.clear();
    options.listed_cameras.reset();
  }
  if (has("cameras")) forget({"--elevation", "--fov", "--radius", "--margin"});
  if (has("radius")) forget({"--margin"});
  if (has("margin")) forget({"--radius"}), options.radius.reset();
  if (has("env")) options.environment_files.clear();
  if (has("background")) options.background_files.clear(), std::erase(options.varied, Varied::Background);

  const Path folder = options.request.load.batch_folder;
  const SettingTable table = model_rows(options);
  for (const auto& [name, text] : own) {
    const Setting& row = find_setting(table, name);
    row.set(options.flags["--" + name] = text);
    const bool is_path = name == "cameras" || (name == "env" && options.request.environment_file() != nullptr) ||
                         (name == "background" && !options.request.render.values().background.file.empty());
    if (!is_path) continue;
    const std::string& confinement = options.request.load.confine;
    if (!confinement.empty() && !resolves_within(folder / text, confinement))
      fail("{}: refused, since it resolves outside --confine {}", (folder / text).string(), confinement);
    row.set(folder / text);
  }
  check_dataset_options(options);
  read_dataset_files(options, warnings);
  return with_batch_defaults(std::move(options));
}

}  // namespace sundog
