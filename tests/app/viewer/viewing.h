// A viewer without its window, on the CPU.
#pragma once

#include "app/viewer/viewer_state.h"
#include "assets/builtin.h"
#include "tests/support/files.h"

namespace sundog {

class Viewing : public FileTest {
 protected:
  ViewerState& start(SceneRequest request) {
    request.device = {DeviceRequest::Kind::Cpu};
    for (const char* setting : {"spp", "max-depth"}) request.render.set(setting, "3");
    session_ = std::make_unique<ViewerState>(SceneOptions{{.is_quiet = true}, request}, ViewerSetup{});
    converge();
    return *session_;
  }

  void converge() {
    const Stopwatch stopwatch;
    for (session_->update(20, 14, false); !session_->is_converged() && stopwatch.seconds() < 60;
         session_->update(20, 14, false))
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ASSERT_TRUE(session_->is_converged()) << session_->error;
  }

  std::vector<Rgb> pixels() {
    converge();
    return session_->render_thread()->frame().image.read_film().image.pixels;
  }

  static std::vector<Rgb> headless(const std::string& input) {
    Warnings warnings;
    const Shot shot = prepare_shot({.inputs = {input}}, warnings);
    EXPECT_THAT(warnings.list(), testing::IsEmpty());
    RenderSession session(Device({DeviceRequest::Kind::Cpu}));
    session.commit(shot.scene);
    return session.render({&shot.camera, 1}, shot.settings).read_film().image.pixels;
  }

  /// Saves the scene, which must render without the viewer to the pixels that it shows. Returns those.
  std::vector<Rgb> expect_same_headless(const std::string& name = "saved.json") {
    std::vector<Rgb> seen = pixels();
    EXPECT_TRUE(session_->save_scene(path(name))) << session_->error;
    EXPECT_TRUE(headless(path(name)) == seen) << read_file(path(name));
    return seen;
  }

  std::string write_cloud(const std::string& name, int resolution) {
    std::vector grids{builtin_volume(fmt::format("cloud:{}", resolution))};
    grids.push_back(grids[0]);
    grids[1].info.name = "fuel";
    Warnings ignored;
    write_volume(path(name), grids, std::nullopt, ignored);
    return path(name);
  }

 private:
  std::unique_ptr<ViewerState> session_;
};

}  // namespace sundog
