// The viewer's state, and all that can be done to it. It knows nothing of windows or panels.
#pragma once

#include <set>

#include "app/viewer/picking.h"
#include "app/viewer/render_thread.h"

namespace sundog {

class ViewerState {
 public:
  /// Starts to open the inputs. `wake` is called from other threads when there is something new to show.
  ViewerState(const SceneOptions& options, std::function<void()> wake);

  /// Takes in finished loads, and passes changes of the document on. While `is_editing`, as during a drag, they add
  /// to one step of the history.
  void update(int width, int height, bool is_editing);

  /// The present scene stays until the new one is ready, and for good if that fails.
  void open(const std::vector<std::string>& inputs);
  bool is_loading() const { return loading_.valid(); }
  /// Whether another scene is about to replace this one.
  bool is_opening() const { return (is_loading() && is_new_scene_) || !waiting_inputs_.empty(); }
  std::string_view load_step() const;
  /// Of the steps.
  float load_share() const { return (static_cast<float>(load_step_.load()) + 0.5f) / 3; }
  double load_seconds() const { return load_watch_.seconds(); }

  /// Null until the first scene is ready.
  const LoadedScene* scene() const { return scene_.get(); }
  RenderThread* render_thread() { return render_thread_.get(); }
  const Device* device() const { return device_ ? &*device_ : nullptr; }
  const RenderedFrame& frame() const { return frame_; }
  /// The number of the request that shows the document.
  uint64_t request() const { return request_; }
  /// Of the scene's sequences, less those that were found to be broken.
  const std::vector<int64_t>& frames() const { return frames_; }
  /// The frame of those that is shown, or is nearest to the moment that is.
  int64_t timeline_frame() const;
  void go_to_frame(int64_t frame);
  /// Whether the frame shows the document as it is now, at all of its samples.
  bool is_converged() const;
  /// If the library is missing, it stays off and `error` says how to get it.
  void switch_denoiser(bool is_on);

  bool can_undo() const { return !undo_.empty(); }
  bool can_redo() const { return !redo_.empty(); }
  void undo();
  void redo();
  bool has_unsaved_edits() const { return scene_ && history_key(document) != saved_key_; }

  // These report their outcome in `notice` or `error`.
  bool attempt(const std::function<void()>& work);
  bool save_scene(const Path& path);
  /// In the first update that finds a frame of the full size that shows the document.
  void save_image(const Path& path);
  const std::optional<Path>& scene_path() const { return scene_path_; }

  /// Throws if the scene is made from this file, in any frame that has been shown.
  void require_spared_by(const Path& output) const;

  std::optional<Pick> pick_at(Vec2 pixel) const;
  void select(const Selection& selection);
  const Selection& selection() const { return selection_; }
  const Boxd& selection_bounds() const { return selection_bounds_; }
  void frame_selection();
  void choose_camera(const Camera& camera);
  /// Of a glTF file's scenes or variants. Edits of materials are dropped, since the numbers now stand for others.
  void choose_content(std::string& choice, const std::string& chosen);
  /// With the document's edits.
  Medium edited_medium(uint32_t index) const;

  Document document;
  bool is_playing = false;
  float frames_per_second = 24;
  std::string notice, error;

 private:
  void start_load(std::function<std::shared_ptr<LoadedScene>()> load, bool is_new_scene);
  void take_load();
  void play();
  bool is_animated() const { return animation_seconds(scene_->scene.models) > 0; }
  bool shows_document() const;
  void follow_renderer();
  void write_pending_image();
  bool exists(const Selection& selection) const;
  void restore(const Document& other);

  SceneOptions options_;
  std::function<void()> wake_;
  StartingDevice starting_device_;
  std::optional<Device> device_;
  std::shared_ptr<LoadedScene> scene_;
  std::unique_ptr<RenderThread> render_thread_;
  RenderedFrame frame_;
  uint64_t request_ = 0;
  std::string render_error_;
  Document renderable_;  ///< The last that gave a frame.
  std::optional<Path> pending_image_;
  std::vector<int64_t> frames_;
  std::optional<int64_t> loading_frame_;

  std::atomic<LoadStep> load_step_ = LoadStep::Reading;
  Stopwatch load_watch_, play_watch_;
  bool is_new_scene_ = false;
  std::vector<std::string> waiting_inputs_;
  std::string tried_key_;  ///< Of the last load, whether or not it failed.

  std::vector<Document> undo_, redo_;
  Document committed_;
  std::string saved_key_;
  std::optional<Path> scene_path_;
  std::set<Path> files_read_;
  Selection selection_;
  Boxd selection_bounds_;
  std::future<std::shared_ptr<LoadedScene>> loading_;  ///< Last, so that its thread ends before the rest does.
};

}  // namespace sundog
