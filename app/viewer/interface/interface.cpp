#include "app/viewer/interface/interface.h"

#include <algorithm>
#include <utility>

#include "app/viewer/interface/imgui_input.h"
#include "app/viewer/interface/widgets.h"
#include "formats/registry.h"

namespace sundog {
namespace {

constexpr float panel_ems = 25;
constexpr ImGuiWindowFlags fixed_window = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                          ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus |
                                          ImGuiWindowFlags_NoFocusOnAppearing;

void begin_fixed(const char* name, ImVec2 corner, ImVec2 size, ImGuiWindowFlags more = 0) {
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSize(size);
  ImGui::Begin(name, nullptr, fixed_window | more);
}

/// A question in the middle of the window, for as long as `is_open`.
bool begin_prompt(const char* title, bool is_open) {
  if (is_open && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) ImGui::OpenPopup(title);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
  ImGui::SetNextWindowSize({min(ui::em(30), screen.x), 0});
  return ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

bool answer(const char* name, int key) {
  const bool is_chosen = ImGui::Button(name, {ui::em(7), 0}) || (ui::is_pressed(key) && !ImGui::IsWindowAppearing());
  if (is_chosen) ImGui::CloseCurrentPopup();
  return is_chosen;
}

}  // namespace

Path Interface::suggested_name(const std::string& extension) const {
  if (std::optional<Path> saved = session_.scene_path()) return saved->replace_extension(extension);
  const std::string& input = session_.document.inputs.front();
  std::string name =
      input.starts_with("builtin:") ? input.substr(input.find(':') + 1) : Path(input).filename().string();
  name = name.substr(0, name.find_first_of(".:#%"));
  return (name.empty() ? "sundog" : name) + (file_extension(input) == extension ? "-edited" : "") + extension;
}

void Interface::save_scene(bool asks_for_name, const std::function<void()>& then) {
  const auto save = [this, then](const Path& path) {
    if (session_.save_scene(path) && then) then();
  };
  if (const std::optional<Path> path = session_.scene_path(); path && !asks_for_name) return save(*path);
  dialog_.open({"Save the scene", "Save", suggested_name(".json"), {".json"}, true, save});
}

void Interface::ask_for_map() {
  dialog_.open({"Choose an environment map",
                "Choose",
                "",
                {".hdr", ".exr", ".pfm", ".png", ".jpg"},
                false,
                [this](const Path& path) {
                  session_.document.edits.environment.source = LightSource::File;
                  session_.document.edits.environment.file = path;
                }});
}

void Interface::unless_edits_are_kept(std::function<void()> work) {
  if (session_.has_unsaved_edits()) {
    after_prompt_ = std::move(work);
  } else {
    work();
  }
}

void Interface::open(const std::vector<std::string>& inputs) {
  unless_edits_are_kept([this, inputs] { session_.open(inputs); });
}

void Interface::quit() {
  unless_edits_are_kept([this] { has_quit_ = true; });
}

std::vector<Interface::Action> Interface::file_actions() {
  const bool has_scene = session_.scene() != nullptr;
  const auto ask_to_open = [this] {
    dialog_.open({"Open", "Open", "", input_extensions(), false, [this](const Path& path) { open({path.string()}); }});
  };
  const auto ask_to_save_image = [this] {
    dialog_.open({"Save the image, as .png, .exr, .jpg, .pfm or .hdr",
                  "Save",
                  suggested_name(".png"),
                  {".png", ".exr", ".jpg", ".pfm", ".hdr"},
                  true,
                  [this](const Path& path) { session_.save_image(path); }});
  };
  const auto copy_command = [this] {
    const std::string line = command_line_of(session_.document, suggested_name(".png").filename());
    ImGui::SetClipboardText(line.c_str());
    fmt::print("{}\n", line);
    std::fflush(stdout);
    session_.notice = "Copied the command line";
  };
  return {{"Open\u2026", "Ctrl O", GLFW_KEY_O, false, true, ask_to_open},
          {"Save scene", "Ctrl S", GLFW_KEY_S, false, has_scene, [this] { save_scene(false); }},
          {"Save scene as\u2026", "Ctrl Shift S", GLFW_KEY_S, true, has_scene, [this] { save_scene(true); }},
          {"Save image\u2026", "Ctrl E", GLFW_KEY_E, false, has_scene, ask_to_save_image},
          {"Copy command line", "Ctrl C", GLFW_KEY_C, false, has_scene, copy_command},
          {"Quit", "Ctrl Q", GLFW_KEY_Q, false, true, [this] { quit(); }}};
}

std::vector<Interface::Action> Interface::edit_actions() {
  return {{"Undo", "Ctrl Z", GLFW_KEY_Z, false, session_.can_undo(), [this] { session_.undo(); }},
          {"Redo", "Ctrl Y", GLFW_KEY_Y, false, session_.can_redo(), [this] { session_.redo(); }}};
}

void Interface::step_frame(int way) {
  const std::vector<int64_t>& frames = session_.frames();
  const auto place = std::ranges::lower_bound(frames, session_.timeline_frame()) - frames.begin();
  session_.go_to_frame(frames[clamp<int64_t>(place + way, 0, std::ssize(frames) - 1)]);
  session_.is_playing = false;
}

void Interface::follow_shortcuts() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureKeyboard || io.WantTextInput) return;
  using ui::is_pressed;
  for (const auto& actions : {file_actions(), edit_actions()}) {
    for (const Action& action : actions) {
      if (action.is_enabled && io.KeyCtrl && io.KeyShift == action.has_shift && is_pressed(action.key)) action.run();
    }
  }
  if (io.KeyCtrl && io.KeyShift && is_pressed(GLFW_KEY_Z)) session_.redo();
  shows_panels_ ^= is_pressed(GLFW_KEY_TAB) && !io.KeyAlt;
  shows_help_ = shows_help_ != is_pressed(GLFW_KEY_F1) && !is_pressed(GLFW_KEY_ESCAPE);
  if (session_.scene() == nullptr || session_.frames().empty()) return;
  session_.is_playing ^= is_pressed(GLFW_KEY_SPACE);
  if (ui::is_pressed(GLFW_KEY_LEFT, true)) step_frame(-1);
  if (ui::is_pressed(GLFW_KEY_RIGHT, true)) step_frame(1);
}

/// Returns its height.
float Interface::draw_menu_bar() {
  if (!ImGui::BeginMainMenuBar()) return 0;
  for (const auto& [name, actions] : {std::pair{"File", file_actions()}, {"Edit", edit_actions()}}) {
    if (!ImGui::BeginMenu(name)) continue;
    for (const Action& action : actions) {
      if (ImGui::MenuItem(action.name, action.shortcut, false, action.is_enabled)) action.run();
    }
    ImGui::EndMenu();
  }
  if (ImGui::BeginMenu("View")) {
    ImGui::MenuItem("Panels", "Tab", &shows_panels_);
    ImGui::MenuItem("Keys", "F1", &shows_help_);
    ImGui::EndMenu();
  }
  const float height = ImGui::GetWindowHeight();
  ImGui::EndMainMenuBar();
  return height;
}

void Interface::draw_side_panel(ImVec2 corner, ImVec2 size, const Display& display, const FrameLog& log) {
  constexpr Named<Page> pages[] = {{"Render", Page::Render},   {"Camera", Page::Camera}, {"Light", Page::Light},
                                   {"Objects", Page::Objects}, {"Volume", Page::Volume}, {"Info", Page::Info}};
  begin_fixed("side", corner, size, ImGuiWindowFlags_NoScrollbar);
  if (session_.scene() != nullptr) {
    const float gap = ui::em(0.15f), width = (ImGui::GetContentRegionAvail().x + gap) / std::size(pages) - gap;
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
    for (const auto& [name, page] : pages) {
      if (page != Page::Render) ImGui::SameLine(0, gap);
      for (const ImGuiCol part : {ImGuiCol_Button, ImGuiCol_ButtonHovered})
        ImGui::PushStyleColor(part, ImGui::GetStyleColorVec4(page == page_ ? ImGuiCol_TabActive : part));
      if (ImGui::Button(std::string(name).c_str(), {width, 0})) page_ = page;
      ImGui::PopStyleColor(2);
    }
    ImGui::PopStyleVar();
    ImGui::BeginChild(std::string(name_of(pages, page_)).append(" page").c_str());
    ImGui::BeginDisabled(session_.is_opening());  // an edit would go with the scene
    switch (page_) {
      case Page::Render: draw_render_panel(session_); break;
      case Page::Camera: draw_camera_panel(session_, viewport_.picks_focus); break;
      case Page::Light:
        if (draw_light_panel(session_)) ask_for_map();
        break;
      case Page::Objects: draw_objects_panel(session_, std::exchange(has_new_selection_, false)); break;
      case Page::Volume: draw_volume_panel(session_, selected_point_); break;
      case Page::Info: draw_info_panel(session_, display, log); break;
    }
    ImGui::EndDisabled();
    ImGui::EndChild();
  }
  ImGui::End();
}

void Interface::draw_timeline() {
  const std::vector<int64_t>& frames = session_.frames();
  const LoadOptions& load = session_.document.load;
  if (ImGui::Button(session_.is_playing ? "Pause###play" : "Play###play", {ui::em(4), 0}))
    session_.is_playing = !session_.is_playing;
  ImGui::SameLine();
  auto place = static_cast<int>(std::ranges::lower_bound(frames, session_.timeline_frame()) - frames.begin());
  ImGui::SetNextItemWidth(-ui::em(6));
  const std::string shown = load.model.seconds ? fmt::format("{:g} s", *load.model.seconds)
                            : load.frame       ? fmt::format("frame {}", *load.frame)
                                               : "at rest";
  if (ImGui::SliderInt("##frame", &place, 0, static_cast<int>(frames.size()) - 1, shown.c_str(),
                       ImGuiSliderFlags_NoInput))
    session_.go_to_frame(frames[place]);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::DragFloat("##rate", &session_.frames_per_second, 0.2f, 1, 120, "%.0f fps", ImGuiSliderFlags_AlwaysClamp);
}

void Interface::draw_status_bar(ImVec2 corner, ImVec2 size) {
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding,
                      {ImGui::GetStyle().WindowPadding.x, ImGui::GetStyle().ItemSpacing.y});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  begin_fixed("status", corner, size, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  const LoadedScene* const loaded = session_.scene();
  if (loaded != nullptr && !session_.frames().empty()) draw_timeline();
  const bool shows_load = session_.is_loading() && !session_.is_playing;
  const uint32_t target = session_.document.settings.samples, samples = session_.frame().samples;
  const float share = shows_load          ? session_.load_share()
                      : loaded != nullptr ? static_cast<float>(samples) / static_cast<float>(target)
                                          : 0;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {ImGui::GetStyle().FramePadding.x, 0});
  ImGui::ProgressBar(share, {ui::em(5), 0}, "");
  ImGui::PopStyleVar();
  ImGui::SameLine();
  if (shows_load) ui::text(fmt::format("{}, {:.0f} s", session_.load_step(), session_.load_seconds()));
  if (!shows_load)
    ui::text(loaded != nullptr
                 ? fmt::format("{} of {} samples{}", samples, target, session_.frame().is_denoised ? ", denoised" : "")
                 : "No scene");
  if (loaded != nullptr && !loaded->warnings.empty()) {
    ImGui::SameLine(0, ui::em(1.5f));
    if (ImGui::SmallButton(
            fmt::format("{} warning{}", loaded->warnings.size(), loaded->warnings.size() == 1 ? "" : "s").c_str()))
      page_ = Page::Info;
  }
  ImGui::SameLine(0, ui::em(1.5f));
  ImGui::TextDisabled("%s", session_.notice.empty() ? "F1 lists the keys" : session_.notice.c_str());
  if (ImGui::IsItemHovered() && !session_.notice.empty()) ImGui::SetTooltip("%s", session_.notice.c_str());
  ImGui::End();
  ImGui::PopStyleVar(2);
}

void Interface::draw_empty_view() const {
  const std::string words =
      session_.is_loading() ? fmt::format("{}\u2026", session_.load_step()) : "Drop a file here, or press Ctrl O.";
  const ImVec2 extent = ImGui::CalcTextSize(words.c_str());
  const ImVec2 place{viewport_.corner.x + (viewport_.size.x - extent.x) / 2,
                     viewport_.corner.y + (viewport_.size.y - extent.y) / 2};
  ImGui::GetBackgroundDrawList()->AddText(place, ImGui::GetColorU32(ImGuiCol_TextDisabled), words.c_str());
}

void Interface::draw_dialogs() {
  if (shows_help_) {
    ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x / 2, ImGui::GetIO().DisplaySize.y / 2}, ImGuiCond_Appearing,
                            {0.5f, 0.5f});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    if (ImGui::Begin("Keys", &shows_help_, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse))
      draw_key_help();
    ImGui::End();
    ImGui::PopStyleVar();
  }
  dialog_.draw();
  if (begin_prompt("Error", !session_.error.empty())) {
    ui::wrapped(session_.error);
    if (answer("OK", GLFW_KEY_ENTER) || ui::is_pressed(GLFW_KEY_ESCAPE, true)) {
      session_.error.clear();
      ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
  }
  if (!begin_prompt("Unsaved edits", static_cast<bool>(after_prompt_))) return;
  ui::wrapped("Save the scene's edits before they are lost?");
  if (answer("Save", GLFW_KEY_ENTER)) save_scene(false, std::exchange(after_prompt_, {}));
  ImGui::SameLine();
  if (answer("Discard", GLFW_KEY_D) && after_prompt_) std::exchange(after_prompt_, {})();
  ImGui::SameLine();
  if (answer("Cancel", GLFW_KEY_ESCAPE)) after_prompt_ = {};
  ImGui::EndPopup();
}

void Interface::draw(const Display& display, const FrameLog& log) {
  follow_shortcuts();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  viewport_.corner = {};
  viewport_.size = screen;
  if (shows_panels_) {
    const bool has_timeline = session_.scene() != nullptr && !session_.frames().empty();
    const float top = draw_menu_bar(), side = std::floor(min(ui::em(panel_ems), screen.x));
    const float status = std::ceil(ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().ItemSpacing.y +
                                   (has_timeline ? ImGui::GetFrameHeightWithSpacing() : 0));
    viewport_.corner = {0, top};
    viewport_.size = {screen.x - side, max(screen.y - top - status, 0.0f)};
    draw_side_panel({screen.x - side, top}, {side, screen.y - top}, display, log);
    draw_status_bar({0, top + viewport_.size.y}, {viewport_.size.x, status});
  }
  if (session_.scene() == nullptr) {
    draw_empty_view();
  } else if (min(viewport_.size.x, viewport_.size.y) > 0) {
    if (viewport_.follow_input(session_)) {
      page_ = session_.selection().is_volume() && !session_.edited_medium(session_.selection().medium).is_surface
                  ? Page::Volume
                  : Page::Objects;
      has_new_selection_ = true;
    }
    if (shows_panels_) viewport_.draw_overlay(session_);
  }
  draw_dialogs();
}

std::string Interface::title() const {
  if (session_.scene() == nullptr) return "sundog";
  const Path name = session_.scene_path().value_or(session_.document.inputs.front());
  return fmt::format("{}{}{} - sundog", name.filename().string(), session_.has_unsaved_edits() ? "*" : "",
                     session_.is_converged() ? "" : " (rendering)");
}

}  // namespace sundog
