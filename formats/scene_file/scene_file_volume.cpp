// The keys of a scene file that concern volumes.
#include <algorithm>

#include "formats/scene_file/scene_file_parts.h"
#include "volume/raymarch.h"

namespace sundog {
namespace {

ValueRange read_range(const JsonNode& node, double low = -1e30, double high = 1e30) {
  const std::vector<double> ends = node.numbers(2, low, high);
  const ValueRange range{static_cast<float>(ends[0]), static_cast<float>(ends[1])};
  if (range.low == range.high) node.reject("must have two different ends");
  return range;
}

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

Boxd read_box(const JsonNode& node) {
  const std::vector<JsonNode> corners = node.items();
  if (corners.size() != 2) node.reject("must be two corners, as [[x, y, z], [x, y, z]]");
  const Boxd box{corners[0].vector(), corners[1].vector()};
  if (!(min_component(box.size()) > 0)) node.reject("must have its second corner above the first on every axis");
  return box;
}

void read_fire(const JsonNode& node, VolumeStyle& style) {
  if (const auto range = node.find("flame_range")) style.flame_range = read_range(*range);
  if (const auto range = node.find("temperature_range")) style.temperature_range = read_range(*range);
  if (const auto range = node.find("kelvin")) {
    const std::vector<double> ends = range->numbers(2, min_fire_kelvin, max_fire_kelvin);
    style.kelvin = ValueRange{static_cast<float>(ends[0]), static_cast<float>(ends[1])};
  }
  if (const auto value = node.find("intensity")) style.fire_intensity = static_cast<float>(value->number(0, 1e30));
  if (const auto value = node.find("gain")) style.fire_gain = static_cast<float>(value->number(0, 1e15));
}

}  // namespace

VolumeStyle read_volume_style(const JsonNode& node) {
  VolumeStyle style;
  if (const auto transfer = node.find("transfer")) style.transfer = read_transfer(*transfer);
  if (const auto name = node.find("colormap")) style.colormap = name->choice(colormaps);
  if (const auto range = node.find("range")) style.range = read_range(*range);
  if (const auto box = node.find("clip")) style.clip = read_box(*box);
  if (const auto value = node.find("isovalue")) style.isovalue = static_cast<float>(value->number());
  if (const auto flag = node.find("surface")) style.is_surface = flag->boolean();
  if (const auto name = node.find("interpolation")) style.is_tricubic = name->choice(interpolations);
  if (const auto fire = node.find("fire")) read_fire(*fire, style);
  return style;
}

GridRoles read_grid_roles(const JsonNode& node) {
  const auto name = [&node](const std::string& key) {
    const auto given = node.find(key);
    return given ? given->string() : "";
  };
  return {name("grid"), name("temperature_grid"), name("flame_grid"), name("color_grid")};
}

RawLayout read_raw_layout(const JsonNode& node, RawLayout layout) {
  if (const auto size = node.find("size")) {
    size->numbers(3);
    const auto side = [&](size_t axis) { return static_cast<int>(size->items()[axis].integer(1, max_grid_side)); };
    layout.size = Vec3i{side(0), side(1), side(2)};
  }
  if (const auto type = node.find("type")) layout.type = type->string();
  if (const auto spacing = node.find("spacing")) layout.spacing = spacing->triple(1e-30, 1e30);
  if (const auto order = node.find("endian")) layout.is_big_endian = order->choice(byte_orders);
  if (const auto offset = node.find("offset")) layout.offset = offset->integer(0, UINT64_MAX);
  return layout;
}

void read_raymarch_settings(const JsonNode& node, RenderSettings& settings) {
  if (const auto mode = node.find("mode")) settings.choose_mode(mode->choice(render_modes));
  node.read("step", settings.step, min_march_step - 1e-9, max_march_step);
  settings.step = max(settings.step, min_march_step);
  if (const auto view = node.find("bricks")) settings.bricks = view->choice(brick_views);
  if (const auto flag = node.find("color_bar")) settings.has_color_bar = flag->boolean();
  const auto slice = node.find("slice");
  if (!slice) return;
  if (const auto normal = slice->find("normal")) {
    if (!(length(normal->vector()) > 0)) normal->reject("must not be zero");
    settings.slice.normal = normal->vector();
  }
  if (const auto point = slice->find("point")) settings.slice.point = point->vector();
  if (const auto flag = slice->find("flat")) settings.slice.is_flat = flag->boolean();
}

}  // namespace sundog
