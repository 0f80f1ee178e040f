// What assimp needs help with in a COLLADA file.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "formats/reader/helper/job.h"

namespace sundog::stage {

struct Collada {
  Collada(const Path& path, Parent& parent);

  std::string text;  ///< Without the spaces before numbers, which assimp refuses.
  /// As glTF has them, by the id of each node with a camera. assimp misreads most.
  std::map<std::string, nlohmann::json> lenses;
};

}  // namespace sundog::stage
