#include "app/soak/replay.h"

#include "app/messages.h"
#include "volume/raymarch.h"

namespace sundog {
namespace {

std::string exact(double value) { return fmt::format("{:a}", value); }
JsonOutput exact(Vec3d v) { return {exact(v.x), exact(v.y), exact(v.z)}; }

double read_exact(const JsonNode& node, double low = -1e300, double high = 1e300) {
  const std::string text = node.is_number() ? exact(node.number()) : node.string();
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !(value >= low && value <= high))
    node.reject(fmt::format("must be a number from {:g} to {:g}, such as \"0x1.8p+1\"", low, high));
  return value;
}

Vec3d read_exact_vector(const JsonNode& node) {
  const std::vector<JsonNode> items = node.items();
  if (items.size() != 3) node.reject("must be three numbers");
  return {read_exact(items[0]), read_exact(items[1]), read_exact(items[2])};
}

/// JSON cannot hold a name that is not UTF-8, so such a one becomes a list of bytes.
JsonOutput exact(const std::string& name) {
  const JsonOutput text = name;
  return JsonOutput::parse(json_text(text)) == text ? text : JsonOutput(std::vector<uint8_t>(name.begin(), name.end()));
}

std::string read_exact_name(const JsonNode& node) {
  if (node.is_string()) return node.string();
  std::string name;
  for (const JsonNode& byte : node.items()) name += static_cast<char>(byte.integer(1, 255));
  return name;
}

}  // namespace

JsonOutput fault_json(const SoakFrame& frame, const Fault& fault) {
  const auto width = static_cast<uint32_t>(frame.settings.width);
  return {{"kind", name_of(fault_kinds, fault.kind)},
          {"message", fault.message},
          {"frame", frame.number},
          {"scene", frame.scene},
          {"pose", frame.pose},
          {"mode", name_of(render_modes, frame.settings.mode)},
          {"pixel", fault.pixel ? JsonOutput{*fault.pixel % width, *fault.pixel / width} : JsonOutput()}};
}

JsonOutput replay_json(const SoakOptions& options, const std::string& device, const SoakFrame& frame,
                       const Fault& fault) {
  const Camera& camera = frame.camera;
  const RenderSettings& settings = frame.settings;
  JsonOutput file{{"sundog_replay", frame.edit > 0 ? replay_version : 1}};
  file.update(fault_json(frame, fault));
  if (frame.edit > 0) file["edit"] = frame.edit;
  JsonOutput arguments = JsonOutput::array();
  for (const std::string& word : options.arguments) arguments.push_back(exact(word));
  std::error_code ignored;
  file.update(JsonOutput{{"device", device},
                         {"arguments", arguments},
                         {"folder", exact(std::filesystem::current_path(ignored).string())},
                         {"camera",
                          {{"eye", exact(camera.eye)},
                           {"target", exact(camera.target)},
                           {"up", exact(camera.up)},
                           {"fov", exact(camera.fov_degrees)},
                           {"orthographic_size", exact(camera.orthographic_size)},
                           {"lens_radius", exact(camera.lens_radius)},
                           {"focus_distance", exact(camera.focus_distance)}}},
                         {"seed", settings.seed},
                         {"width", settings.width},
                         {"height", settings.height},
                         {"samples", settings.samples},
                         {"max_depth", settings.max_depth},
                         {"step", exact(settings.step)},
                         {"sampler", name_of(samplers, settings.sampler)},
                         {"guiding", name_of(guiding_choices, settings.guiding)},
                         {"bricks", name_of(brick_views, settings.bricks)}});
  return file;
}

Replay::Replay(const Path& path) : root_(JsonNode::parse(path)) {
  if (!root_.is_object() || !root_.find("sundog_replay"))
    fail("{}: not a replay file, which a soak writes for each fault", path.string());
  const JsonNode version = root_.get("sundog_replay");
  if (version.integer(1, UINT32_MAX) > replay_version)
    version.reject(fmt::format("is newer than version {}, which this sundog reads", replay_version));
  scene = root_.get("scene").string();
  number = root_.get("frame").integer(0, INT64_MAX);
  kind = root_.get("kind").choice(fault_kinds);
}

SoakOptions Replay::enter(const SoakOptions& present) const {
  const JsonNode arguments = root_.get("arguments");
  std::vector<std::string> words{"sundog"};
  for (const JsonNode& word : arguments.items()) words.push_back(read_exact_name(word));
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0)
    arguments.reject("must not ask for help");
  std::vector<const char*> pointers(words.size());
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].c_str();
  const auto parsed = parse_command_line(static_cast<int>(pointers.size()), pointers.data());
  const SoakOptions* const recorded = std::get_if<SoakOptions>(&parsed);
  if (recorded == nullptr || !recorded->replay.empty()) arguments.reject("must be the arguments of a soak");

  SoakOptions options = present;
  options.request = recorded->request;
  options.request.device = present.request.device;
  options.arguments = recorded->arguments;
  options.window = recorded->window;
  options.frames = recorded->frames;
  if (!options.timeout_seconds) options.timeout_seconds = recorded->timeout_seconds;
  if (recorded->has_window && !options.has_window) {
    if (needs_history(kind)) fail("{}: this fault needs --window", options.replay.string());
    tell(options, "The soak had a window. A fault in the viewer needs --window to show.");
  }
  if (!present.request.inputs.empty()) {
    options.request.inputs = present.request.inputs;
    return options;
  }

  const Path folder = read_exact_name(root_.get("folder"));
  std::error_code ignored;
  const auto is_there = [&](const std::string& input) {
    const Path path = folder / input;
    return input.starts_with("builtin:") ||
           std::filesystem::exists(Sequences::pattern_in(path) ? path.parent_path() : path, ignored);
  };
  if (std::filesystem::equivalent(folder, ".", ignored) || !std::filesystem::is_directory(folder, ignored) ||
      !std::ranges::all_of(options.request.inputs, is_there))
    return options;
  options.fault_folder = std::filesystem::current_path() / options.fault_folder;
  for (Path* const output : {&options.report, &options.contact_sheet})
    *output = output->empty() ? Path() : std::filesystem::absolute(*output);
  std::filesystem::current_path(folder);
  return options;
}

SoakFrame Replay::frame(SoakFrame plain) const {
  const JsonNode& root = root_;
  const JsonNode camera = root.get("camera");
  plain.number = number;
  if (const auto edit = root.find("edit")) plain.edit = edit->integer(0, INT64_MAX);
  plain.pose = root.get("pose").string();
  plain.camera.eye = read_exact_vector(camera.get("eye"));
  plain.camera.target = read_exact_vector(camera.get("target"));
  plain.camera.up = read_exact_vector(camera.get("up"));
  plain.camera.fov_degrees = read_exact(camera.get("fov"), 0, max_fov_degrees);
  plain.camera.orthographic_size = read_exact(camera.get("orthographic_size"), 0);
  plain.camera.lens_radius = read_exact(camera.get("lens_radius"), 0);
  plain.camera.focus_distance = read_exact(camera.get("focus_distance"), 0);
  RenderSettings& settings = plain.settings;
  settings.seed = root.get("seed").integer(0, UINT64_MAX);
  settings.width = static_cast<int>(root.get("width").integer(1, max_image_side));
  settings.height = static_cast<int>(root.get("height").integer(1, max_image_side));
  settings.samples = static_cast<uint32_t>(root.get("samples").integer(1, max_samples));
  settings.max_depth = static_cast<uint32_t>(root.get("max_depth").integer(0, max_path_depth));
  settings.step = static_cast<float>(read_exact(root.get("step"), min_march_step, max_march_step));
  settings.mode = root.get("mode").choice(render_modes);
  settings.sampler = root.get("sampler").choice(samplers);
  const auto guiding = root.find("guiding");  // version 0.1.0 had none
  settings.guiding = guiding ? guiding->choice(guiding_choices) : Guiding::Off;
  settings.bricks = root.get("bricks").choice(brick_views);
  return plain;
}

}  // namespace sundog
