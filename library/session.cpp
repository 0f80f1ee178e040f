#include "sundog/session.h"

#include "core/parallel.h"
#include "library/viewpoint.h"
#include "library/world_data.h"
#include "session/framing.h"
#include "session/option_checks.h"
#include "session/output/finishing.h"
#include "session/output/metadata.h"
#include "session/render_session.h"

namespace sundog {

struct Frames::Data {
  ArrayView view(const void* values, int channels) const {
    const int64_t row = int64_t{frames.width} * channels;
    return {.data = values,
            .shape = {static_cast<int64_t>(frames.count), frames.height, frames.width, channels},
            .strides = {frames.height * row, row, channels, 1},
            .gpu = device.backend().gpu_index(),
            .owner = frames.memory};
  }

  Device device;
  DeviceFrames frames;
  RenderSettings settings;
  std::vector<Camera> cameras;
  std::vector<std::string> inputs;
  std::vector<Medium> media;
  Metadata of_denoiser;
};

Frames::Frames(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

size_t Frames::size() const { return data_->frames.count; }

uint32_t Frames::samples(size_t index) const {
  if (index >= size()) fail("index: there is no image {}; there are {}", index, size());
  return data_->frames.samples[index];
}

ArrayView Frames::rgb() const { return data_->view(data_->frames.color.data, 3); }

ArrayView Frames::pass(const std::string& name) const {
  const std::optional<Pass> pass = find_named(pass_names, name);
  if (!pass) fail("name: expected one of {}, not {}", list_names(pass_names), quote(name));
  if (!(pass == Pass::Alpha ? data_->settings.has_alpha() : data_->settings.has_pass(*pass)))
    fail("name: the setting aov did not ask for {}", name);
  DeviceFrames frames = data_->frames;
  return data_->view((pass == Pass::Alpha ? frames.alpha : frames.passes[*pass]).data, channel_count(*pass));
}

std::vector<std::string> Frames::save(size_t index, const std::filesystem::path& path) const {
  const auto& [device, frames, asked, cameras, inputs, media, of_denoiser] = *data_;
  RenderSettings settings = asked;
  settings.samples = samples(index);
  Finishing finishing{.settings = settings,
                      .metadata = describe_render(settings, cameras[index], inputs, media),
                      .color_bar = settings.has_color_bar ? color_bar_for(media, settings) : std::nullopt};
  finishing.metadata.insert(finishing.metadata.end(), of_denoiser.begin(), of_denoiser.end());
  Warnings warnings;
  check_finishing(finishing, path, warnings);
  finish_image(path, frames.read_film(index), frames.read_passes(index), finishing, nullptr);
  return warnings.list();
}

struct Session::Data {
  Data(std::shared_ptr<World::Data> edited, const SceneRequest& request)
      : thread_limit(request.threads ? limit_threads(*request.threads) : nullptr),
        world(std::move(edited)),
        trees(request.bvh),
        session(Device(request.device)) {}

  RenderSettings settings_with(const Properties& properties) {
    Overrides<RenderSettings> given;
    set_properties(settings_of(given), properties);
    RenderSettings settings = committed.settings;
    if (const auto mode = given.get(&RenderSettings::mode)) settings.choose_mode(*mode);
    given.apply(settings);
    warn_of_idle_settings(given, settings.mode, "settings", world->warnings);
    if (settings.slice.is_flat && !committed.settings.slice.is_flat)
      fail("flat: this chooses a camera, so it is an option of World::load");
    if (settings.wants_ground && !ground) ground = ground_under(committed, ground_up(world->request, committed));
    settings.ground = settings.wants_ground ? ground : std::nullopt;
    if (settings.denoises && !denoiser)
      denoiser = make_denoiser(session.device(),
                               [this](const std::string& text) { world->warnings.add("denoise", "{}", text); });
    return settings;
  }

  Camera camera_at(const Viewpoint& viewpoint) const {
    return with_viewpoint(committed.camera.value_or(Camera{}), viewpoint);
  }

  /// Denoises the images if the settings say so.
  Frames finish_frames(DeviceFrames frames, RenderSettings settings, std::vector<Camera> cameras) {
    Metadata of_denoiser;
    for (size_t i = 0; settings.denoises && i < frames.count; ++i) {
      Rendering denoised = finish(frames.read_film(i), frames.read_passes(i), {settings}, denoiser.get());
      frames.write_film({std::move(denoised.image), std::move(denoised.alpha)}, i);
      of_denoiser = std::move(denoised.metadata);
    }
    return Frames(std::make_shared<Frames::Data>(Frames::Data{session.device(), std::move(frames), std::move(settings),
                                                              std::move(cameras), world->request.inputs,
                                                              committed.media, std::move(of_denoiser)}));
  }

  std::shared_ptr<void> thread_limit;
  std::shared_ptr<World::Data> world;
  BvhChoice trees;
  RenderSession session;
  Scene committed;
  std::optional<Ground> ground;  ///< Under that, once a render has wanted one.
  std::unique_ptr<Denoiser> denoiser;

  // Of the image that is being refined.
  Camera refined_camera;
  RenderSettings refined_settings;
};

Session::Session(World& world, const Properties& options) {
  for (const Property& option : options) {
    if (!is_session_option(option)) fail("{}: a session's options are device, bvh and threads", option.name);
  }
  SceneRequest request;
  set_properties(settings_of(request), options);
  data_ = std::make_unique<Data>(world.data_, request);
  commit();
}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

void Session::commit() {
  World::Data& world = *data_->world;
  Scene scene = world.assemble();
  data_->session.commit(scene, world.warnings, {data_->trees});
  world.scene.settle();
  data_->committed = std::move(scene);
  data_->ground.reset();
}

Frames Session::render(const std::vector<Viewpoint>& cameras, const Properties& settings,
                       const OnProgress& on_progress) {
  RenderSettings own = data_->settings_with(settings);
  std::vector<Camera> views;
  try {
    for (const Viewpoint& camera : cameras) views.push_back(data_->camera_at(camera));
  } catch (const Error& error) {
    fail("cameras[{}].{}", views.size(), error.what());
  }
  DeviceFrames frames = data_->session.render(views, own, on_progress);
  return data_->finish_frames(std::move(frames), std::move(own), std::move(views));
}

void Session::restart(const Viewpoint& camera, const Properties& settings) {
  const Camera view = data_->camera_at(camera);
  RenderSettings own = data_->settings_with(settings);
  data_->session.restart(view, own);
  data_->refined_camera = view;
  data_->refined_settings = std::move(own);
}

Frames Session::refine(uint32_t samples, const OnProgress& on_progress) {
  RenderSession& session = data_->session;
  session.refine(checked_number("samples", samples, 1, max_samples), on_progress);
  DeviceFrames frames = session.develop_with_passes();
  return data_->finish_frames(std::move(frames), data_->refined_settings, {data_->refined_camera});
}

std::string Session::device_name() const { return data_->session.device().name(); }
size_t Session::device_bytes() const { return data_->session.device_bytes(); }

}  // namespace sundog
