#include "scene/import/context.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/text.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

constexpr Named<void (*)(const Path&, ImportContext&)> importers[] = {
    {".pbrt", import_pbrt},       {".obj", import_obj},   {".ply", import_ply},
    {".json", import_scene_file}, {".gltf", import_gltf}, {".glb", import_gltf}};

/// Follows `relative` from `folder`, matching each part in any letter case.
std::optional<Path> find_ignoring_case(Path folder, const Path& relative) {
  std::error_code error;
  for (const Path& part : relative) {
    Path next = folder / part;
    if (!fs::exists(next, error)) {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
        if (lowercase(entry.path().filename().string()) == lowercase(part.string()))
          next = folder / entry.path().filename();
      }
    }
    folder = next;
  }
  return fs::is_regular_file(folder, error) ? std::optional(folder.lexically_normal()) : std::nullopt;
}

}  // namespace

std::optional<Path> find_companion(const Path& folder, std::string_view name) {
  std::string text(name.size() > 1 && name.front() == '"' && name.back() == '"' ? name.substr(1, name.size() - 2)
                                                                                : name);
  std::ranges::replace(text, '\\', '/');
  const Path path = text;
  for (const Path& candidate :
       {path, path.parent_path().filename() / path.filename(), path.filename(), "textures" / path.filename()}) {
    if (auto found = find_ignoring_case(folder, candidate)) return found;
  }
  return std::nullopt;
}

Material default_material(bool has_colors) {
  return coated_material(constant(gray(has_colors ? 1 : 0.7f)), ggx_alpha(0.2f));
}

void ImportContext::import(const std::string& input, const std::string& place) {
  constexpr std::string_view builtin = "builtin:";
  if (input.starts_with(builtin) && options.add_builtin) {
    named_at(place, [&] { options.add_builtin(input.substr(builtin.size()), scene); });
    return;
  }
  if (is_volume_file(input)) {
    named_at(place, [&] { add_volume(input, {.gives_pose = true}); });
    return;
  }
  const Path path = named_at(place, [&] { return frame_path(input); });
  while_open(path, place, [&] {
    const auto importer = find_named(importers, file_extension(path));
    if (!importer)
      fail("{}: unknown file type; sundog reads {}, .vdb, .nvdb, .nrrd, .nhdr, .nii, .raw", input,
           list_names(importers));
    (*importer)(path, *this);
  });
}

Path ImportContext::frame_path(const Path& input) {
  const std::optional<FramePattern> pattern = Sequences::pattern_in(input);
  return pattern ? sequences_->frame_path(input, *pattern, options.frame, warnings) : input;
}

void ImportContext::while_open(const Path& path, const std::string& place, const std::function<void()>& read) {
  named_at(place, [&] {
    require_readable(path);
    Path identity = fs::canonical(path);
    if (std::ranges::count(open_files_, identity) > 0) fail("{} includes itself, in a cycle", path.string());
    if (open_files_.size() >= max_include_depth) fail("files are nested more than {} deep", max_include_depth);
    if (++opened_ > max_included_files) fail("more than {} files are included", max_included_files);
    scene.files.push_back(identity);
    open_files_.push_back(std::move(identity));
  });
  read();
  open_files_.pop_back();
}

std::shared_ptr<const TextureImage> ImportContext::decode(const Path& path, float encoding) {
  auto image = std::make_shared<TextureImage>(read_bitmap(path), encoding);
  if (image->repaired_pixels() > 0)
    warnings.add(path.string(), "{} NaN or infinite pixels were set to black", image->repaired_pixels());
  return image;
}

uint32_t ImportContext::image(const Path& path, float encoding) {
  const std::pair key{path.lexically_normal(), encoding};
  if (!images_.contains(key)) images_[key] = append(scene.images, decode(path, encoding));
  return images_[key];
}

uint32_t ImportContext::image_later(const Path& path, float encoding, const std::string& place) {
  const auto [found, is_new] = images_.try_emplace({path.lexically_normal(), encoding});
  if (is_new) {
    found->second = append(scene.images, nullptr);
    later(place, [this, path, encoding, index = found->second] { scene.images[index] = decode(path, encoding); });
  }
  return found->second;
}

std::optional<uint32_t> ImportContext::find_image(const Path& folder, std::string_view name, float encoding,
                                                  const std::string& place) {
  try {
    const std::optional<Path> path = find_companion(folder, name);
    if (!path) fail("{} was not found", quote(name));
    return image(*path, encoding);
  } catch (const Error& error) {
    warnings.add(place, "left out a texture: {}", error.what());
    return std::nullopt;
  }
}

std::shared_ptr<const SparseGrid> ImportContext::grid(const Path& path, const std::string& name) {
  const std::string& wanted = options.grid.empty() ? name : options.grid;
  std::shared_ptr<const SparseGrid>& grid = grids_[{path.lexically_normal(), wanted}];
  if (!grid) {
    const VolumeFile file = read_volume_file(path, wanted, warnings);
    std::ranges::copy(file.grids, std::back_inserter(scene.grids));
    grid = file.density;
  }
  return grid;
}

void ImportContext::later(std::string place, std::function<void()> work) {
  pending_.emplace_back(std::move(place), std::move(work));
}

void ImportContext::finish() {
  // Of several errors, the first in the file is reported, whichever thread meets it.
  std::vector<std::exception_ptr> errors(pending_.size());
  parallel_for(pending_.size(), [&](size_t i) {
    try {
      named_at(pending_[i].first, pending_[i].second);
    } catch (const Error&) {
      errors[i] = std::current_exception();
    }
  });
  pending_.clear();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

Scene load_scene(std::span<const std::string> inputs, const LoadOptions& options, Warnings& warnings) {
  Scene scene;
  ImportContext context(scene, options, warnings);
  if (!options.with.empty()) import_with(options.with, inputs, context);
  for (const std::string& input : options.with.empty() ? inputs : std::span<const std::string>()) {
    const std::optional<Camera> before = scene.camera;
    context.import(input, "");
    if (scene.camera && scene.camera->is_placed &&
        !(before && before->eye == scene.camera->eye && before->target == scene.camera->target))
      scene.cameras.emplace_back(Path(input).filename().string(), *scene.camera);
  }
  if (!inputs.empty()) apply_volume_options(options, inputs.front(), scene, warnings);
  return scene;
}

}  // namespace sundog
