#include "app/viewer/viewer_state.h"

#include <algorithm>
#include <utility>

#include "app/messages.h"
#include "app/viewer/navigation.h"
#include "core/planned_outputs.h"
#include "formats/image/backdrop.h"
#include "formats/scene_file/scene_file_output.h"
#include "formats/scene_file/scene_file_parts.h"
#include "scene/arrangement.h"
#include "session/output/files.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

constexpr size_t max_undo_steps = 500;
constexpr double longest_skip_seconds = 0.5;

}  // namespace

ViewerState::ViewerState(SceneOptions options, ViewerSetup setup)
    : options_(std::move(options)), setup_(std::move(setup)), starting_device_(options_) {
  start_load(
      [this](LoadProgress& progress) {
        return open_scene(options_.request, setup_.saved_scenes, starting_device_, progress);
      },
      true);
}

void ViewerState::start_load(std::function<std::shared_ptr<LoadedScene>(LoadProgress&)> load, bool is_new_scene) {
  is_new_scene_ = is_new_scene;
  load_watch_ = {};
  progress_ = std::make_shared<LoadProgress>();
  loading_ = std::async(std::launch::async, [load = std::move(load), progress = progress_] { return load(*progress); });
}

void ViewerState::open(const std::vector<std::string>& inputs) { waiting_inputs_ = inputs; }

void ViewerState::add(const std::vector<std::string>& inputs) {
  document.inputs.insert(document.inputs.end(), inputs.begin(), inputs.end());
  selects_last_input_ = true;
}

void ViewerState::replace_input(const std::string& old, const std::string& replacement) {
  const bool was_saved = !has_unsaved_edits();
  for (Document* known : {&document, &committed_, &renderable_}) std::ranges::replace(known->inputs, old, replacement);
  for (std::vector<Document>* history : {&undo_, &redo_}) {
    for (Document& step : *history) std::ranges::replace(step.inputs, old, replacement);
  }
  if (was_saved) saved_key_ = history_key(document);
  sequences_ = std::make_shared<Sequences>();
  files_read_.clear();
}

void ViewerState::cancel_load() {
  waiting_inputs_.clear();
  if (!is_loading()) return;
  progress_->is_cancelled = true;
  cancelled_.push_back(std::move(loading_));
  is_playing = false;
  notice = "The load was cancelled";
  if (is_new_scene_) return;
  sequences_ = std::make_shared<Sequences>();
  keep_shown_inputs();
}

/// The document goes back to what is shown, so that it can be saved.
void ViewerState::keep_shown_inputs() {
  document.inputs = scene_->document.inputs;
  document.load = scene_->document.load;
  tried_key_ = loading_key(document);
  selects_last_input_ = false;
}

std::string_view ViewerState::load_step() const {
  constexpr std::string_view names[] = {"Reading", "Building", "Uploading"};
  return names[static_cast<size_t>(progress_->step.load())];
}

bool ViewerState::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    error = "out of memory";
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  say("sundog: error: {}", error);
  return false;
}

void ViewerState::take_load() {
  std::shared_ptr<LoadedScene> loaded;
  if (!attempt([&] { loaded = loading_.get(); })) {
    if (!scene_ || is_new_scene_) return;
    if (loading_frame_ != scene_->document.load.frame && frames_.size() > 1) std::erase(frames_, loading_frame_);
    return keep_shown_inputs();
  }
  if (!device_)
    render_thread_ =
        std::make_unique<RenderThread>(device_.emplace(starting_device_.get()), setup_.wake, setup_.answer_seconds);
  if (is_new_scene_) {
    loaded->document.denoises_motion =
        scene_ ? document.denoises_motion : setup_.denoises_motion.value_or(device()->is_gpu());
    sequences_ = loaded->document.load.sequences;
    selection.clear();
    renderable_ = committed_ = document = loaded->document;
    frames_ = loaded->frames;
    saved_key_ = history_key(document);
    tried_key_ = loading_key(document);
    scene_path_ = loaded->saved_as;
    undo_.clear();
    redo_.clear();
    is_playing = false;
    if (document.load.model.frames_per_second) frames_per_second = static_cast<float>(document.load.model.frame_rate());
    error.clear();
    for (const std::string& warning : loaded->warnings) print_warning(warning);
  } else {
    if (loaded->frames != scene_->frames) frames_ = loaded->frames;
    loaded->axes = scene_->axes;
    loaded->size = scene_->size;
    loaded->first_camera = scene_->first_camera;
    follow_camera(loaded->scene, document.followed_camera, document.camera);
    if (const size_t inputs = loaded->document.inputs.size(); inputs > scene_->document.inputs.size()) {
      print_warnings(loaded->warnings);
      if (const PartTree& parts = loaded->assembly->parts;
          std::exchange(selects_last_input_, false) && inputs <= parts.roots().size())
        selection = parts[parts.roots()[inputs - 1]].name;
    }
  }
  if (is_new_scene_) files_read_.clear();
  files_read_.insert(loaded->scene.files.begin(), loaded->scene.files.end());
  scene_ = std::move(loaded);
  assembly_ = scene_->assembly;
  boxed_part_.reset();
}

/// Fills in what a scene file would otherwise leave to be chosen when it is rendered.
void ViewerState::complete_document() {
  std::erase_if(document.edits.parts, [](const auto& entry) { return entry.second.empty(); });  // panels leave these
  if (!assembly_->suits(document.edits)) {
    Warnings repeated;
    assembly_ = std::make_shared<const Assembly>(scene_->scene, document.edits, "", repeated);
  }
  attempt([this] { assembly_->pin_ground(document); });
  EnvironmentEdit& light = document.edits.environment;
  if (light.source == LightSource::Scene && !assembly_->scene.environment && assembly_->scene.needs_environment())
    light.source = LightSource::Softbox;
}

/// An edit that cannot be rendered is taken back.
void ViewerState::follow_renderer() {
  frame_ = render_thread_->frame();
  if (frame_.request == request_) renderable_ = document;
  const std::string failure = render_thread_->error();
  if (failure == std::exchange(render_error_, failure) || failure.empty()) return;
  attempt([&] { throw Error(failure); });
  if (history_key(document) == history_key(renderable_)) return;
  if (can_undo() && history_key(undo_.back()) == history_key(renderable_)) undo_.pop_back();
  restore(renderable_);
}

int64_t ViewerState::timeline_frame() const {
  const ModelOptions& model = document.load.model;
  return document.load.frame.value_or(last_frame(model.seconds.value_or(0), model.frame_rate()));
}

void ViewerState::go_to_frame(int64_t frame) {
  document.load.frame = frame;
  document.load.model.seconds.reset();
}

/// An animation drops frames to keep its pace. A sequence of files shows every one.
void ViewerState::play() {
  if (!is_playing) play_watch_ = {};
  if (!is_playing || frames_.empty() || is_loading() || frame_.request != request_ ||
      play_watch_.seconds() * frames_per_second < 1)
    return;
  const double late = play_watch_.seconds();
  const int64_t dropped = is_animated() && late < longest_skip_seconds ? std::llround(late * frames_per_second) - 1 : 0;
  const auto next = std::ranges::upper_bound(frames_, timeline_frame() + dropped);
  go_to_frame(next == frames_.end() ? frames_.front() : *next);
  play_watch_ = {};
}

void ViewerState::update(int width, int height, bool is_editing) {
  if (Camera followed = document.camera;
      scene_ && follow_camera(scene_->scene, document.followed_camera, followed) &&
      !(followed.eye == document.camera.eye && followed.target == document.camera.target &&
        followed.fov_degrees == document.camera.fov_degrees &&
        followed.orthographic_size == document.camera.orthographic_size))
    document.followed_camera.clear();
  if (scene_ && document.followed_camera.empty() && !(document.camera.eye == scene_->first_camera.eye))
    document.camera.motion = nullptr;
  const auto has_ended = [](const Load& load) {
    return load.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  std::erase_if(cancelled_, has_ended);
  if (is_loading() && has_ended(loading_)) take_load();
  if (!is_loading() && !waiting_inputs_.empty()) {
    const Overrides<RenderSettings>& first = options_.request.render;
    SceneRequest request{.inputs = std::exchange(waiting_inputs_, {}),
                         .load = {.raw = options_.request.load.raw, .confine = options_.request.load.confine},
                         .render = first.only({"spp", "max-depth", "ground", "denoise"})};
    request.render.set("size", fmt::format("{}x{}", max(width, 1), max(height, 1)));
    if (scene_) request.render.set("denoise", fmt::format("{}", document.denoises));
    start_load(
        [this, request](LoadProgress& progress) {
          return open_scene(request, SavedScenes::Reopened, starting_device_, progress);
        },
        true);
  }
  if (!scene_) return;
  render_thread_->set_paused(width <= 0 || height <= 0);
  if (width <= 0 || height <= 0) return;
  document.settings.width = width;
  document.settings.height = height;
  complete_document();
  document.load.keeps_signs |= document.settings.mode == RenderMode::Slice && !scene_->scene.grids.empty();
  const bool denoises_motion = document.denoises_motion;
  document.denoises_motion &= !pending_image_;  // a file gets the true image
  request_ = render_thread_->submit(scene_, assembly_, document);
  document.denoises_motion = denoises_motion;
  follow_renderer();
  write_pending_image();
  play();
  if (!is_loading() && loading_key(document) != tried_key_) {
    tried_key_ = loading_key(document);
    loading_frame_ = document.load.frame;
    document.load.sequences = sequences_;
    start_load(
        [this, wanted = document](LoadProgress& progress) { return reload_scene(wanted, starting_device_, progress); },
        false);
  }
  // An input that is being added is a step only once it has loaded.
  if (!is_editing && (document.inputs == committed_.inputs || !is_loading()) &&
      history_key(document) != history_key(committed_)) {
    if (undo_.size() == max_undo_steps) undo_.erase(undo_.begin());
    undo_.push_back(std::exchange(committed_, document));
    redo_.clear();
  }
}

bool ViewerState::shows_document() const {
  return frame_.request == request_ && !frame_.is_reduced &&
         frame_.is_denoised == (document.denoises && !is_flat(document.settings.mode));
}

void ViewerState::switch_denoiser(bool& which, bool is_on) { which = is_on && attempt(require_denoiser); }

bool ViewerState::is_converged() const {
  return scene_ && !is_loading() && waiting_inputs_.empty() && shows_document() &&
         frame_.samples == document.settings.samples;
}

void ViewerState::restore(const Document& other) {
  const Document now = std::exchange(document, other);
  document.camera.eye = now.camera.eye;
  document.camera.target = now.camera.target;
  document.camera.up = now.camera.up;
  document.camera.orthographic_size = now.camera.orthographic_size;
  document.followed_camera = now.followed_camera;
  document.denoises = now.denoises;
  document.denoises_motion = now.denoises_motion;
  document.load.frame = now.load.frame;
  document.load.model.seconds = now.load.model.seconds;
  committed_ = document;
  boxed_part_.reset();
}

void ViewerState::undo() {
  if (!can_undo()) return;
  redo_.push_back(document);
  restore(undo_.back());
  undo_.pop_back();
}

void ViewerState::redo() {
  if (!can_redo()) return;
  undo_.push_back(document);
  restore(redo_.back());
  redo_.pop_back();
}

void ViewerState::require_spared_by(const Path& output) const {
  const PlannedOutputs outputs{output};
  outputs.require_all_spared(files_read_);
  outputs.require_spared(document.edits.environment.file);
  outputs.require_spared(document.settings.background.file);
}

std::string ViewerState::scene_to_save(const Path& folder) {
  saved_inputs.insert(document.inputs.begin(), document.inputs.end());
  for (const std::string& input : document.inputs) {
    if (const std::string name = path_from(folder.empty() ? "." : folder, input); as_utf8(name) != name)
      print_warning(error = fmt::format("{}: a scene file cannot hold a name that is not UTF-8. Rename the file, and "
                                        "correct its name in the saved scene",
                                        printable(name)));
  }
  return scene_file_text(document, folder);
}

bool ViewerState::save_scene(const Path& path) {
  return attempt([&] {
    if (!scene_) fail("there is no scene to save");
    if (!is_scene_file(path) || is_gzip_name(path)) fail("{}: a scene's name must end in .json", path.string());
    require_spared_by(path);
    write_file(path, scene_to_save(path.parent_path()));
    saved_key_ = history_key(document);
    scene_path_ = path;
    notice = "Saved " + path.string();
  });
}

void ViewerState::save_image(const Path& path, const std::function<void()>& then) {
  after_image_ = then;
  pending_image_ = path;
  notice = "Saving " + path.string();
}

void ViewerState::write_pending_image() {
  if (!pending_image_ || (!shows_document() && render_error_.empty())) return;
  const Path path = std::exchange(pending_image_, std::nullopt).value_or("");
  attempt([&] {
    if (!frame_.scene) fail("there is no image yet");
    require_spared_by(path);
    const RenderedFrame saved = render_thread_->frame();
    Warnings warnings;
    Finishing finishing{.settings = document.settings,
                        .color_bar = color_bar_to_draw(path, saved.scene->flat().media(), document.settings, warnings)};
    finishing.settings.samples = saved.samples;
    finishing.settings.ground = saved.ground;
    load_display_files(finishing.settings);
    finishing.metadata = describe_render(finishing.settings, document.camera, document.inputs);
    if (saved.is_denoised) finishing.metadata.emplace_back("sundog:denoiser", "Open Image Denoise, as a preview");
    finish_image(path, saved.image, finishing, nullptr);
    print_warnings(warnings);
    notice = fmt::format("Saved {}, at {} of {} samples", path.string(), saved.samples, document.settings.samples);
    if (after_image_) after_image_();
  });
}

std::optional<Pick> ViewerState::pick_at(Vec2 pixel) const {
  return frame_.scene ? pick(*frame_.scene, *frame_.assembly, document.camera, document.settings, pixel) : std::nullopt;
}

const Boxd& ViewerState::selection_box() const {
  const Part* const part = selected();
  if (part != nullptr && boxed_part_ == selection) return selection_box_;
  boxed_part_ = part != nullptr ? std::optional(selection) : std::nullopt;
  selection_box_ = {};
  if (part == nullptr) return selection_box_;
  for (const Vec3d& point : outline_of(*part, assembly_->parts, assembly_->scene, document.edits))
    selection_box_.grow(point);
  return selection_box_;
}

void ViewerState::frame_selection() {
  if (!scene_) return;
  const PartTree& parts = assembly_->parts;
  std::vector<Vec3d> points;
  const auto take = [&](const Part& part) {
    const Transform to_world = placement_below(nullptr, part, parts, document.edits);
    for (const Vec3d& point : outline_of(part, parts, assembly_->scene, document.edits))
      points.push_back(to_world.point(point));
  };
  if (const Part* const part = selected() != nullptr ? selected() : parts.find(document.edits.isolated)) {
    take(*part);
  } else {
    for (const uint32_t root : parts.roots()) {
      if (!assembly_->is_lamp(parts[root]) && !is_removed(parts[root], parts, document.edits)) take(parts[root]);
    }
  }
  if (points.size() == 1) return pan_to(document.camera, points.front());
  sundog::frame(document.camera, points, static_cast<double>(document.settings.width) / document.settings.height);
}

void ViewerState::choose_camera(const Camera& camera, const std::string& name) {
  document.followed_camera = is_animated() ? name : "";
  // A saved scene traces its camera's medium from the last input's, so that one stays.
  const Camera before = std::exchange(document.camera, navigable(camera, scene_->size));
  document.camera.medium = before.medium;
  document.camera.medium_anchor = before.medium_anchor;
}

void ViewerState::choose_content(std::string& choice, const std::string& chosen) {
  if (std::exchange(choice, chosen) != chosen) document.edits.materials.clear();
}

Medium ViewerState::edited_medium(const Part& volume) const {
  Medium medium = assembly_->scene.media.at(volume.index);
  if (const auto edit = document.edits.volumes.find(volume.name); edit != document.edits.volumes.end())
    edit->second.apply(medium);
  return medium;
}

}  // namespace sundog
