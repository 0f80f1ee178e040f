// The flags for inputs, devices, cameras and images.
#include "app/cli/flags.h"
#include "formats/image/image_file.h"

namespace sundog {
namespace {

DeviceRequest to_device(const std::string& text) {
  const auto request = parse_device(text);
  if (!request) fail("expected auto, cuda, cuda:N or cpu, not {}", quote(text));
  return *request;
}

std::vector<Pass> to_passes(const std::string& text) {
  std::vector<Pass> passes;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    const std::string name(trimmed(std::string_view(text).substr(start, end - start)));
    if (name == "all") {
      for (const auto& named : pass_names) passes.push_back(named.value);
    } else {
      passes.push_back(one_of(pass_names)(name));
    }
    start = end + 1;
  }
  std::ranges::sort(passes);
  passes.erase(std::ranges::unique(passes).begin(), passes.end());
  return passes;
}

}  // namespace

std::pair<int, int> to_size(const std::string& text) {
  const size_t cross = text.find_first_of("xX");
  const auto width = parse_integer(text.substr(0, cross)), height = parse_integer(text.substr(cross + 1));
  if (cross == std::string::npos || !width || !height)
    fail("expected WIDTHxHEIGHT, such as 1920x1080, not {}", quote(text));
  require_image_size(*width, *height, quote(text));
  return {static_cast<int>(*width), static_cast<int>(*height)};
}

EnvironmentChoice to_environment(const std::string& text) {
  if (text == "sky") return DefaultSky{};
  if (text == "studio") return Studio{};
  if (text == "softbox") return Softbox{};
  if (split_numbers(text).empty()) return Path(text);
  if (min_component(to_vector(text)) < 0) fail("a colour must not be negative");
  return to_vector(text).as<float>();
}

Path to_path(const std::string& text) {
  if (text.empty()) fail("expected a path");
  return text;
}

Path to_output(const std::string& text) {
  if (!is_film_name(text)) output_format(text);
  return text;
}

void add_input_flags(CLI::App& command, Options& options, bool needs_input) {
  command
      .add_option("INPUT", options.inputs,
                  "A .gltf, .glb, .pbrt, .obj, .ply, .stl, .vdb, .nvdb, .nrrd, .nhdr, .nii, .raw or .json file, or "
                  "builtin:NAME; several make one scene")
      ->type_name("")
      ->required(needs_input);
  add_model_flags(command, options);
  add_volume_file_flags(command, options, true);
  add_volume_style_flags(command, options);
  Flags(command, "Options")
      .add("--threads", "N", options.threads, whole_in(1, 4096), "CPU threads (default: all)")
      .add("--bvh", "NAME", options.bvh, one_of(bvh_choices), "auto (default), fast to build, or best to trace")
      .add("--with", "JSON", options.load.with, std::identity(),
           "Keys of a scene file, for one whose objects are the inputs");
}

void add_device_flags(CLI::App& command, Options& options) {
  Flags(command, "Options")
      .add("--device", "NAME", "auto (default), cuda, cuda:N or cpu", [&options](const std::string& text) {
        options.device = to_device(text);
        options.names_gpu = text.find(':') != std::string::npos;
      });
  command.add_flag("-q,--quiet", options.is_quiet, "Print only warnings and errors");
}

void add_view_flags(CLI::App& command, Options& options) {
  add_device_flags(command, options);
  Flags(command, "Camera (without one, the scene is framed)")
      .add("--eye", "X,Y,Z", options.eye, to_vector, "Where the camera is")
      .add("--target", "X,Y,Z", options.target, to_vector, "What it looks at")
      .add("--up", "X,Y,Z", options.up, to_direction, "Which way is up")
      .add("--fov", "DEG", options.fov_degrees, real_in(min_fov_degrees, max_fov_degrees),
           "Field of view across the shorter side")
      .add("--ortho", "SIZE", options.orthographic_size, real_in(1e-30, 1e30),
           "Orthographic, with SIZE world units across the shorter side")
      .add("--lens-radius", "R", options.lens_radius, real_in(0, 1e30), "Depth of field; in world units")
      .add("--focus", "DISTANCE", options.focus_distance, real_in(1e-30, 1e30), "What is sharp (default: the target)");
}

void add_pass_flags(CLI::App& command, Options& options) {
  Flags(command, "Passes").add("--aov", "NAME,...", options.passes, to_passes, list_names(pass_names) + ", or all");
  command.add_flag("--aov-files", options.has_pass_files, "A file for each pass, not layers of one EXR")
      ->group("Passes");
  command.add_flag("--transparent", options.is_transparent, "Alpha in place of the background")->group("Passes");
  command.add_flag("--ground", options.has_ground, "A floor that shows only the shadows on it")->group("Passes");
  command.add_flag("--denoise", options.denoises, "Remove noise with Open Image Denoise")->group("Passes");
}

void add_render_flags(CLI::App& command, Options& options) {
  Flags(command, "Output")
      .add("-o,--output", "FILE", options.output, to_output,
           ".png or .jpg; or linear .exr, .pfm or .hdr; or a .film to merge (default: sundog.png)")
      .add("--size", "WxH", options.size, to_size, "Image size in pixels")
      .add("--exposure", "STOPS", options.exposure, real_in(-max_exposure, max_exposure),
           "Brightens or darkens .png and .jpg")
      .add("--tone-map", "NAME", options.tone_map, one_of(tone_maps), list_names(tone_maps))
      .add("--stats", "FILE.json", options.stats, to_path, "Write timings and counts");
  Flags(command, "Rendering (each overrides the scene's own value)")
      .add("--spp", "N", options.samples, whole_in(1, max_samples), "Samples a pixel")
      .add("--time", "S", options.seconds, real_in(1e-3, 1e9), "Render for S seconds, or until --spp is reached")
      .add("--noise", "T", options.noise, real_in(1e-4, 1), "Stop each pixel once its relative error is below T")
      .add("--max-depth", "N", options.max_depth, whole_in(0, max_path_depth),
           "Scattering events on a path; 1 is direct light")
      .add("--seed", "N", options.seed, whole_in(0, UINT64_MAX), "The same seed gives the same image")
      .add("--env", "FILE|R,G,B|NAME", options.environment, to_environment,
           "The environment: a .hdr, .exr or .pfm map, a colour, sky, studio or softbox")

      .add("--filter", "NAME", options.filter, one_of(pixel_filters), list_names(pixel_filters))
      .add("--sampler", "NAME", options.sampler, one_of(samplers), list_names(samplers))
      .add("--clamp", "MAX", options.clamp, real_in(1e-30, infinity),
           "Cap each scattered contribution, against fireflies; inf is unbiased");
  add_pass_flags(command, options);
  add_raymarch_flags(command, options);
}

}  // namespace sundog
