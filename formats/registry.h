// The formats that an input may have.
#pragma once

#include "formats/volume/volume_file.h"
#include "scene/import_hints.h"

namespace sundog {

class ImportContext;

enum class FormatKind : uint8_t {
  Mesh,   ///< Shapes alone. --up-axis turns it, and a scene file that places it twice shares its shapes.
  Model,  ///< It may also bring lights, cameras and animation. --up-axis turns it.
  Scene,  ///< It has its own axes, and may name other files.
  Volume
};

struct Extension {
  std::string_view name;  ///< In lower case, with the dot.
  /// Set if files that are no model end like this too: whether a search of a folder is to list this one.
  bool (*is_model)(const Path&) = nullptr;
  /// Set if another format has this extension too: whether the file is of this one.
  bool (*probe)(const Path&) = nullptr;
};

struct Format {
  FormatKind kind;
  std::vector<Extension> extensions;

  /// Adds the file to the context's scene. Every kind but a volume has one.
  std::function<void(const Path&, ImportContext&)> import;
  ImportHints hints;
  /// One file can give another scene in each frame. Any other is imported once for a whole sequence.
  bool follows_frame = false;
  /// Of a scene in text: the words that a whole one has, and a piece of one lacks.
  std::vector<std::string_view> marks;

  /// It counts the values that it repairs, and leaves that warning to its caller.
  std::function<VolumeContents(const Path&, const GridChoice&, const ScanOptions&, Warnings&)> read_volume;
  /// Stores floats, or vectors of three, and warns of what it cannot record. The path is the file to blame.
  void (*write_volume)(std::ostream&, const Path&, std::span<const VoxelGrid>, const std::optional<Orientation>&,
                       Warnings&) = nullptr;

  /// Whether a folder, or a file with no known extension, is of this format.
  bool (*recognises)(const Path&) = nullptr;
  /// Set if one model has many files: one file of each model that lies directly in the folder.
  std::vector<Path> (*models_in)(const Path&, Warnings&) = nullptr;
};

std::span<const Format> all_formats();

/// Both are null if no format has the file's extension.
struct FormatMatch {
  const Format* format = nullptr;
  const Extension* extension = nullptr;
};

/// By the name alone, looking through a final .gz.
FormatMatch match_extension(const Path& path);
/// Null if there is none. It looks into a folder, and into a file whose extension is unknown or has a probe.
const Format* find_format(const Path& path);
bool is_of_kind(const Path& path, FormatKind kind);

/// Whether it ends like a model or a scan that no format reads.
bool has_foreign_extension(const Path& path);
/// Says how to convert it, if that is known.
[[noreturn]] void refuse_unknown_format(const Path& path);

/// Those that tell a format without a probe.
std::vector<std::string> input_extensions();
std::vector<std::string> volume_extensions();
std::vector<std::string> writable_volume_extensions();
/// ".a, .b or .c", for help and messages.
std::string list_extensions(std::span<const std::string> extensions);

}  // namespace sundog
