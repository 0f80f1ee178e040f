// Parses a glTF file's JSON, passing over the slips that exporters make.
#pragma once

#include <set>

#include "formats/json_node.h"

namespace sundog::gltf {

/// Adds a sentence to `slips` for each kind that it finds.
JsonNode parse_json(std::string_view text, const std::string& file_name, std::set<std::string>& slips);

}  // namespace sundog::gltf
