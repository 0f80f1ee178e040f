#include "app/viewer/viewer_state.h"

#include <algorithm>
#include <utility>

#include "app/messages.h"
#include "app/viewer/navigation.h"
#include "core/planned_outputs.h"
#include "formats/scene_file/scene_file_parts.h"
#include "session/output/files.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

constexpr size_t max_undo_steps = 500;
constexpr double longest_skip_seconds = 0.5;

}  // namespace

ViewerState::ViewerState(const SceneOptions& options, std::function<void()> wake)
    : options_(options), wake_(std::move(wake)), starting_device_(options_) {
  start_load([this] { return open_scene(options_.request, starting_device_, load_step_); }, true);
}

void ViewerState::start_load(std::function<std::shared_ptr<LoadedScene>()> load, bool is_new_scene) {
  is_new_scene_ = is_new_scene;
  load_watch_ = {};
  loading_ = std::async(std::launch::async, std::move(load));
}

void ViewerState::open(const std::vector<std::string>& inputs) { waiting_inputs_ = inputs; }

std::string_view ViewerState::load_step() const {
  constexpr std::string_view names[] = {"Reading", "Building", "Uploading"};
  return names[static_cast<size_t>(load_step_.load())];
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
    // The document goes back to what is shown, so that it can be saved.
    if (loading_frame_ != scene_->document.load.frame && frames_.size() > 1) std::erase(frames_, loading_frame_);
    document.load = scene_->document.load;
    tried_key_ = loading_key(document);
    return;
  }
  if (is_new_scene_) {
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
    loaded->cameras = scene_->cameras;
  }
  if (is_new_scene_) files_read_.clear();
  files_read_.insert(loaded->scene.files.begin(), loaded->scene.files.end());
  scene_ = std::move(loaded);
  select(!is_new_scene_ && exists(selection_) ? selection_ : Selection{});
  if (!render_thread_) render_thread_ = std::make_unique<RenderThread>(device_.emplace(starting_device_.get()), wake_);
}

bool ViewerState::exists(const Selection& selection) const {
  const Scene& scene = scene_->scene;
  return selection.is_volume() ? selection.medium < scene.media.size() && scene.media[selection.medium].grid
                               : selection.object < scene.objects.size() &&
                                     selection.shape < scene.objects[selection.object].shapes.size();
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
  if (is_loading() && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) take_load();
  if (!is_loading() && !waiting_inputs_.empty()) {
    const Overrides<RenderSettings>& first = options_.request.render;
    SceneRequest request{.inputs = std::exchange(waiting_inputs_, {}),
                         .load = {.raw = options_.request.load.raw, .confine = options_.request.load.confine},
                         .render = first.only({"spp", "max-depth", "ground", "denoise"})};
    request.render.set("size", fmt::format("{}x{}", max(width, 1), max(height, 1)));
    if (scene_) request.render.set("denoise", fmt::format("{}", document.denoises));
    start_load([this, request] { return open_scene(request, starting_device_, load_step_); }, true);
  }
  if (!scene_) return;
  render_thread_->set_paused(width <= 0 || height <= 0);
  if (width <= 0 || height <= 0) return;
  document.settings.width = width;
  document.settings.height = height;
  document.load.keeps_signs |= document.settings.mode == RenderMode::Slice && !scene_->scene.grids.empty();
  request_ = render_thread_->submit(scene_, document);
  follow_renderer();
  write_pending_image();
  play();
  if (!is_loading() && loading_key(document) != tried_key_) {
    tried_key_ = loading_key(document);
    loading_frame_ = document.load.frame;
    start_load([this, wanted = document] { return reload_scene(wanted, starting_device_, load_step_); }, false);
  }
  if (!is_editing && history_key(document) != history_key(committed_)) {
    if (undo_.size() == max_undo_steps) undo_.erase(undo_.begin());
    undo_.push_back(std::exchange(committed_, document));
    redo_.clear();
  }
}

bool ViewerState::shows_document() const {
  return frame_.request == request_ && !frame_.is_reduced &&
         frame_.is_denoised == (document.denoises && !is_flat(document.settings.mode));
}

void ViewerState::switch_denoiser(bool is_on) { document.denoises = is_on && attempt(require_denoiser); }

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
  document.denoises = now.denoises;
  document.load.frame = now.load.frame;
  document.load.model.seconds = now.load.model.seconds;
  committed_ = document;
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
}

bool ViewerState::save_scene(const Path& path) {
  return attempt([&] {
    if (!scene_) fail("there is no scene to save");
    if (!is_scene_file(path) || is_gzip_name(path)) fail("{}: a scene's name must end in .json", path.string());
    require_spared_by(path);
    write_file(path, scene_file_text(document, path.parent_path()));
    saved_key_ = history_key(document);
    scene_path_ = path;
    notice = "Saved " + path.string();
  });
}

void ViewerState::save_image(const Path& path) {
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
    finishing.metadata = describe_render(finishing.settings, document.camera, document.inputs);
    if (saved.is_denoised) finishing.metadata.emplace_back("sundog:denoiser", "Open Image Denoise, as a preview");
    finish_image(path, saved.image, finishing, nullptr);
    print_warnings(warnings);
    notice = fmt::format("Saved {}, at {} of {} samples", path.string(), saved.samples, document.settings.samples);
  });
}

std::optional<Pick> ViewerState::pick_at(Vec2 pixel) const {
  // The frame may be of the scene before.
  const auto found = frame_.scene ? pick(*frame_.scene, document.camera, document.settings, pixel) : std::nullopt;
  return found && exists(found->selection) ? found : std::nullopt;
}

void ViewerState::select(const Selection& selection) {
  selection_ = selection;
  selection_bounds_ = {};
  if (selection_ == Selection{}) return;
  for (const Vec3d& point : outline_of(scene_->scene, selection_)) selection_bounds_.grow(point);
}

void ViewerState::frame_selection() {
  if (scene_)
    sundog::frame(document.camera, outline_of(scene_->scene, selection_),
                  static_cast<double>(document.settings.width) / document.settings.height);
}

void ViewerState::choose_camera(const Camera& camera) {
  // A saved scene traces its camera's medium from the last input's, so that one stays.
  const Camera before = std::exchange(document.camera, camera);
  document.camera.medium = before.medium;
  document.camera.medium_anchor = before.medium_anchor;
}

void ViewerState::choose_content(std::string& choice, const std::string& chosen) {
  if (std::exchange(choice, chosen) != chosen) document.edits.materials.clear();
}

Medium ViewerState::edited_medium(uint32_t index) const {
  Medium medium = scene_->scene.media.at(index);
  if (const auto edit = document.edits.volumes.find(index); edit != document.edits.volumes.end())
    edit->second.apply(medium);
  return medium;
}

}  // namespace sundog
