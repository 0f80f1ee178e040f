// Tables of settings as JSON objects, under the rows' keys.
#pragma once

#include "formats/json_node.h"
#include "formats/json_output.h"
#include "scene/table/setting.h"

namespace sundog {

/// The value as it would be typed after its flag.
std::string typed_value(const JsonNode& node, const Syntax& syntax);

// Both pass over rows without a key, and those of the form Other, which their owners read and write.

/// Sets the rows whose keys `node` has.
void read_table(const JsonNode& node, const SettingTable& table);
/// The rows that have a value.
JsonOutput table_json(const SettingTable& table);

}  // namespace sundog
