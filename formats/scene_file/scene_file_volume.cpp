// The keys of a scene file that say how inputs are read, most of which concern volumes.
#include "formats/load_table.h"
#include "formats/scene_file/scene_file_parts.h"
#include "formats/scene_file/table_json.h"

namespace sundog {
namespace {

TransferFunction read_transfer(const JsonNode& node) {
  if (node.is_string()) return preset_transfer(node.choice(transfer_presets));
  TransferFunction function;
  for (const JsonNode& item : node.items()) {
    TransferPoint point{.value = static_cast<float>(item.get("value").number()),
                        .opacity = static_cast<float>(item.get("opacity").number(0, 1e15))};
    if (const auto color = item.find("color")) point.color = color->triple(0, 1).as<float>();
    if (!function.empty() && point.value < function.points.back().value)
      item.reject("must not have a lower value than the point before");
    function.points.push_back(point);
  }
  if (function.empty()) node.reject("needs at least one point");
  return function;
}

VolumeStyle read_style(const JsonNode& node, std::initializer_list<std::string_view> left_out) {
  VolumeStyle style;
  SettingTable table = settings_of(style);
  std::erase_if(table, [&](const Setting& row) { return std::ranges::count(left_out, row.name) > 0; });
  read_table(node, table);
  if (const auto transfer = node.find("transfer")) style.transfer = read_transfer(*transfer);
  return style;
}

}  // namespace

VolumeStyle read_whole_style(const JsonNode& node) { return read_style(node, {"label-map"}); }
VolumeStyle read_volume_style(const JsonNode& node) { return read_style(node, {"albedo", "anisotropy"}); }

GridRoles read_grid_roles(const JsonNode& node) {
  const auto name = [&node](const std::string& key) {
    const auto given = node.find(key);
    return given ? given->string() : "";
  };
  return {name("grid"), name("temperature_grid"), name("flame_grid"), name("color_grid"), name("velocity_grid")};
}

RawLayout read_raw_layout(const JsonNode& node, RawLayout layout) {
  read_table(node, settings_of(layout));
  return layout;
}

LoadOptions read_load_options(const JsonNode& node, LoadOptions options) {
  options.style = {};
  options.density_scale.reset();
  LoadOptions standing = options;
  standing.raw = {};
  read_table(node, settings_of(options));
  if (const auto transfer = node.find("transfer")) options.style.transfer = read_transfer(*transfer);
  for (const Setting& row : changed_rows(standing)) set_setting(options, row.name, row.value.text());
  if (standing.frame) options.model.seconds = standing.model.seconds;
  options.prepare_for({});
  return options;
}

}  // namespace sundog
