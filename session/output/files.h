// From a rendering to files. All of it may be called from many threads at once.
#pragma once

#include "core/error.h"
#include "session/output/color_bar.h"
#include "session/output/rendering.h"

namespace sundog {

struct OutputOptions {
  bool has_pass_files = false;        ///< Each pass gets a file of its own, even beside an EXR.
  std::optional<ColorBar> color_bar;  ///< Drawn into a PNG or JPEG: see color_bar_to_draw().
};

/// The file that holds a pass: out.exr itself; or out.depth.exr for out.png, and out.depth.pfm for out.pfm.
Path pass_file(const Path& output, const PassImage& image, const RenderSettings& settings, bool has_pass_files);
/// The table that comes with the pass of object IDs.
Path object_table_file(const Path& output);

/// What write_rendering() writes, in its order. `output` is last, so where it exists the rest do too.
std::vector<Path> output_files(const Path& output, const RenderSettings& settings, bool has_pass_files);

/// Throws if the name has no known format, and warns of what the format cannot hold. It touches no file.
void check_output_format(const Path& output, const RenderSettings& settings, Warnings& warnings);

/// Throws unless every one of output_files() may be expected to be written.
void require_writable_outputs(const Path& output, const RenderSettings& settings, bool has_pass_files);

/// Writes the image and every pass that the rendering has, each file whole or not at all. Returns the warnings.
std::vector<std::string> write_rendering(const Path& output, const Rendering& rendering,
                                         const OutputOptions& options = {});

}  // namespace sundog
