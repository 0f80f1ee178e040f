#include "sundog/sundog.h"

#include "core/parallel.h"
#include "library/viewpoint.h"
#include "session/output/display_image.h"
#include "session/output/finishing.h"
#include "session/output/metadata.h"
#include "session/render_session.h"
#include "session/setup.h"

namespace sundog {
namespace {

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
  SettingTable for_inputs = settings_of(request);
  std::erase_if(for_inputs, [](const Setting& row) { return !is_input_setting(row); });
  set_flags(for_inputs, given.flags);
  set_setting(request, "ground", "true");  // so that its place is known to any render that wants it
  return request;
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
  if (const auto group = std::ranges::find(passes, name, &PassImage::name); group != passes.end()) return group->values;
  const auto found = std::ranges::find(passes, checked_name("pass", pass_names, name), &PassImage::pass);
  if (found == passes.end()) fail("pass: {} was not among the settings' passes", name);
  return found->values;
}

std::vector<std::string> Photo::save(const std::filesystem::path& path) const {
  Warnings warnings;
  check_output_format(path, data_->rendering.settings, warnings);
  std::vector<std::string> all = warnings.list();
  std::ranges::move(write_rendering(path, data_->rendering), std::back_inserter(all));
  return all;
}

struct Tracer::Data {
  explicit Data(const SceneRequest& request)
      : thread_limit(request.threads ? limit_threads(*request.threads) : nullptr),
        inputs(request.inputs),
        session(Device(request.device)),
        shot(prepare_shot(request, found)),
        warnings(found.list()) {
    session.commit(shot.scene);
  }

  std::shared_ptr<void> thread_limit;
  std::vector<std::string> inputs;
  RenderSession session;
  Warnings found;
  Shot shot;
  std::vector<std::string> warnings;
  std::unique_ptr<Denoiser> denoiser;
};

Tracer::Tracer(const std::vector<std::string>& inputs, const TracerOptions& options)
    : data_(std::make_unique<Data>(loading_request(inputs, options))) {}
Tracer::Tracer(Tracer&& other) noexcept = default;
Tracer& Tracer::operator=(Tracer&& other) noexcept = default;
Tracer::~Tracer() = default;

Viewpoint Tracer::viewpoint() const { return viewpoint_of(data_->shot.camera); }

PhotoSettings Tracer::settings() const {
  const RenderSettings& own = data_->shot.settings;
  std::vector<std::string> passes;
  passes.reserve(own.passes.size());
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
std::string Tracer::device_name() const { return data_->session.device().name(); }

Photo Tracer::render(const Viewpoint& viewpoint, const PhotoSettings& settings,
                     const std::function<bool(double)>& on_progress) {
  const Camera camera = with_viewpoint(data_->shot.camera, viewpoint);
  Finishing finishing{.settings = with_photo_settings(data_->shot.settings, settings)};
  if (settings.denoise && !data_->denoiser)
    data_->denoiser = std::make_unique<Denoiser>(
        data_->session.device(), [data = data_.get()](const std::string& text) { data->warnings.push_back(text); });
  const DeviceFrames frames = data_->session.render({&camera, 1}, finishing.settings, on_progress);
  finishing.settings.samples = frames.samples.front();  // it may have been ended early
  finishing.metadata = describe_render(finishing.settings, camera, data_->inputs, data_->shot.scene->media());
  const auto photo = std::make_shared<Photo::Data>();
  photo->rendering = finish(frames, finishing, data_->denoiser.get());
  for (const Rgb& pixel : over_backdrop(photo->rendering).pixels)
    photo->rgb.insert(photo->rgb.end(), {pixel.x, pixel.y, pixel.z});
  return Photo(photo);
}

}  // namespace sundog
