// sundog convert: any volume to .vdb or .nvdb, or a scan to .nrrd.
#include <algorithm>

#include "app/jobs/checkpoint.h"
#include "assets/builtin.h"
#include "core/planned_outputs.h"
#include "core/read_log.h"
#include "core/text.h"
#include "formats/scans/signatures.h"
#include "formats/volume/roles.h"

namespace sundog {
namespace {

/// Those called `wanted`, or all that can be read if that is empty.
std::vector<size_t> grids_to_convert(const std::vector<GridInfo>& grids, const std::string& wanted,
                                     const std::string& input, Warnings& warnings) {
  std::vector<size_t> chosen = wanted.empty() ? std::vector<size_t>() : find_grids(grids, wanted);
  for (size_t index = 0; index < grids.size() && wanted.empty(); ++index) {
    const GridInfo& grid = grids[index];

    if (grid.is_scalar || grid.is_vector) {
      chosen.push_back(index);
    } else {
      warnings.add(input, "grid {} is left out: its type, {}, cannot be read", quote(grid.name),
                   quote(grid.value_type));
    }
  }
  if (chosen.empty()) {
    fail("{}: no grid of numbers {}; it has {}", input,
         wanted.empty() ? "is there to convert" : "is called " + quote(wanted), list_grids(grids));
  }
  return chosen;
}

VolumeContents volume_to_convert(const ConvertOptions& options, Warnings& warnings) {
  constexpr std::string_view prefix = "builtin:";
  const std::string& input = options.input;
  const auto choose = [&](const std::vector<GridInfo>& grids) {
    return grids_to_convert(grids, options.load.grid, input, warnings);
  };
  if (Sequences::pattern_in(input)) fail("{}: convert takes one file, not a sequence", input);
  if (!input.starts_with(prefix))
    return read_volume(input, choose, {options.load.raw, options.load.series, options.load.frame.value_or(0)},
                       warnings);
  VolumeContents contents;
  contents.grids = {contents.chosen.emplace_back(builtin_volume(input.substr(prefix.size()))).info};
  choose(contents.grids);  // refuses a --grid that names another
  return contents;
}

}  // namespace

ExitStatus run_convert(const ConvertOptions& options) {
  require_writable_volume(options.output);
  require_no_film(options.output);
  const PlannedOutputs outputs{options.output};
  outputs.require_spared(options.input);
  Warnings warnings;
  const ReadLog log(options.load.confine);
  const VolumeContents contents = volume_to_convert(options, warnings);
  const int64_t frames = contents.grids[0].scan.value_or(ScanFacts{}).frames;
  if (frames > 1 && !options.load.frame)
    warnings.add(options.input, "using the first of {} volumes; --frame chooses", frames);
  if (frames == 1 && options.load.frame) warnings.add(options.input, "ignored --frame: it holds one volume");
  if (!options.load.series.empty() && !may_hold_series(options.input))
    warnings.add(options.input, "{}", idle_series_warning);
  outputs.require_all_spared(log.files());
  write_volume(options.output, contents.chosen, contents.orientation, warnings);
  print_warnings(warnings);
  std::string names;
  for (const VoxelGrid& grid : contents.chosen) names += (names.empty() ? "" : ", ") + quote(grid.info.name);
  tell(options, "Wrote {} to {}", names, options.output.string());
  return ExitStatus::Done;
}

}  // namespace sundog
