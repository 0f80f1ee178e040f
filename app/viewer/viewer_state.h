// The viewer's state, and all that can be done to it. It knows nothing of windows or panels.
#pragma once

#include <set>

#include "app/viewer/picking.h"
#include "app/viewer/render_thread.h"

namespace sundog {

struct ViewerSetup {
  std::function<void()> wake = [] {};   ///< Called from other threads when there is something new to show.
  double answer_seconds = 0.007;        ///< Of each moving frame, for a GPU to render in. The display takes the rest.
  std::optional<bool> denoises_motion;  ///< Without it, on a GPU.
  SavedScenes saved_scenes = SavedScenes::Reopened;  ///< Of the first inputs.
};

class ViewerState {
 public:
  /// Starts to open the inputs.
  ViewerState(SceneOptions options, ViewerSetup setup);

  /// Takes in finished loads, and passes changes of the document on. While `is_editing`, as during a drag, they add
  /// to one step of the history.
  void update(int width, int height, bool is_editing);

  /// The present scene stays until the new one is ready, and for good if that fails.
  void open(const std::vector<std::string>& inputs);
  /// Adds them to the present scene, and selects the last.
  void add(const std::vector<std::string>& inputs);
  /// Shows another file wherever the document or its history has `old`. The camera and the edits stay.
  void replace_input(const std::string& old, const std::string& replacement);
  void cancel_load();
  bool is_loading() const { return loading_.valid(); }
  /// Whether a load is running, even one that was cancelled. The destructor would wait for it.
  bool has_loader() const { return is_loading() || !cancelled_.empty(); }
  /// Whether another scene is about to replace this one.
  bool is_opening() const { return (is_loading() && is_new_scene_) || !waiting_inputs_.empty(); }
  std::string_view load_step() const;
  /// Of the steps.
  float load_share() const { return (static_cast<float>(progress_->step.load()) + 0.5f) / 3; }
  double load_seconds() const { return load_watch_.seconds(); }

  /// Null until the first scene is ready.
  const LoadedScene* scene() const { return scene_.get(); }
  /// Of that scene, as of the last update.
  const Assembly& assembly() const { return *assembly_; }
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
  void switch_denoiser(bool& which, bool is_on);

  bool can_undo() const { return !undo_.empty(); }
  bool can_redo() const { return !redo_.empty(); }
  void undo();
  void redo();
  bool has_unsaved_edits() const { return scene_ && history_key(document) != saved_key_; }

  // These report their outcome in `notice` or `error`.
  bool attempt(const std::function<void()>& work);
  /// The text of a scene file in that folder.
  std::string scene_to_save(const Path& folder);
  bool save_scene(const Path& path);
  /// In the first update that finds a frame of the full size that shows the document.
  void save_image(const Path& path, const std::function<void()>& then = {});
  const std::optional<Path>& scene_path() const { return scene_path_; }

  /// Throws if the scene is made from this file, in any frame that has been shown.
  void require_spared_by(const Path& output) const;

  std::optional<Pick> pick_at(Vec2 pixel) const;
  /// Null if nothing is selected, or the scene has no such part at present.
  const Part* selected() const { return assembly_ ? assembly_->parts.find(selection) : nullptr; }
  /// Around it, before its own placement.
  const Boxd& selection_box() const;
  void frame_selection();
  /// With the name of one of the scene's cameras, the view follows it through the animation until it is moved.
  void choose_camera(const Camera& camera, const std::string& name = "");
  /// Of a glTF file's scenes or variants. Edits of materials are dropped, since the parts now have others.
  void choose_content(std::string& choice, const std::string& chosen);
  /// With the document's edits.
  Medium edited_medium(const Part& volume) const;

  Document document;
  std::string selection;  ///< The name of a part.
  bool is_playing = false;
  float frames_per_second = 24;
  std::string notice, error;
  std::set<std::string> saved_inputs;  ///< Those that saved scenes name.

 private:
  using Load = std::future<std::shared_ptr<LoadedScene>>;

  void start_load(std::function<std::shared_ptr<LoadedScene>(LoadProgress&)> load, bool is_new_scene);
  void keep_shown_inputs();
  void complete_document();
  void take_load();
  void play();
  bool is_animated() const { return animation_seconds(scene_->scene.models) > 0; }
  bool shows_document() const;
  void follow_renderer();
  void write_pending_image();
  void restore(const Document& other);

  SceneOptions options_;
  ViewerSetup setup_;
  StartingDevice starting_device_;
  std::optional<Device> device_;
  std::shared_ptr<LoadedScene> scene_;
  std::shared_ptr<const Assembly> assembly_;
  std::unique_ptr<RenderThread> render_thread_;
  RenderedFrame frame_;
  uint64_t request_ = 0;
  std::string render_error_;
  Document renderable_;  ///< The last that gave a frame.
  std::optional<Path> pending_image_;
  std::function<void()> after_image_;
  std::vector<int64_t> frames_;
  std::optional<int64_t> loading_frame_;

  std::shared_ptr<LoadProgress> progress_;
  std::shared_ptr<Sequences> sequences_;  ///< A cancelled load keeps its own.
  Stopwatch load_watch_, play_watch_;
  bool is_new_scene_ = false, selects_last_input_ = false;
  std::vector<std::string> waiting_inputs_;
  std::string tried_key_;  ///< Of the last load, whether or not it failed.

  std::vector<Document> undo_, redo_;
  Document committed_;
  std::string saved_key_;
  std::optional<Path> scene_path_;
  std::set<Path> files_read_;
  mutable std::optional<std::string> boxed_part_;
  mutable Boxd selection_box_;
  // Last, so that their threads end before the rest does.
  std::vector<Load> cancelled_;
  Load loading_;
};

}  // namespace sundog
