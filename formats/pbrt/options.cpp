#include "core/text.h"
#include "formats/pbrt/entities.h"

namespace sundog::pbrt {
namespace {

void apply_film(const std::string& type, Parameters& parameters, RenderSettings& settings) {
  if (type != "rgb" && type != "image")
    parameters.warn(fmt::format("the film {} is not supported; using rgb", quote(type)));
  const auto side = [&](std::string_view name, int fallback) {
    return static_cast<int64_t>(parameters.number(name, fallback, -1e15, 1e15));
  };
  const int64_t width = side("xresolution", 1280), height = side("yresolution", 720);
  require_image_size(width, height, parameters.place());
  settings.width = static_cast<int>(width);
  settings.height = static_cast<int>(height);
  settings.sensitivity = parameters.real("iso", 100, 0, 1e12) / 100;
  settings.clamp = parameters.real("maxcomponentvalue", infinity, 1e-30, infinity);
  settings.clamps_as_film = parameters.has("maxcomponentvalue");
  parameters.ignore({"filename", "savefp16", "diagonal"});
  if (parameters.string("sensor", "cie1931") != "cie1931")
    parameters.warn("camera sensors are not supported; using cie1931");
}

void apply_filter(const std::string& type, Parameters& parameters, PixelFilter& filter) {
  const auto known = find_named(pixel_filters, type == "sinc" ? "lanczos" : type);
  if (!known) parameters.substitute("the filter " + quote(type), "using gaussian");
  filter = known.value_or(gaussian_filter);
  const float radius = type == "triangle" ? 2 : type == "sinc" ? 4 : filter.radius.x;
  filter.radius = {parameters.real("xradius", radius, 1e-3, max_filter_radius),
                   parameters.real("yradius", radius, 1e-3, max_filter_radius)};
  if (type == "gaussian") filter.shape.x = parameters.real("sigma", filter.shape.x, 0.02, 100);
  if (type == "sinc") filter.shape.x = parameters.real("tau", filter.shape.x, 0.5, 100);
  if (type == "mitchell")
    filter.shape = {parameters.real("B", filter.shape.x, 0, 2), parameters.real("C", filter.shape.y, 0, 2)};
}

}  // namespace

RenderSettings default_settings() { return {.samples = 16, .max_depth = 5, .is_unbiased = true}; }

void apply_option(std::string_view directive, const std::string& type, Parameters& parameters,
                  RenderSettings& settings) {
  if (directive == "Film") {
    apply_film(type, parameters, settings);
  } else if (directive == "PixelFilter") {
    apply_filter(type, parameters, settings.filter);
  } else if (directive == "Sampler") {
    // All of pbrt's well-distributed samplers converge to the same image, so Sobol serves for them without a warning.
    const double samples = type == "stratified"
                               ? parameters.number("xsamples", 4, 1, 4096) * parameters.number("ysamples", 4, 1, 4096)
                               : parameters.number("pixelsamples", 16, 1, max_samples);
    settings.samples = static_cast<uint32_t>(samples);
    settings.seed = static_cast<uint64_t>(static_cast<int64_t>(parameters.number("seed", 0, -1e18, 1e18)));
    settings.sampler = type == "independent" ? SamplerKind::Philox : SamplerKind::Sobol;
    parameters.ignore({"randomization", "jitter"});
  } else if (directive == "Integrator") {
    if (type != "path" && type != "volpath" && type != "simplepath" && type != "simplevolpath") {
      parameters.substitute("the integrator " + quote(type), "rendering with the path tracer");
    }
    settings.max_depth = static_cast<uint32_t>(min<double>(parameters.number("maxdepth", 5, 0), max_path_depth));
    if (parameters.number("maxdepth", 5) > max_path_depth)
      parameters.warn(fmt::format("maxdepth is limited to {}", max_path_depth));
    parameters.ignore({"lightsampler"});
    if (parameters.boolean("regularize", false))
      parameters.warn("path regularization is not supported; rendering without it");
  } else {
    parameters.ignore(
        {"maxnodeprims", "splitmethod", "intersectcost", "traversalcost", "emptybonus", "maxprims", "maxdepth"});
  }
}

Shutter read_shutter(Parameters& parameters) {
  const float open = parameters.real("shutteropen", 0, -1e12, 1e12),
              close = parameters.real("shutterclose", 1, -1e12, 1e12);
  if (close <= open) parameters.warn("the shutter does not open; exposing for a time of 1");
  return {open, close > open ? close : open + 1.0};
}

Camera make_camera(const std::string& type, Parameters& parameters, const Transform& to_world) {
  if (type != "perspective" && type != "orthographic")
    parameters.substitute("the camera " + quote(type), "using a perspective one");
  const auto& [right, up, forward, eye] = to_world;
  if (!is_similarity(to_world)) parameters.warn("the camera's transform has unequal scale or shear, which is ignored");
  Camera camera{.is_placed = true,
                .eye = eye,
                .target = eye + forward,
                .up = up,
                .orthographic_size = type == "orthographic" ? 2 * length(up) : 0,
                .lens_radius = parameters.number("lensradius", 0, 0) * length(up),
                .focus_distance = parameters.number("focaldistance", 1e6, 1e-30) * length(forward),
                .is_left_handed = to_world.determinant() > 0};
  if (type != "orthographic")
    camera.fov_degrees = parameters.number("fov", type == "realistic" ? 40 : 90, min_fov_degrees, max_fov_degrees);
  if (parameters.has("frameaspectratio"))
    camera.window = default_window(parameters.number("frameaspectratio", 1, 1e-6, 1e6));
  if (parameters.has("screenwindow")) {
    const std::vector<double>& edges = parameters.numbers("screenwindow", 1);
    if (edges.size() != 4 || !is_finite(edges[0] + edges[1] + edges[2] + edges[3]))
      parameters.reject("screenwindow", "must be four finite numbers");
    camera.window = {edges[0], edges[1], edges[2], edges[3]};
  }
  return camera;
}

}  // namespace sundog::pbrt
