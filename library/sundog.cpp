#include "sundog/sundog.h"

#include "core/parallel.h"
#include "renderer/backend.h"
#include "session/output/denoiser.h"
#include "session/output/files.h"
#include "session/output/metadata.h"
#include "session/setup.h"

namespace sundog {
namespace {

Point to_point(Vec3d v) { return {v.x, v.y, v.z}; }

Vec3d checked_vector(const char* name, const Point& p) {
  if (!(std::abs(p[0]) + std::abs(p[1]) + std::abs(p[2]) < 1e30)) fail("{}: expected three finite numbers", name);
  return {p[0], p[1], p[2]};
}

template <class T>
T checked_number(const char* name, T value, double low, double high) {
  if (!(value >= low && value <= high)) fail("{}: expected a number from {} to {}, not {}", name, low, high, value);
  return value;
}

template <class T, size_t N>
T checked_name(const char* name, const Named<T> (&table)[N], const std::string& text) {
  const std::optional<T> value = find_named(table, text);
  if (!value) fail("{}: expected one of {}, not {}", name, list_names(table), quote(text));
  return *value;
}

SceneRequest loading_request(const std::vector<std::string>& inputs, const TracerOptions& given) {
  if (inputs.empty()) fail("a scene needs at least one input");
  SceneRequest request{.inputs = inputs, .images = 1};
  set_setting(request, "device", given.device);
  if (!given.environment.empty()) set_setting(request, "env", given.environment);
  set_flags(settings_of(request), given.flags);
  set_setting(request, "ground", "true");  // so that its place is known to any render that wants it
  return request;
}

Camera with_viewpoint(Camera camera, const Viewpoint& viewpoint) {
  camera.eye = checked_vector("eye", viewpoint.eye);
  camera.target = checked_vector("target", viewpoint.target);
  camera.up = checked_vector("up", viewpoint.up);
  camera.fov_degrees = checked_number("fov_degrees", viewpoint.fov_degrees, min_fov_degrees, max_fov_degrees);
  camera.orthographic_size = checked_number("orthographic_size", viewpoint.orthographic_size, 0, 1e30);
  camera.lens_radius = checked_number("lens_radius", viewpoint.lens_radius, 0, 1e30);
  camera.focus_distance = checked_number("focus_distance", viewpoint.focus_distance, 0, 1e30);
  return camera;
}

RenderSettings with_photo_settings(RenderSettings settings, const PhotoSettings& given) {
  require_image_size(given.width, given.height, "width and height");
  settings.width = given.width;
  settings.height = given.height;
  settings.samples = checked_number("samples", given.samples, 1, max_samples);
  settings.max_depth = checked_number("max_depth", given.max_depth, 0, max_path_depth);
  settings.seed = given.seed;
  settings.mode = checked_name("mode", render_modes, given.mode);
  settings.exposure = checked_number("exposure", given.exposure, -max_exposure, max_exposure);
  settings.tone_map = checked_name("tone_map", tone_maps, given.tone_map);
  settings.is_transparent = given.transparent;
  settings.denoises = given.denoise;
  settings.passes.clear();
  for (const std::string& name : given.passes) {
    const Pass pass = checked_name("passes", pass_names, name);
    if (!settings.has_pass(pass)) settings.passes.push_back(pass);
  }
  if (!given.ground) settings.ground.reset();
  return settings;
}

}  // namespace

const char* version() { return SUNDOG_VERSION; }

struct Photo::Data {
  Rendering rendering;
  std::vector<float> rgb;
};

Photo::Photo(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

int Photo::width() const { return data_->rendering.image.width; }
int Photo::height() const { return data_->rendering.image.height; }
const std::vector<float>& Photo::rgb() const { return data_->rgb; }
const std::vector<float>& Photo::alpha() const { return data_->rendering.alpha; }

const std::vector<float>& Photo::pass(const std::string& name) const {
  const std::vector<PassImage>& passes = data_->rendering.passes;
  const auto found = std::ranges::find(passes, checked_name("pass", pass_names, name), &PassImage::pass);
  if (found == passes.end()) fail("pass: {} was not among the settings' passes", name);
  return found->values;
}

std::vector<std::string> Photo::save(const std::filesystem::path& path) const {
  Warnings warnings;
  check_output_format(path, data_->rendering.settings, warnings);
  write_rendering(path, data_->rendering);
  return warnings.list();
}

struct Tracer::Data {
  explicit Data(const SceneRequest& request)
      : thread_limit(request.threads ? limit_threads(*request.threads) : nullptr),
        inputs(request.inputs),
        device(request.device),
        shot(prepare_shot(request, found)),
        warnings(found.list()),
        renderer(shot.scene, device) {}

  std::shared_ptr<void> thread_limit;
  std::vector<std::string> inputs;
  Device device;
  Warnings found;
  Shot shot;
  std::vector<std::string> warnings;
  Renderer renderer;
  std::unique_ptr<Denoiser> denoiser;
};

Tracer::Tracer(const std::vector<std::string>& inputs, const TracerOptions& options)
    : data_(std::make_unique<Data>(loading_request(inputs, options))) {}
Tracer::Tracer(Tracer&& other) noexcept = default;
Tracer& Tracer::operator=(Tracer&& other) noexcept = default;
Tracer::~Tracer() = default;

Viewpoint Tracer::viewpoint() const {
  const Camera& camera = data_->shot.camera;
  return {to_point(camera.eye),     to_point(camera.target), to_point(camera.up),  camera.fov_degrees,
          camera.orthographic_size, camera.lens_radius,      camera.focus_distance};
}

PhotoSettings Tracer::settings() const {
  const RenderSettings& own = data_->shot.settings;
  std::vector<std::string> passes;
  for (const Pass pass : own.passes) passes.emplace_back(name_of(pass_names, pass));
  return {.width = own.width,
          .height = own.height,
          .samples = own.samples,
          .max_depth = own.max_depth,
          .seed = own.seed,
          .mode = std::string(name_of(render_modes, own.mode)),
          .passes = passes,
          .transparent = own.is_transparent,
          .denoise = own.denoises,
          .exposure = own.exposure,
          .tone_map = std::string(name_of(tone_maps, own.tone_map))};
}

const std::vector<std::string>& Tracer::warnings() const { return data_->warnings; }
std::string Tracer::device_name() const { return data_->device.name(); }

Photo Tracer::render(const Viewpoint& viewpoint, const PhotoSettings& settings,
                     const std::function<bool(double)>& on_progress) {
  const Camera camera = with_viewpoint(data_->shot.camera, viewpoint);
  const auto photo = std::make_shared<Photo::Data>();
  Rendering& rendering = photo->rendering;
  rendering.settings = with_photo_settings(data_->shot.settings, settings);
  if (const Device& device = data_->device; settings.denoise && !data_->denoiser)
    data_->denoiser =
        std::make_unique<Denoiser>(device.is_gpu() ? std::optional(device.backend().gpu_index()) : std::nullopt);

  RenderResult result = data_->renderer.render(camera, rendering.settings, {.on_progress = on_progress});
  PassResult found =
      data_->renderer.render_passes(camera, rendering.settings, rendering.settings.passes, settings.denoise);
  rendering.image = std::move(result.image);
  rendering.passes = std::move(found.images);
  if (rendering.settings.has_pass(Pass::Alpha)) rendering.passes.push_back({Pass::Alpha, result.alpha});
  if (settings.transparent) rendering.alpha = std::move(result.alpha);
  if (rendering.settings.noise == 0)  // it may have been ended early
    rendering.settings.samples = static_cast<uint32_t>(result.paths / rendering.image.pixels.size());
  rendering.metadata = describe_render(rendering.settings, camera, data_->inputs, data_->shot.scene->media());
  if (settings.denoise) {
    rendering.guide_albedo = std::move(found.guide_albedo);
    rendering.guide_normal = std::move(found.guide_normal);
    data_->denoiser->denoise(rendering);
    rendering.guide_albedo = rendering.guide_normal = {};
  }
  for (const Rgb& pixel : rendering.image.pixels) photo->rgb.insert(photo->rgb.end(), {pixel.x, pixel.y, pixel.z});
  return Photo(photo);
}

}  // namespace sundog
