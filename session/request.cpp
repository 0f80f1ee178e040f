#include "session/request.h"

#include <algorithm>

namespace sundog {
namespace {

Parser<DeviceRequest> any_device() {
  return {{},
          [](const std::string& text) {
            const auto request = parse_device(text);
            if (!request) fail("expected auto, cuda, cuda:N or cpu, not {}", quote(text));
            return *request;
          },
          [](const DeviceRequest& device) -> std::string {
            if (device.kind == DeviceRequest::Kind::Cuda) return fmt::format("cuda:{}", device.gpu_index);
            return device.kind == DeviceRequest::Kind::Cpu ? "cpu" : "auto";
          }};
}

Parser<EnvironmentChoice> any_environment() {
  return {{},
          [](const std::string& text) -> EnvironmentChoice {
            if (text == "sky") return DefaultSky{};
            if (text == "studio") return Studio{};
            if (text == "softbox") return Softbox{};
            if (text == "tent") return LightTent{};
            if (split_numbers(text).empty()) return Path(text);
            const Vec3d color = any_vector()(text);
            if (min_component(color) < 0) fail("a colour must not be negative");
            return color.as<float>();
          },
          [](const EnvironmentChoice& choice) -> std::string {
            if (const Rgb* color = std::get_if<Rgb>(&choice)) return print_triple(*color);
            if (const Path* file = std::get_if<Path>(&choice)) return *file;
            if (std::holds_alternative<Studio>(choice)) return "studio";
            if (std::holds_alternative<LightTent>(choice)) return "tent";
            return std::holds_alternative<Softbox>(choice) ? "softbox" : "sky";
          }};
}

}  // namespace

std::optional<std::pair<int, int>> SceneRequest::size() const {
  if (!render.has(&RenderSettings::width)) return std::nullopt;
  return std::pair(render.values().width, render.values().height);
}

std::vector<Path> SceneRequest::named_files() const {
  std::vector<Path> files(inputs.begin(), inputs.end());
  if (const Path* const map = environment_file()) files.push_back(*map);
  return files;
}

SettingTable settings_of(SceneRequest& request) {
  using enum Invalidates;
  SettingTable table = settings_of(request.camera);
  add_rows(table, settings_of(request.render));
  // clang-format off
  add_rows(table, {
      {"time", "S", bound(request.seconds, real_in(1e-3, 1e9)), "", Display,
       heading::rendering, {"Renders for S seconds, or until --spp is reached if that is given."}},
      {"env", "FILE|R,G,B|NAME", bound(request.environment, any_environment()), "", Scene,
       heading::rendering,
       {"Replaces the environment light by a .hdr, .exr or .pfm map, a colour, sky, studio, softbox or tent."}},
      {"env-rotate", "DEG", bound(request.environment_turn_degrees, real_in(-360, 360)), "", Scene,
       heading::rendering, {"Turns the environment about the up axis, counter-clockwise from above."}},
      {"env-intensity", "K", bound(request.environment_intensity, real_in(0, 1e15)), "", Scene,
       heading::rendering, {"Multiplies the environment's light."}},
      {"threads", "N", bound(request.threads, whole_in(1, 4096)), "", Nothing,
       heading::general, {"Limits the number of CPU threads.", "all"}},
      {"bvh", "NAME", bound(request.bvh, one_of(bvh_choices)), "", Nothing,
       heading::general,
       {"Chooses between a BVH that is fast to build and one that is best to trace. The image is the same."}},
      {"device", "NAME", bound(request.device, any_device()), "", Nothing,
       heading::general, {"Chooses the processor: auto, cuda, cuda:N or cpu."}},
  });
  // clang-format on
  add_rows(table, settings_of(request.load));
  return table;
}

bool is_input_setting(const Setting& row) {
  const std::string_view headings[] = {heading::models,  heading::objects, heading::volume_files,
                                       heading::volumes, heading::fire,    heading::general};
  return std::ranges::count(headings, row.heading) > 0 && row.name != "device";
}

}  // namespace sundog
