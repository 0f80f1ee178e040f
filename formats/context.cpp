#include "formats/context.h"

#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/image/image_file.h"
#include "formats/limits.h"
#include "formats/pieces.h"
#include "formats/registry.h"
#include "formats/scans/signatures.h"
#include "formats/scene_file/scene_file_parts.h"
#include "formats/volume/volume_grids.h"
#include "scene/placement.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

std::optional<Transform> turn_upright(const Format& format, UpAxis up) {
  return up == UpAxis::Y || format.kind == FormatKind::Scene ? std::nullopt : std::optional(turn_to_y_up(up));
}

/// A .gz file gives none: its images would differ from those of earlier releases.
ImportHints hints_of(const Path& input) {
  const Format* const format = match_extension(input).format;
  return format != nullptr && !is_gzip_name(input) ? format->hints : ImportHints{};
}

/// Textures are often converted, for a download, without a change to the model that names them.
std::optional<Path> find_texture(const Path& folder, const WantedImage& wanted, Warnings& warnings) {
  if (auto found = find_companion(folder, wanted.name)) return found;
  for (const std::string_view extension : {".png", ".jpg", ".jpeg"}) {
    if (auto found = find_companion(folder, Path(wanted.name).replace_extension(extension).native())) {
      warnings.add(wanted.place, "{}; using {}", why_not_found(wanted.name), quote(found->filename().native()));
      return found;
    }
  }
  warnings.add(wanted.place, "left out a texture: {}", why_not_found(wanted.name));
  return std::nullopt;
}

}  // namespace

Material default_material(bool has_colors) {
  return coated_material(constant(gray(has_colors ? 1 : 0.7f)), ggx_alpha(0.2f));
}

void ImportContext::import_input(const std::string& input, UpAxis default_up) {
  volume_up = default_up;
  const ReadLog log(options.confine);
  std::optional<std::string> failure;
  try {
    const Mark mark(scene);
    as_object(options.object, input, [&] { import(input, ""); });
    add_drift(scene, mark, {}, options.object.drift);
  } catch (const Error& error) {
    failure = error.what();
  }
  const Path home = options.confine.empty() ? options.batch_folder : Path(options.confine);
  for (const std::string& name : outside_files.add(log, input, home)) {
    if (!options.batch_folder.empty()) warnings.add(input, "{} resolves outside the batch's folder", name);
  }
  if (const std::string refusal = log.refusal(); !refusal.empty() && !failure) failure = input + ": " + refusal;
  if (failure) throw Error(outside_files.censored(*failure));
}

void ImportContext::as_object(ObjectOptions own, const std::string& input, const std::function<void()>& add) {
  const Mark mark(scene);
  const std::optional<Camera> before = scene.camera;
  const ObjectOptions outer = std::exchange(options.object, {.ids = own.ids});
  if (own.normalizes) {
    Transform fit;
    with_moved_view(scene, fit, [&] {
      add();
      fit = unit_size_fit(scene, mark).value_or(fit);
    });
    move_content(scene, mark, fit);
  } else {
    add();
  }
  options.object = outer;
  if (const std::optional<Camera>& now = scene.camera; now && now->is_placed) {
    const auto is_same = [&](const Camera& other) { return other.eye == now->eye && other.target == now->target; };
    if (!(before && is_same(*before)) &&
        std::ranges::none_of(since(scene.cameras, mark.cameras), is_same, &std::pair<std::string, Camera>::second))
      scene.add_camera(Path(input).filename().string(), *now);
  }
  if (own.ids == IdLevel::File && is_scene_file(input) && own.name.empty())
    own.ids.reset();  // it went to the files within
  const std::string name = may_name_patient(input) ? "scan" : stem_of(input);
  describe_objects(scene, mark, own, name, warnings);
  scene.placed_files.push_back({own.name.empty() ? name : own.name, mark, Mark(scene)});
}

/// A file that is placed again gets materials of its own, since edits count them, but is not read again.
void ImportContext::import_mesh(const Format& format, const Path& path) {
  const Mark mark(scene);
  const auto [found, is_new] = mesh_files_.try_emplace({path.lexically_normal(), numbers_parts()});
  MeshFile& file = found->second;
  if (is_new) {
    format.import(path, *this);
    file = {{scene.materials.begin() + static_cast<ptrdiff_t>(mark.materials), scene.materials.end()},
            {scene.objects.begin() + static_cast<ptrdiff_t>(mark.objects), scene.objects.end()},
            {scene.instances.begin() + static_cast<ptrdiff_t>(mark.instances), scene.instances.end()},
            static_cast<uint32_t>(mark.materials)};
    return;
  }
  std::ranges::copy(file.materials, std::back_inserter(scene.materials));
  for (size_t i = 0; i < file.objects.size(); ++i) {
    Object object = file.objects[i];
    for (Shape& shape : object.shapes)
      shape.appearance.material += static_cast<uint32_t>(mark.materials) - file.first_material;
    scene.instances.push_back(
        {.object = append(scene.objects, std::move(object)), .is_dynamic = true, .tag = file.instances[i].tag});
  }
}

void ImportContext::import(const std::string& input, const std::string& place) {
  constexpr std::string_view builtin = "builtin:";
  if (input.starts_with(builtin) && options.add_builtin) {
    named_at(place, [&] { once(input, [&] { options.add_builtin(input.substr(builtin.size()), scene); }); });
    return;
  }
  if (is_of_kind(input, FormatKind::Volume)) {
    named_at(place, [&] { add_volume(input, {.gives_orientation = true}); });
    return;
  }
  const Path path = named_at(place, [&] { return frame_path(input); });
  while_open(path, place, [&] {
    const Format* const format = find_format(path);
    if (format == nullptr || format->import == nullptr) refuse_unknown_format(input);
    const Mark mark(scene);
    const auto read = [&] {
      if (format->follows_frame || path != input) {
        format->import(path, *this);
        return add_file_motion(*format, input, path, mark);
      }
      once(input, [&] { format->kind == FormatKind::Mesh ? import_mesh(*format, path) : format->import(path, *this); });
    };
    if (const std::optional<Transform> turn = turn_upright(*format, options.model.up_axis.value_or(UpAxis::Y))) {
      with_moved_view(scene, *turn, read);
      move_content(scene, mark, *turn);
    } else {
      read();
    }
  });
}

void ImportContext::once(const std::string& name, const std::function<void()>& step) {
  if (!sequences_->still_inputs || is_moment_) return step();
  sequences_->still_inputs->run({name + (options.motion_frames.size() > 1 ? " in motion" : ""), steps_[name]++}, scene,
                                step);
}

Path ImportContext::frame_path(const Path& input) {
  const std::optional<FramePattern> pattern = Sequences::pattern_in(input);
  return pattern ? sequences_->frame_path(input, *pattern, options.frame, warnings) : input;
}

void ImportContext::while_open(const Path& path, const std::string& place, const std::function<void()>& read) {
  const size_t repeat = identities_.count(path.native());
  named_at(place, [&] {
    if (repeat == 0) {
      require_readable(path);
      identities_[path.native()] = fs::canonical(path).native();
    }
    const std::string_view identity = identities_[path.native()];
    if (std::ranges::count(open_files_, identity) > 0) fail("{} includes itself, in a cycle", path.string());
    if (open_files_.size() >= max_include_depth) fail("files are nested more than {} deep", max_include_depth);
    if (++opened_ > max_included_files) fail("more than {} files are included", max_included_files);
    open_repeats_ += repeat;
    if (open_repeats_ >= deep_repetition && ++deep_repeats_ > max_deeply_repeated_files)
      fail("more than {} files are included by repetition within repetition", max_deeply_repeated_files);
    open_files_.push_back(identity);
  });
  read();
  open_files_.pop_back();
  open_repeats_ -= repeat;
}

std::shared_ptr<const TextureImage> ImportContext::decode(const Path& path, float encoding) {
  return sequences_->images.find_or_decode(path, encoding, [&] {
    Bitmap bitmap = options.read_bitmap ? options.read_bitmap(path) : read_bitmap(path);
    if (!bitmap.substitution.empty()) warnings.add(path.string(), "{}", bitmap.substitution);
    auto image = std::make_shared<TextureImage>(std::move(bitmap), encoding);
    if (image->repaired_pixels() > 0)
      warnings.add(path.string(), "{} NaN or infinite pixels were set to black", image->repaired_pixels());
    return image;
  });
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
  const WantedImage wanted{std::string(name), encoding, place};
  return find_images(folder, {&wanted, 1}).front();
}

std::vector<std::optional<uint32_t>> ImportContext::find_images(const Path& folder,
                                                                std::span<const WantedImage> wanted) {
  struct Decoding {
    std::pair<Path, float> key;
    std::string place, problem;
    std::shared_ptr<const TextureImage> image;
  };
  std::vector<std::pair<Path, float>> keys;
  std::vector<Decoding> decodings;
  std::set<std::pair<Path, float>> planned;
  keys.reserve(wanted.size());
  for (const WantedImage& one : wanted) {
    const auto& key = keys.emplace_back(find_texture(folder, one, warnings).value_or(Path()), one.encoding);
    if (!key.first.empty() && !images_.contains(key) && planned.insert(key).second)
      decodings.push_back({key, one.place});
  }
  parallel_for(decodings.size(), [&](size_t i) {
    try {
      decodings[i].image = decode(decodings[i].key.first, decodings[i].key.second);
    } catch (const Error& error) {
      decodings[i].problem = error.what();
    }
  });
  for (const auto& [key, place, problem, image] : decodings) {
    if (image) images_[key] = append(scene.images, image);
    if (!image) warnings.add(place, "left out a texture: {}", problem);
  }
  std::vector<std::optional<uint32_t>> indices(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (const auto found = images_.find(keys[i]); found != images_.end()) indices[i] = found->second;
  }
  return indices;
}

uint32_t ImportContext::shared_image(const std::shared_ptr<const TextureImage>& image) {
  const auto [found, is_new] = shared_images_.try_emplace(image.get());
  if (is_new) found->second = append(scene.images, image);
  return found->second;
}

std::shared_ptr<const SparseGrid> ImportContext::grid(const Path& path, const std::string& name) {
  const std::string& wanted = options.grid.empty() ? name : options.grid;
  std::shared_ptr<const SparseGrid>& grid = grids_[{path.lexically_normal(), wanted}];
  if (!grid) {
    const PlainDensity file = load_plain_density(path, wanted, warnings);
    std::ranges::copy(file.infos, std::back_inserter(scene.grids));
    grid = file.grid;
  }
  return grid;
}

void ImportContext::later(std::string place, std::function<void()> work) {
  pending_.emplace_back(std::move(place), std::move(work));
}

void ImportContext::finish() {
  const auto work = std::exchange(pending_, {});
  parallel_with_first_error(work.size(), [&](size_t i) { named_at(work[i].first, work[i].second); });
}

void apply_visibility_options(const LoadOptions& options, const std::string& place, Scene& scene, const Mark& mark,
                              Warnings& warnings) {
  change_named(scene, mark, options.unseen, {.is_seen = false}, place, warnings);
  change_named(scene, mark, options.shadowless, {.casts_shadow = false}, place, warnings);
  change_named(scene, mark, options.holdouts, {.is_holdout = true}, place, warnings);
}

UpAxis default_volume_up(std::span<const std::string> inputs, const LoadOptions& options, Vec3d up) {
  const auto has_axes = [&](const std::string& input) {
    const bool is_bare = file_extension(input) == ".stl" || file_extension(input) == ".ply";
    return is_bare ? options.model.up_axis.has_value() : !is_of_kind(input, FormatKind::Volume);
  };
  return std::ranges::any_of(inputs, has_axes) ? up_axis_along(up) : UpAxis::Own;
}

Scene load_scene(std::span<const std::string> inputs, const LoadOptions& options, Warnings& warnings) {
  Scene scene;
  const ReadLog log;
  ImportContext context(scene, options, warnings);
  context.options.prepare_for({});
  context.listed_volumes =
      std::ranges::count_if(inputs, [](const std::string& input) { return is_of_kind(input, FormatKind::Volume); });
  const UpAxis volume_up = default_volume_up(inputs, options, options.up);
  if (!options.with.empty()) import_with(options.with, inputs, context);
  for (const std::string& input : options.with.empty() ? inputs : std::span<const std::string>()) {
    context.import_input(input, volume_up);
    scene.hints = &input == &inputs.front() ? hints_of(input) : scene.hints & hints_of(input);
  }
  if (const auto& wanted = context.common_animation; !wanted.is_found && !wanted.first_error.empty())
    fail("{}", wanted.first_error);
  if (!options.series.empty() && !inputs.empty() && std::ranges::none_of(inputs, [](const std::string& input) {
        return may_hold_series(input) || is_of_kind(input, FormatKind::Scene);
      }))
    warnings.add(inputs.front(), "{}", idle_series_warning);
  if (!inputs.empty()) apply_volume_options(options, inputs.front(), scene, warnings);
  if (!inputs.empty()) apply_visibility_options(options, inputs.front(), scene, Mark(), warnings);
  if (options.scene_version == 1 && !scene.instances.empty()) scene.orientation.reset();
  if (std::ranges::any_of(scene.instances, &Instance::joins_previous)) number_instances(scene.instances, 0);
  if (!context.outside_files.empty())
    warnings.rewrite([&](const std::string& message) { return context.outside_files.censored(message); });
  scene.files = log.files();
  return scene;
}

}  // namespace sundog
