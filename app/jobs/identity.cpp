#include "app/jobs/identity.h"

#include <zlib.h>

#include <algorithm>
#include <fstream>

#include "core/parallel.h"
#include "formats/json_output.h"

namespace sundog {
namespace {

/// The commands' own flags that say how the work is done, and where it goes.
constexpr std::string_view idle_flags[] = {"--output",  "--stats",  "--quiet",      "--shard",
                                           "--timeout", "--resume", "--checkpoint", "--checkpoint-every",
                                           "--strict",  "--poses"};
constexpr const char *volume_fact = "the volume", *flat_volume_fact = "the flat volume",
                     *rules_fact = "the version of the rules for volumes";
/// Marks a value that is a digest, and no use to a reader.
constexpr std::string_view digest_mark = "content ";

class Digest {
 public:
  void add(std::string_view bytes) {
    if (bytes.empty()) return;  // a null pointer would start zlib's sums again
    const auto* const data = reinterpret_cast<const Bytef*>(bytes.data());
    crc_ = crc32_z(crc_, data, bytes.size());
    adler_ = adler32_z(adler_, data, bytes.size());
  }
  std::string text() const { return fmt::format("{:08x}{:08x}", crc_, adler_); }

 private:
  uLong crc_ = 0, adler_ = 1;
};

std::string flag_named(std::string_view name) { return fmt::format("--{}", name); }

/// Takes the flags of the settings that invalidate just `level` out of `flags`, and returns them.
Identity take_flags(Identity& flags, Invalidates level) {
  SceneRequest request;
  Identity taken;
  for (const Setting& row : settings_of(request)) {
    if (row.invalidates == level) taken.insert(flags.extract(flag_named(row.name)));
  }
  return taken;
}

/// A detached header's samples may be read by a library, and so not be among the files.
std::string voxel_digest(std::span<const Medium> media) {
  Digest sum;
  std::vector<const SparseGrid*> seen;
  for (const Medium& medium : media) {
    std::vector grids{medium.grid, medium.fire.flame.grid, medium.fire.temperature.grid};
    grids.insert(grids.end(), medium.tint.channels.begin(), medium.tint.channels.end());
    for (const auto& grid : grids) {
      if (!grid || std::ranges::count(seen, grid.get()) > 0) continue;
      seen.push_back(grid.get());
      const GridView view = grid->host_view();
      for (const GridCell& cell : std::span(view.cells.data, view.cells.size)) {
        // Field by field: the padding between them is not set.
        const uint32_t fields[] = {float_bits(cell.low), float_bits(cell.high), cell.link,
                                   static_cast<uint32_t>(cell.kind) << 16 | cell.shift};
        sum.add(bytes_of(std::span<const uint32_t>(fields)));
      }
      sum.add(bytes_of(std::span(view.values.data, view.values.size)));
    }
  }
  return sum.text();
}

Path full_path(const Path& path) { return std::filesystem::absolute(path).lexically_normal(); }

/// A name that stays the same when the scene's folder moves.
std::string role_of_file(const Path& file, const JobOptions& options) {
  for (size_t i = 0; i < options.request.inputs.size(); ++i) {
    if (file == full_path(options.request.inputs[i]))
      return options.request.inputs.size() == 1 ? "the scene" : fmt::format("input {}", i + 1);
  }
  const Path* const map = options.request.environment_file();
  if (map != nullptr && file == full_path(*map)) return "--env";
  const Path relative = file.lexically_relative(full_path(options.request.inputs.front()).parent_path());
  return as_utf8(fmt::format("the file {}", (*relative.begin() == ".." ? file.filename() : relative).string()));
}

std::string describe_difference(const std::string& name, const std::string* there, const std::string* here) {
  const auto is_digest = [](const std::string* value) { return value != nullptr && value->starts_with(digest_mark); };
  if (is_digest(there) || is_digest(here))
    return fmt::format("{} {}", name,
                       there == nullptr  ? "is read only here"
                       : here == nullptr ? "is read only there"
                                         : "has other contents");
  const std::string absent = name == "--guiding" ? "off" : "not given";
  return fmt::format("{} is {} there and {} here", name, there != nullptr ? *there : absent,
                     here != nullptr ? *here : absent);
}

}  // namespace

std::string digest(std::string_view bytes) {
  Digest sum;
  sum.add(bytes);
  return sum.text();
}

std::string marked_digest(const std::string& digest) { return std::string(digest_mark) + digest; }

std::string file_digest(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 20, '\0');
  Digest sum;
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0)
    sum.add(std::string_view(block).substr(0, static_cast<size_t>(file.gcount())));
  if (!file.eof()) fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
  return sum.text();
}

Identity typed_flags(const JobOptions& options, std::initializer_list<std::string_view> left_out) {
  Identity flags;
  for (const auto& [name, value] : options.flags) {
    if (std::ranges::count(idle_flags, name) + std::ranges::count(left_out, name) == 0) flags[name] = as_utf8(value);
  }
  take_flags(flags, Invalidates::Nothing);
  return flags;
}

Identity display_flags(const JobOptions& options) {
  Identity flags = typed_flags(options, {}), display = take_flags(flags, Invalidates::Display);
  display.insert(flags.extract("--aov-files"));
  return display;
}

Identity scene_flags(const JobOptions& options) {
  Identity flags = typed_flags(options, {"--frames", "--aov-files"});
  take_flags(flags, Invalidates::Display);
  RenderSettings settings;
  Camera camera;
  for (const SettingTable& table : {settings_of(settings), settings_of(camera)}) {
    for (const Setting& row : table) {
      if (!row.recording.as_typed) flags.erase(flag_named(row.name));
    }
  }
  return flags;
}

Identity with_environment_digest(Identity identity, const JobOptions& options) {
  if (const Path* map = options.request.environment_file()) {
    require_readable(*map);
    identity["--env"] = marked_digest(file_digest(*map));
  }
  return identity;
}

Identity content_identity(const JobOptions& options, const Shot& shot, std::span<const Path> files) {
  std::vector<std::pair<std::string, std::string>> roles(files.size());
  parallel_for(files.size(), [&](size_t i) {
    roles[i] = {role_of_file(files[i].lexically_normal(), options), file_digest(files[i])};
  });
  std::ranges::sort(roles);
  roles.erase(std::ranges::unique(roles).begin(), roles.end());
  Identity identity;
  for (const auto& [role, contents] : roles) identity[role] += marked_digest(contents);
  for (size_t i = 0; i < options.request.inputs.size(); ++i) {
    if (options.request.inputs[i].starts_with("builtin:"))
      identity[options.request.inputs.size() == 1 ? "the scene" : fmt::format("input {}", i + 1)] =
          as_utf8(options.request.inputs[i]);
  }
  const bool has_flat_scan = std::ranges::any_of(
      shot.scene->media(), [](const Medium& medium) { return medium.grid && medium.grid->is_laid_flat(); });
  if (std::ranges::none_of(shot.scene->media(), [](const Medium& medium) { return medium.grid != nullptr; }))
    return identity;
  identity[has_flat_scan ? flat_volume_fact : volume_fact] = marked_digest(voxel_digest(shot.scene->media()));
  if (const uint32_t version = options.request.load.scene_version; version > 1)
    identity[rules_fact] = std::to_string(version);
  return identity;
}

Identity sample_identity(const JobOptions& options, const Shot& shot, Identity content, bool is_gpu) {
  content.merge(with_environment_digest(scene_flags(options), options));
  RenderSettings settings = shot.settings;
  settings.background.file = as_utf8(Path(settings.background.file).filename());  // its contents are among the files
  for (const auto& [name, text] : recorded_settings(settings, shot.camera, Invalidates::Samples))
    content[flag_named(name)] = text;
  // Two settings of the display can reach the samples: the exposure decides when a pixel stops, and alpha is a sum.
  if (shot.settings.noise > 0) content["--exposure"] = fmt::format("{}", shot.settings.exposure);
  if (shot.settings.has_pass(Pass::Alpha) && !shot.settings.is_cut_out()) content["--aov alpha"] = "given";
  for (const PassImage& layer : shot.settings.light_layers()) {
    if (layer.pass != Pass::LightGroup) content["--aov " + layer.name()] = "given";
  }
  content["the device"] = is_gpu ? "a GPU" : "the CPU";
  return content;
}

bool has_only_whole_bricks(const Identity& identity) { return identity.contains(volume_fact); }

bool has_first_volume_rules(const Identity& identity) {
  return (identity.contains(volume_fact) || identity.contains(flat_volume_fact)) && !identity.contains(rules_fact);
}

bool is_traced_without_guiding(const Identity& identity) {
  const auto mode = identity.find("--mode");
  return mode != identity.end() && mode->second == "path" && !identity.contains("--guiding");
}

void migrate_identity(Identity& stored, const Identity& wanted) {
  stored.erase("--sensitivity");
  if (const auto now = wanted.find("--sensitivity"); now != wanted.end()) stored.insert(*now);
}

std::string list_differences(const Identity& there, const Identity& here) {
  constexpr size_t max_listed = 6;
  Identity all = there;
  all.insert(here.begin(), here.end());
  std::vector<std::string> differences;
  for (const auto& entry : all) {
    const auto value_in = [&](const Identity& identity) {
      const auto found = identity.find(entry.first);
      return found == identity.end() ? nullptr : &found->second;
    };
    const std::string *a = value_in(there), *b = value_in(here);
    if (a == nullptr || b == nullptr || *a != *b) differences.push_back(describe_difference(entry.first, a, b));
  }
  // Another scene also moves the camera; the cause comes first.
  const auto rank = [](const std::string& text) {
    return std::pair(!text.starts_with("the ") && !text.starts_with("input"), text);
  };
  std::ranges::sort(differences, {}, rank);
  std::string list;
  for (size_t i = 0; i < min(differences.size(), max_listed); ++i)
    list.append(i > 0 ? "; " : "").append(differences[i]);
  if (differences.size() > max_listed) list += fmt::format("; and {} more", differences.size() - max_listed);
  return list;
}

}  // namespace sundog
