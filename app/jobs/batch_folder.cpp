#include "app/jobs/batch_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "app/dataset/coco.h"
#include "app/jobs/dataset.h"
#include "app/messages.h"
#include "core/read_log.h"
#include "formats/cameras/transforms_json.h"

namespace sundog {
namespace {

constexpr int batch_version = 1;
constexpr std::string_view partial_suffix = ".partial";

/// Not an object if the file is missing or damaged.
JsonOutput read_json(const Path& path) {
  try {
    return parse_stored_json(read_text_file(path));
  } catch (const Error&) {
    return {};
  }
}

/// Empty if there is no such text.
std::string text_at(const JsonOutput& json, const char* key) {
  const auto found = json.find(key);
  return found != json.end() && found->is_string() ? found->get<std::string>() : "";
}

std::vector<std::string> companions_in(const JsonOutput& transforms) {
  std::vector<std::string> names;
  for (const JsonOutput& name : transforms.value("companions", JsonOutput::array())) {
    if (name.is_string()) names.push_back(name);
  }
  return names;
}

/// By names and sizes, since a folder of environments may hold gigabytes.
std::string folder_digest(std::span<const std::string> files) {
  std::string facts;
  std::error_code ignored;
  for (const Path file : files) facts += fmt::format("{} {}\n", file.filename().string(), file_size(file, ignored));
  return marked_digest(digest(facts));
}

std::string cameras_digest(std::span<const Camera> cameras) {
  std::string facts;
  for (const Camera& camera : cameras)
    facts += pose_json(camera).dump() +
             intrinsics_json(camera, max(camera.calibrated_width, 1), max(camera.calibrated_height, 1)).dump();
  return marked_digest(digest(facts));
}

Identity batch_identity(const BatchOptions& options) {
  Identity identity =
      with_environment_digest(typed_flags(options, {"--transparent", "--opaque", "--aov", "--look"}), options);
  RenderSettings settings = options.request.render.values();
  const SettingTable table = settings_of(settings);
  for (const char* name : {"size", "spp", "seed", "transparent", "aov"}) {
    if (const std::string text = find_setting(table, name).value.text(); !text.empty())
      identity[fmt::format("--{}", name)] = text;
  }
  identity["--fov"] = fmt::format("{}", options.fov_degrees);
  identity["--views"] = std::to_string(options.views);
  identity["--layout"] = name_of(view_layouts, options.layout.value_or(ViewLayout::Sphere));
  identity["--format"] = options.extension.substr(1);
  if (settings.look != Look::Auto) identity["--look"] = name_of(looks, settings.look);
  if (options.listed_cameras) identity["--cameras"] = cameras_digest(*options.listed_cameras);
  if (!options.environment_files.empty()) identity["--env"] = folder_digest(options.environment_files);
  if (!options.background_files.empty()) identity["--background"] = folder_digest(options.background_files);
  if (const std::string& file = settings.background.file; !file.empty()) {
    require_readable(file);
    identity["--background"] = marked_digest(file_digest(file));
  }
  return identity;
}

std::vector<Path> entries_of(const Path& folder) {
  std::error_code ignored;
  return {std::filesystem::directory_iterator(folder, ignored), std::filesystem::directory_iterator()};
}

bool is_model_folder(const Path& entry) {
  return !entry.filename().native().starts_with('.') && read_json(entry / transforms_name).contains("source_mark");
}

/// Into a folder that has lost some of its images, and may have gained files of the user's. The file that vouches goes
/// last.
void move_entries(const Path& from, const Path& to) {
  std::vector<Path> files = entries_of(from);
  std::ranges::partition(files, [](const Path& file) { return file.filename() != transforms_name; });
  for (const Path& file : files) {
    if (std::rename(file.c_str(), (to / file.filename()).c_str()) == 0) continue;
    if (errno != ENOTEMPTY && errno != EEXIST) throw WriteError(to, errno);
    move_entries(file, to / file.filename());
  }
}

void remove_folder(const Path& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

/// A batch writes its settings before its errors, so they are looked at in the other order.
void refuse_foreign_files(const Path& folder) {
  const auto holds_anything = [](const Path& path) {
    std::error_code error;
    return exists(path, error) && !std::filesystem::is_empty(path, error);
  };
  const bool has_errors = holds_anything(folder / errors_name), has_settings = holds_anything(folder / settings_name);
  const JsonOutput stored = read_json(folder / settings_name);
  if (stored.contains("version") && stored.contains("settings") && stored["settings"].contains("--views")) {
    if (stored["version"] == batch_version) return;
    fail("{}: it has version {}, and this sundog reads version {}", (folder / settings_name).string(),
         stored["version"].dump(), batch_version);
  }
  if (has_settings || has_errors)
    fail("{}: this file is not a batch's own, or is damaged, and would be replaced. Move it, or give another folder",
         (folder / (has_settings ? settings_name : errors_name)).string());
}

void require_own_coco(const Path& path) {
  if (std::error_code ignored; exists(path, ignored) && !CocoFile::is_one_of_these(read_json(path)))
    fail("{}: this file is not a batch's own, and would be replaced. Move it, or give another folder", path.string());
}

/// The model whose partial folder has this name, or empty.
std::string partial_owner(std::string_view file) {
  constexpr size_t digits = 16;
  if (!file.starts_with('.') || !file.ends_with(partial_suffix)) return {};
  const std::string_view name = file.substr(1, file.size() - 1 - partial_suffix.size());
  const size_t dash = name.find_last_not_of("0123456789abcdef");
  return dash != std::string::npos && name[dash] == '-' && name.size() - dash == digits + 1 ? std::string(name) : "";
}

struct flock byte_of(const std::string& name, short type) {
  const auto byte = name.empty() ? 0 : static_cast<off_t>(1 + (std::stoull(digest(name), nullptr, 16) >> 2));
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

}  // namespace

Path partial_folder(const Path& output, const BatchModel& model) {
  return output / fmt::format(".{}{}", model.name, partial_suffix);
}

std::string default_look(const Path& output) {
  const JsonOutput stored = read_json(output / settings_name);
  const bool is_begun = stored.contains("settings") && std::ranges::any_of(entries_of(output), is_model_folder);
  return is_begun && !stored["settings"].contains("--look") ? "auto" : "neutral";
}

BatchFolder::BatchFolder(const BatchOptions& options)
    : folder_(options.output),
      confinement_(options.request.load.confine),
      is_strict_(options.is_strict),
      has_coco_(options.exports_to(Export::Coco)) {
  const Identity settings = batch_identity(options);
  refuse_foreign_files(folder_);
  if (has_coco_) require_own_coco(folder_ / coco_name);
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) throw WriteError(folder_, error.value());
  lock_file_ = open((folder_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_file_ < 0) throw WriteError(folder_, errno);
  try {
    const std::shared_ptr<void> locked = lock_shared_files();
    check_settings(settings);
    compact_errors();
  } catch (...) {
    close(lock_file_);
    throw;
  }
}

BatchFolder::~BatchFolder() { close(lock_file_); }

bool BatchFolder::lock(const std::string& name, bool waits) {
  const struct flock byte = byte_of(name, F_WRLCK);
  while (has_locks_ && fcntl(lock_file_, waits ? F_SETLKW : F_SETLK, &byte) != 0) {
    if (errno == EACCES || errno == EAGAIN) return false;
    if (errno == EINTR) continue;
    has_locks_ = false;
    say("sundog: warning: {}: this file system has no locks, so ranks that share the folder may lose lines of "
        "errors.jsonl",
        folder_.string());
  }
  return true;
}

void BatchFolder::unlock(const std::string& name) const {
  const struct flock byte = byte_of(name, F_UNLCK);
  fcntl(lock_file_, F_SETLK, &byte);
}

void BatchFolder::check_settings(const Identity& settings) {
  const Path path = folder_ / settings_name;
  const JsonOutput stored = read_json(path);
  std::string problem;
  if (!stored.contains("version") || !stored.contains("settings")) {
    problem = "batch.json is missing or damaged, so their settings are unknown";
  } else {
    Identity there;
    for (const auto& entry : stored["settings"].items())
      there[entry.key()] = text_at(stored["settings"], entry.key().c_str());
    problem = list_differences(there, settings);
  }
  if (problem.empty()) return;
  // A first try that rendered nothing may be corrected. Another process's claims show that it is still trying.
  struct flock claims{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 1};
  const bool is_busy = fcntl(lock_file_, F_GETLK, &claims) == 0 && claims.l_type != F_UNLCK;
  if (is_busy || std::ranges::any_of(entries_of(folder_), is_model_folder))
    fail("{}: it holds the models of a batch with other settings: {}. Give the same ones, or another folder",
         folder_.string(), problem);
  write_file(path, json_text({{"version", batch_version}, {"settings", settings}}));
}

Path BatchFolder::final_folder(const BatchModel& model) const {
  Path folder = folder_ / model.name;
  for (std::set<Path> tried; tried.insert(folder).second;) {
    const JsonOutput transforms = read_json(folder / transforms_name);
    const std::string there = text_at(transforms, "source_mark");
    const std::string here = there.empty() ? "" : source_mark(model.input, companions_in(transforms));
    if (!here.empty() && here != there) folder = folder_ / fmt::format("{}-{}", model.name, here);
  }
  return folder;
}

bool BatchFolder::is_finished(const BatchModel& model) const {
  const Path folder = final_folder(model);
  const JsonOutput transforms = read_json(folder / transforms_name);
  const auto is_outside = [&](const Path& name) {
    return !resolves_within(Path(model.input).parent_path() / name, confinement_);
  };
  if (!confinement_.empty() && !text_at(transforms, "source_mark").empty() &&
      (is_outside(Path(model.input).filename()) || std::ranges::any_of(companions_in(transforms), is_outside)))
    return false;
  const auto is_there = [&](const JsonOutput& name) {
    std::error_code ignored;
    return name.is_string() && std::filesystem::is_regular_file(folder / name.get<std::string>(), ignored);
  };
  if (transforms.contains("denoiser_failed") || (has_coco_ && !is_there(coco_name))) return false;
  if (is_strict_ && transforms.contains("warnings") && !transforms["warnings"].empty()) return false;
  return transforms.contains("frames") && std::ranges::all_of(transforms["frames"], [&](const JsonOutput& frame) {
           return is_there(text_at(frame, "file_path")) &&
                  is_there(frame.value("mask_path", text_at(frame, "file_path"))) &&
                  is_there(frame.value("objects", text_at(frame, "file_path"))) &&
                  (!frame.contains("passes") || std::ranges::all_of(frame["passes"], is_there));
         });
}

void BatchFolder::record_success(const BatchModel& model) {
  succeeded_.insert(model.name);
  // Rewriting the file for every line would take quadratic time.
  outdated_errors_ += listed_errors_.count(model.name);
  if (outdated_errors_ * 8 > listed_errors_.size()) compact_errors();
  unlock(model.name);
}

Path BatchFolder::commit(const BatchModel& model) {
  Path target = final_folder(model);
  if (target.filename() != model.name) {
    say("sundog: warning: {}: {} holds an earlier version, or another file of that path; this one goes to {}",
        model.input, model.name, target.string());
  }
  const Path partial = partial_folder(folder_, model);
  if (std::rename(partial.c_str(), target.c_str()) == 0) return target;
  if (errno != ENOTEMPTY && errno != EEXIST) throw WriteError(target, errno);
  move_entries(partial, target);
  remove_folder(partial);
  return target;
}

void BatchFolder::record_failure(const BatchModel& model, const std::string& stage, const std::string& message) {
  remove_folder(partial_folder(folder_, model));
  const JsonOutput line{{"model", source_text(model.source)},
                        {"error", message},
                        {"stage", stage},
                        {"folder", model.name},
                        {"version", batch_version}};
  const std::shared_ptr<void> locked = lock_shared_files();
  std::ofstream errors(errors_file(), std::ios::app);
  if (!(errors << line.dump(-1, ' ', false, JsonOutput::error_handler_t::replace) + '\n' << std::flush))
    throw WriteError(errors_file(), errno);
  unlock(model.name);
}

std::shared_ptr<void> BatchFolder::lock_shared_files() {
  lock("", true);
  return {nullptr, [this](void* /*none*/) { unlock(""); }};
}

void BatchFolder::compact_errors() {
  const std::shared_ptr<void> locked = lock_shared_files();
  std::map<std::string, std::string_view> lines;
  std::error_code ignored;
  const std::string before = std::filesystem::exists(errors_file(), ignored) ? read_text_file(errors_file()) : "";
  for (std::string_view rest = before; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (const std::string name = text_at(parse_stored_json(line), "folder");
        !name.empty() && !succeeded_.contains(name))
      lines[name] = line;
  }
  listed_errors_.clear();
  outdated_errors_ = 0;
  std::string after;
  for (const auto& [name, line] : lines) {
    after.append(line).push_back('\n');
    listed_errors_.insert(name);
  }
  write_file(errors_file(), after);
}

std::vector<Path> BatchFolder::current_folders(std::span<const BatchModel> listed) const {
  std::multimap<std::string, const BatchModel*> models;
  for (const BatchModel& model : listed) models.emplace(source_text(model.source), &model);
  std::map<std::string, std::set<Path>> by_source;
  for (const Path& entry : entries_of(folder_)) {
    if (!entry.filename().native().starts_with('.'))
      by_source[text_at(read_json(entry / transforms_name), "source")].insert(entry);
  }
  std::vector<Path> current;
  for (const auto& [source, folders] : by_source) {
    std::set<Path> wanted;
    for (auto [model, end] = models.equal_range(source); folders.size() > 1 && model != end; ++model)
      wanted.insert(final_folder(*model->second));
    for (const Path& folder : folders) {
      if (wanted.empty() || wanted.contains(folder)) {
        current.push_back(folder);
      } else {
        say("sundog: warning: {}: left out of {}, since {} or its options have changed", folder.string(), coco_name,
            source);
      }
    }
  }
  std::ranges::sort(current);
  return current;
}

void BatchFolder::gather_coco(std::span<const BatchModel> listed) {
  if (!has_coco_) return;
  const std::shared_ptr<void> locked = lock_shared_files();
  CocoFile whole;
  for (const Path& entry : current_folders(listed)) {
    const JsonOutput own = read_json(entry / coco_name);
    try {
      if (CocoFile::is_one_of_these(own)) whole.add_file(own, entry.filename());
    } catch (const JsonOutput::exception& error) {
      fail("{}: the file is damaged: {}", (entry / coco_name).string(), error.what());
    }
  }
  write_file(folder_ / coco_name, whole.text());
}

void BatchFolder::tidy() {
  for (const Path& entry : entries_of(folder_)) {
    const std::string name = partial_owner(entry.filename().native());
    if (name.empty() || !has_locks_ || !lock(name, false)) continue;
    remove_folder(entry);
    unlock(name);
  }
  compact_errors();
}

}  // namespace sundog
