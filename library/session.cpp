#include "sundog/session.h"

#include "core/parallel.h"
#include "formats/image/backdrop.h"
#include "library/arguments.h"
#include "library/arrays.h"
#include "library/frames_data.h"
#include "library/viewpoint.h"
#include "library/world_data.h"
#include "session/framing.h"
#include "session/option_checks.h"
#include "session/output/finishing.h"
#include "session/render_session.h"

namespace sundog {
namespace {

Image background_from(const ArrayView& array) {
  return to_linear(on_arguments([&] { return bitmap_from(array, "background"); }));
}

}  // namespace

struct Session::Data {
  Data(std::shared_ptr<World::Data> edited, const SceneRequest& request)
      : thread_limit(request.threads ? limit_threads(*request.threads) : nullptr),
        world(std::move(edited)),
        trees(request.bvh),
        session(Device(request.device)) {}

  /// The camera's flags go to `request`, which also gets the others.
  RenderSettings settings_with(const Properties& properties, SceneRequest* request = nullptr) {
    RenderSettings settings = committed.settings;
    std::optional<Image> picture;
    Properties flags;
    for (const Property& property : properties) {
      if (property.name == "light") refuse("light: this changes the scene, so it is an option of World::set_lighting");
      if (property.name == "background" && std::holds_alternative<ArrayView>(property.value)) {
        picture = background_from(std::get<ArrayView>(property.value));
      } else if (property.name == "keep") {
        set_properties({{"keep", "", bound(settings.kept_passes, some_of(pass_names))}}, {property});
      } else {
        flags.push_back(property);
      }
    }
    Overrides<RenderSettings> own;
    Overrides<RenderSettings>& given = request != nullptr ? request->render : own;
    SettingTable table = settings_of(given);
    camera_motion = {};
    SettingTable of_camera = settings_of(request != nullptr ? request->camera : camera_motion);
    std::erase_if(of_camera,
                  [&](const Setting& row) { return request == nullptr && !row.name.ends_with("-velocity"); });
    add_rows(table, of_camera);
    set_properties(table, flags);
    apply_settings(given, settings);
    if (picture) {
      settings.background = {.kind = Background::Kind::File,
                             .file = "array",
                             .plate = std::make_shared<Image>(fit_to_cover(*picture, settings.width, settings.height))};
    } else {
      std::error_code ignored;
      const auto time = std::filesystem::last_write_time(settings.background.file, ignored);
      if (settings.background.file == backdrop.file && time == backdrop_time)
        settings.background.plate = backdrop.plate;
      load_display_files(settings);
      backdrop = settings.background;
      backdrop_time = time;
    }
    warn_of_idle_settings(given, settings.mode, "settings", world->warnings);
    if (settings.slice.is_flat && !committed.settings.slice.is_flat)
      refuse("flat: this chooses a camera, so it is an option of World::load");
    if (settings.wants_ground && !ground) ground = ground_under(committed, ground_up(world->request, committed));
    settings.ground =
        ground && settings.wants_ground ? std::optional(ground->at_level(settings.ground_level)) : std::nullopt;
    if (settings.denoises && !denoiser)
      denoiser = std::make_unique<Denoiser>(
          session.device(), [this](const std::string& text) { world->warnings.add("denoise", "{}", text); });
    if (settings.needs_motion() && committed.sampled_frames.size() == 1)
      world->warnings.add("settings", "an input was read without its motion; the option keep-motion reads that too");
    return settings;
  }

  /// Commits again if the light or the shutter is another. `wanted` differs from the committed lighting in its axes at
  /// most.
  void prepare(const EnvironmentEdit& wanted, const RenderSettings& settings) {
    if (wanted.axes == light_axes && session.scene()->flat().suits(settings)) return;
    Scene scene = committed;
    scene.settings = settings;
    if (!(wanted.axes == lighting.axes)) world->environments.apply({.environment = wanted}, scene, "", world->warnings);
    session.commit(scene, world->warnings, {trees});
    light_axes = wanted.axes;
  }

  template <class Given, class Convert>
  Frames render(const std::vector<Given>& cameras, const Convert& convert, const Properties& properties,
                const OnProgress& on_progress) {
    RenderSettings own = settings_with(properties);
    std::vector<Camera> views;
    try {
      for (const Given& camera : cameras) views.push_back(convert(committed.camera.value_or(Camera{}), camera));
    } catch (const Error& error) {
      refuse("cameras[{}].{}", views.size(), error.what());
    }
    for (Camera& view : views) camera_motion.apply(view);
    prepare(lighting, own);
    DeviceFrames frames = session.render(views, own, on_progress);
    return finish_frames(std::move(frames), std::move(own), std::move(views));
  }

  /// Denoises the images if the settings say so.
  Frames finish_frames(DeviceFrames frames, RenderSettings settings, std::vector<Camera> cameras) {
    Metadata of_denoiser;
    if (settings.denoises) {
      for (size_t i = 0; i < frames.count; ++i) denoiser->denoise(frames.part(i, 1), settings.is_cut_out());
      of_denoiser.push_back(denoiser_record(*denoiser));
    }
    if (settings.needs_objects() && !objects)
      objects = list_objects(committed, session.scene()->flat().medium_labels());
    return Frames(std::make_shared<Frames::Data>(Frames::Data{session.device(), std::move(frames), std::move(settings),
                                                              std::move(cameras), world->request.inputs,
                                                              committed.media, std::move(of_denoiser), objects}));
  }

  std::shared_ptr<void> thread_limit;
  std::shared_ptr<World::Data> world;
  BvhChoice trees;
  RenderSession session;
  Scene committed;
  std::optional<Ground> ground;  ///< Under that, once a render has wanted one.
  ObjectList objects;            ///< The same.
  Background backdrop;           ///< The last, whose file is not read again until it changes.
  std::filesystem::file_time_type backdrop_time;
  EnvironmentEdit lighting;  ///< What the commit added.
  Transform light_axes;      ///< Those that the device has.
  std::unique_ptr<Denoiser> denoiser;
  Overrides<Camera> camera_motion;  ///< From the last settings.

  // Of the image that is being refined.
  Camera refined_camera;
  RenderSettings refined_settings;
};

Session::Session(World& world, const Properties& options) {
  for (const Property& option : options) {
    if (!is_session_option(option)) refuse("{}: a session's options are device, bvh and threads", option.name);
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
  EnvironmentEdit lighting;
  Scene scene = world.assemble(&lighting);
  data_->session.commit(scene, world.warnings, {data_->trees});
  world.scene.settle();
  data_->committed = std::move(scene);
  data_->lighting = lighting;
  data_->light_axes = lighting.axes;
  data_->ground.reset();
  data_->objects.reset();
}

Frames Session::render(const std::vector<Viewpoint>& cameras, const Properties& settings,
                       const OnProgress& on_progress) {
  return data_->render(cameras, with_viewpoint, settings, on_progress);
}

Frames Session::render_views(const std::vector<View>& cameras, const Properties& settings,
                             const OnProgress& on_progress) {
  return data_->render(cameras, with_view, settings, on_progress);
}

Frames Session::render_framed(const Properties& settings, const OnProgress& on_progress) {
  SceneRequest request;
  RenderSettings own = data_->settings_with(settings, &request);
  std::vector cameras{data_->world->framed_camera(request, data_->committed, own)};
  data_->prepare(seen_from(cameras.front(), data_->lighting), own);
  DeviceFrames frames = data_->session.render(cameras, own, on_progress);
  return data_->finish_frames(std::move(frames), std::move(own), std::move(cameras));
}

void Session::restart(const Viewpoint& camera, const Properties& settings) {
  Camera view = on_arguments([&] { return with_viewpoint(data_->committed.camera.value_or(Camera{}), camera); });
  RenderSettings own = data_->settings_with(settings);
  data_->camera_motion.apply(view);
  data_->prepare(data_->lighting, own);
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
