#include "core/planned_outputs.h"

#include <sys/stat.h>

#include <optional>

namespace sundog {
namespace {

/// Streams have none, since writing replaces nothing in them.
std::optional<std::pair<dev_t, ino_t>> identity_on_disk(const Path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return std::pair(facts.st_dev, facts.st_ino);
}

}  // namespace

void PlannedOutputs::add(const Path& output) {
  if (const auto identity = identity_on_disk(output)) present_[*identity] = output;
}

void PlannedOutputs::require_spared(const Path& input) const {
  if (const auto identity = present_.empty() ? std::nullopt : identity_on_disk(input);
      identity && present_.contains(*identity))
    throw FileAtRisk(fmt::format("{}: this file is an input, and would be replaced; give the output another name",
                                 present_.at(*identity).string()));
}

}  // namespace sundog
