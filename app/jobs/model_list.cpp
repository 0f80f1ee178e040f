#include "app/jobs/model_list.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "app/dataset/model_options.h"
#include "app/jobs/identity.h"
#include "core/text.h"
#include "formats/json_node.h"
#include "formats/json_output.h"
#include "formats/registry.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

/// Whether only models end like this.
bool has_model_extension(const Path& path) {
  const Extension* const extension = match_extension(path).extension;
  return extension != nullptr && extension->is_model == nullptr;
}

bool is_stream(const std::string& list) {
  std::error_code ignored;
  return list == "-" || list == "/dev/stdin" || (fs::is_fifo(list, ignored) && !has_model_extension(list));
}

/// Null unless the name alone tells the format that it would be read as.
const Format* named_format(const Path& path) {
  const auto [format, extension] = match_extension(path);
  return extension != nullptr && extension->probe == nullptr ? format : nullptr;
}

bool is_present(const Path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Path plain_path(const Path& path) { return fs::absolute(path).lexically_normal(); }

/// Of a model that has only its input and settings so far.
BatchModel located(BatchModel model, const Path& root) {
  const std::string& input = model.input;
  model.source = input;
  if (!input.starts_with("builtin:")) {
    const Path full = plain_path(input), relative = full.lexically_relative(plain_path(root / "."));
    model.source = Path(input).is_absolute() && (relative.empty() || *relative.begin() == "..") ? full : relative;
  }
  constexpr size_t max_stem = 64;
  std::string stem = stem_of(model.source).substr(0, max_stem);
  const auto is_plain = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-';
  };
  std::ranges::replace_if(stem, std::not_fn(is_plain), '_');
  if (stem.starts_with('-')) stem.front() = '_';
  std::string facts = model.source;
  for (const auto& [name, text] : model.settings) facts += fmt::format("\n{}={}", name, text);
  model.name = fmt::format("{}-{}", stem, digest(facts));
  return model;
}

class FolderSearch {
 public:
  FolderSearch(Path root, Path output, Warnings& warnings)
      : root_(std::move(root)), output_(std::move(output)), warnings_(warnings) {}

  std::vector<std::string> run() {
    visit(root_);
    std::erase_if(models_, [&](const std::string& model) { return included_.contains(plain_path(model)); });
    std::ranges::sort(models_);
    std::vector<std::string> foreign;
    std::ranges::copy_if(models_, std::back_inserter(foreign), has_foreign_extension);
    std::erase_if(models_, has_foreign_extension);
    models_.insert(models_.end(), foreign.begin(), foreign.end());
    return std::move(models_);
  }

 private:
  void visit(const Path& folder) {
    std::error_code error;
    const Path real = fs::canonical(folder, error);
    if (std::ranges::count(ancestors_, real) > 0) return;  // a link that leads back up
    ancestors_.push_back(real);
    for (const Format& format : all_formats()) {
      if (format.models_in != nullptr)
        std::ranges::copy(format.models_in(folder, warnings_), std::back_inserter(models_));
    }
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      const Path& path = entry->path();
      std::error_code ignored;
      if (path.filename().native().starts_with('.')) continue;
      if (!entry->is_directory(ignored)) {
        if (is_model(path)) models_.push_back(path);
      } else if (!fs::equivalent(path, output_, ignored)) {
        visit(path);
      }
    }
    if (error) warnings_.add(folder.string(), "left out a folder that cannot be read: {}", error.message());
    ancestors_.pop_back();
  }

  bool is_model(const Path& path) {
    const auto [format, extension] = match_extension(path);
    std::error_code ignored;
    if (format == nullptr) return has_foreign_extension(path);
    if (!fs::is_regular_file(path, ignored)) return has_model_extension(path);  // loading says what is wrong
    try {
      if (extension->is_model != nullptr && !extension->is_model(path)) return false;
      return format->marks.empty() || is_scene(path, format->marks);
    } catch (const Error&) {
      return has_model_extension(path);
    }
  }

  /// Also notes the files that it names. A piece of a pbrt scene names them from the scene's folder, further up.
  bool is_scene(const Path& path, std::span<const std::string_view> marks) {
    const std::string text = read_text_file(path);
    const bool is_whole =
        std::ranges::all_of(marks, [&](std::string_view mark) { return text.find(mark) != std::string::npos; });
    if (!is_whole && !has_model_extension(path)) return false;
    for (std::string_view rest = text; !rest.empty();) {
      std::string_view line = take_line(rest);
      for (size_t open = 0, close = 0; (open = line.find_first_of("\"#")) != std::string::npos && line[open] == '"' &&
                                       (close = line.find('"', open + 1)) != std::string::npos;
           line.remove_prefix(close + 1)) {
        const Path name = line.substr(open + 1, close - open - 1);
        if (named_format(name) == nullptr) continue;
        Path folder = plain_path(path).parent_path();
        for (size_t up = 1; up < ancestors_.size() && !is_whole && !is_present(folder / name); ++up)
          folder = folder.parent_path();
        if (plain_path(folder / name) != plain_path(path)) included_.insert(plain_path(folder / name));
      }
    }
    return is_whole;
  }

  Path root_, output_;
  Warnings& warnings_;
  std::vector<Path> ancestors_;
  std::vector<std::string> models_;
  std::set<Path> included_;
};

/// As it is written, or else as Windows and spreadsheets write a path. Empty for a comment.
std::string input_of_line(std::string_view line, const Path& folder) {
  if (line.empty() || is_present(folder / line)) return line.empty() ? "" : (folder / line).string();
  line = trimmed(line);
  while (line.ends_with(',') || line.ends_with(';')) line = trimmed(line.substr(0, line.size() - 1));
  if (line.size() > 1 && (line.front() == '"' || line.front() == '\'') && line.back() == line.front())
    line = line.substr(1, line.size() - 2);
  if (line.empty() || (line.starts_with('#') && !is_present(folder / line))) return {};
  std::string text(line);
  if (text.starts_with("builtin:") || is_network_address(text)) return text;
  if (!is_present(folder / text)) std::ranges::replace(text, '\\', '/');
  return folder / text;
}

/// A plain list may begin with a bracket too, as in "[old] chair.obj".
bool is_json_list(std::string_view text) {
  text = trimmed(text);
  return text.starts_with('[') && trimmed(text.substr(1)).find_first_of("\"'[]{") == 0;
}

/// A path, or an object with the path and with options.
BatchModel model_of_entry(const JsonNode& entry, const Path& folder) {
  if (!entry.is_object()) return {input_of_line(entry.string(), folder)};
  const std::string_view key = entry.find("file")    ? "file"
                               : entry.find("model") ? "model"
                               : entry.find("path")  ? "path"
                                                     : "file";
  const std::string input = input_of_line(entry.get(key).string(), folder);
  if (input.empty()) entry.get(key).reject("must name a model");
  return {.input = input, .settings = read_model_settings(entry, key)};
}

/// A plain list's names may begin with a brace too.
bool is_json_line(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('{') && trimmed(line.substr(1)).find_first_of("\"'}") == 0;
}

/// As against a scene file, which has no such key at its top.
bool is_json_lines(std::string_view text) {
  text = trimmed(text);
  return parse_stored_json(take_line(text)).contains("file");
}

std::vector<BatchModel> models_of_list(const std::string& text, const Path& list, const Path& folder) {
  if (text.find('\0') != std::string::npos) fail("{}: not a list of models: it is not text", list.string());
  std::vector<BatchModel> models;
  if (is_json_list(text)) {
    for (const JsonNode& entry : JsonNode::parse_text(text, list.string()).items())
      models.push_back(model_of_entry(entry, folder));
  }
  size_t number = 1;
  for (std::string_view rest = is_json_list(text) ? std::string_view() : text; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    models.push_back(
        is_json_line(line)
            ? model_of_entry(JsonNode::parse_text(std::string(trimmed(line)), list.string(), number), folder)
            : BatchModel{input_of_line(line, folder)});
  }
  std::erase_if(models, [](const BatchModel& model) { return model.input.empty(); });
  return models;
}

}  // namespace

Path list_root(const std::string& list) {
  std::error_code ignored;
  return fs::is_directory(list, ignored) ? Path(list) : is_stream(list) ? Path() : Path(list).parent_path();
}

std::vector<BatchModel> list_models(const std::string& list, const Path& output, Warnings& warnings) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(list, ignored);
  const Path root = list_root(list);
  const Format* const format = named_format(list);
  std::vector<BatchModel> listed;
  if (is_folder) {
    for (std::string& input : FolderSearch(root, output, warnings).run()) listed.push_back({std::move(input)});
  } else if (is_stream(list)) {
    std::ifstream pipe(list == "-" ? "/dev/stdin" : list);
    listed = models_of_list({std::istreambuf_iterator<char>(pipe), {}}, list, root);
  } else if (list.starts_with("builtin:") || has_model_extension(list) || has_foreign_extension(list) ||
             (format != nullptr && format->kind != FormatKind::Scene) || is_of_kind(list, FormatKind::Volume)) {
    listed = {{list}};
  } else {
    const std::string text = read_text_file(list);
    const bool is_scene_file = format != nullptr && trimmed(text).starts_with('{') && !is_json_lines(text);
    listed = is_scene_file ? std::vector<BatchModel>{{list}} : models_of_list(text, list, root);
  }
  std::vector<BatchModel> models;
  std::set<std::pair<std::string, NamedSettings>> seen;
  for (const BatchModel& entry : listed) {
    const std::string& input = entry.input;
    BatchModel model = located(entry, root);
    model.is_foreign = is_folder && has_foreign_extension(input);
    if (seen.emplace(model.source, model.settings).second) {
      models.push_back(std::move(model));
    } else {
      warnings.add(input, "a model that is listed again is rendered once");
    }
  }
  if (models.empty()) fail("{}: there are no models in it", list);
  if (models.front().is_foreign)
    fail("{}: there are no models in it that sundog can read, but {} of other formats, such as {}", list, models.size(),
         models.front().source);
  return models;
}

}  // namespace sundog
