#include "app/viewer/interface/interface.h"

#include "app/viewer/interface/imgui_input.h"
#include "app/viewer/interface/widgets.h"

namespace sundog {
namespace {

constexpr float panel_ems = 27, large_editor_ems = 17;
// Seconds.
constexpr double answer_wait = 0.014;  ///< For the first sample after a change, so that both show in one frame.
constexpr double idle_wait = 0.5, busy_wait = 0.02;
/// ImGui needs a few frames after an event for its layout to settle.
constexpr int settling_frames = 4;
constexpr ImGuiWindowFlags fixed_window = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                          ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus |
                                          ImGuiWindowFlags_NoFocusOnAppearing;

void begin_fixed(const char* name, ImVec2 corner, ImVec2 size, ImGuiWindowFlags more = 0) {
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSize(size);
  ImGui::Begin(name, nullptr, fixed_window | more);
}

/// Such as "Ctrl Shift S".
bool is_shortcut_pressed(std::string_view shortcut) {
  const ImGuiIO& io = ImGui::GetIO();
  const std::string_view name = shortcut.substr(shortcut.rfind(' ') + 1);
  constexpr Named<int> named_keys[] = {{"Delete", keys::erase}, {"Tab", keys::tab}, {"F1", keys::f1}};
  return io.KeyCtrl == shortcut.starts_with("Ctrl") && io.KeyShift == (shortcut.find("Shift") != shortcut.npos) &&
         !io.KeyAlt && ui::is_pressed(find_named(named_keys, name).value_or(name.front()));
}

void draw_snapping(Snapping& snapping, const Camera& camera) {
  ImGui::PushItemWidth(ui::em(6));
  if (auto step = static_cast<float>(snapping.distance_for(camera));
      ImGui::DragFloat("Distance", &step, step / 50, 0, 1e30f, "%.4g", ImGuiSliderFlags_AlwaysClamp))
    snapping.distance = step;
  ImGui::DragFloat("Angle", &snapping.degrees, 0.2f, 0.1f, 180, "%.4g\u00b0", ImGuiSliderFlags_AlwaysClamp);
  ImGui::DragFloat("Scale", &snapping.factor, 0.002f, 0.001f, 10, "%.4g", ImGuiSliderFlags_AlwaysClamp);
  ImGui::PopItemWidth();
}

}  // namespace

Interface::Interface(ViewerState& session, bool shows_panels, std::function<void()> wake, Download download)
    : theme(std::move(wake)), commands(session, std::move(download)), session_(session), shows_panels_(shows_panels) {
  ui::start_input();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().ConfigDragClickToInputText = true;
}

Menu Interface::view_menu() {
  const auto switch_for = [](const char* name, const char* shortcut, bool& flag) {
    return MenuEntry{name, shortcut, [&flag] { flag = !flag; }, true, flag};
  };
  return {switch_for("Panels", "Tab", shows_panels_),
          switch_for("Floor grid", "Shift G", viewport_.shows_grid),
          switch_for("Axes", nullptr, viewport_.shows_axes),
          switch_for("Lamps", nullptr, viewport_.shows_lamps),
          switch_for("A scan's planes", "P", planes.are_wanted),
          switch_for("Large transfer editor", "Shift T", transfer_.is_large),
          {"Search the scene", "Ctrl F", [this] { tree_.focus_search(); }},
          switch_for("Keys", "F1", shows_help_)};
}

Menu Interface::tool_menu() {
  const auto entry = [&tool = viewport_.handles.tool](const char* name, const char* shortcut, Tool own) {
    return MenuEntry{name, shortcut, [&tool, own] { tool = own; }, true, tool == own};
  };
  return {entry("Move", "G", Tool::Move), entry("Turn", "R", Tool::Turn), entry("Scale", "T", Tool::Scale)};
}

void Interface::step_frame(int way) {
  const std::vector<int64_t>& frames = session_.frames();
  const auto place = std::ranges::lower_bound(frames, session_.timeline_frame()) - frames.begin();
  session_.go_to_frame(frames[clamp<int64_t>(place + way, 0, std::ssize(frames) - 1)]);
  session_.is_playing = false;
}

void Interface::follow_shortcuts() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureKeyboard || io.WantTextInput || viewport_.handles.is_dragging()) return;
  using ui::is_pressed;
  for (const Menu& menu : {commands.file_menu(), commands.edit_menu(), commands.add_menu(), view_menu(), tool_menu()}) {
    for (const MenuEntry& entry : menu) {
      if (entry.is_enabled && entry.shortcut != nullptr && is_shortcut_pressed(entry.shortcut)) entry.run();
    }
  }
  if (is_shortcut_pressed("Ctrl Shift Z")) session_.redo();
  if (is_pressed(keys::escape) && !std::exchange(shows_help_, false)) session_.cancel_load();
  if (session_.scene() == nullptr || session_.frames().empty()) return;
  session_.is_playing ^= is_pressed(' ');
  if (ui::is_pressed(keys::left, true)) step_frame(-1);
  if (ui::is_pressed(keys::right, true)) step_frame(1);
}

/// Turns to a page about the new selection, unless this one is.
void Interface::follow_selection() {
  const Part* const part = session_.selected();
  if (part == nullptr || std::exchange(last_selection_, part->name) == part->name) return;
  const bool suits = page_ == Page::Material ? !session_.assembly().is_lamp(*part)
                                             : page_ == Page::Volume && part->kind == Part::Kind::Volume;
  if (!suits) page_ = Page::Object;
}

/// Returns its height.
float Interface::draw_menu_bar() {
  if (!ImGui::BeginMainMenuBar()) return 0;
  for (const auto& [name, menu] : {std::pair{"File", commands.file_menu()},
                                   {"Edit", commands.edit_menu()},
                                   {"Add", commands.add_menu()},
                                   {"View", view_menu()}}) {
    if (!ImGui::BeginMenu(name)) continue;
    for (const MenuEntry& entry : menu) {
      if (ImGui::MenuItem(entry.name, entry.shortcut, entry.is_checked, entry.is_enabled)) entry.run();
    }
    ImGui::EndMenu();
  }
  ImGui::Dummy({ui::em(1.5f), 0});
  ImGui::PushStyleColor(ImGuiCol_Button, 0);
  for (const MenuEntry& entry : tool_menu()) {
    if (ui::toggle(entry.name, entry.is_checked)) entry.run();
  }
  ImGui::Dummy({ui::em(1.5f), 0});
  Snapping& snapping = viewport_.handles.snapping;
  snapping.is_on ^= ui::toggle("Snap", snapping.is_on);
  ImGui::PopStyleColor();
  if (snapping.is_on && ImGui::BeginMenu("Steps")) {
    draw_snapping(snapping, session_.document.camera);
    ImGui::EndMenu();
  }
  const float height = ImGui::GetWindowHeight();
  ImGui::EndMainMenuBar();
  return height;
}

void Interface::draw_side_panel(ImVec2 corner, ImVec2 size, const std::string& route) {
  constexpr Named<Page> pages[] = {{"Object", Page::Object}, {"Material", Page::Material}, {"Volume", Page::Volume},
                                   {"World", Page::World},   {"Camera", Page::Camera},     {"Render", Page::Render},
                                   {"Info", Page::Info}};
  begin_fixed("side", corner, size, ImGuiWindowFlags_NoScrollbar);
  if (session_.scene() != nullptr) {
    ImGui::BeginDisabled(session_.is_opening());  // an edit would go with the scene
    tree_.draw(session_, std::floor(size.y * 0.22f));
    const float gap = ui::em(0.15f);
    float spare = ImGui::GetContentRegionAvail().x + gap;
    for (const auto& [name, page] : pages) spare -= ImGui::CalcTextSize(std::string(name).c_str()).x + gap;
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        {max(spare / (2 * std::size(pages)), 0.0f), ImGui::GetStyle().FramePadding.y});
    for (const auto& [name, page] : pages) {
      if (page != Page::Object) ImGui::SameLine(0, gap);
      if (ui::toggle(std::string(name).c_str(), page == page_)) page_ = page;
    }
    ImGui::PopStyleVar();
    ImGui::BeginChild(std::string(name_of(pages, page_)).append(" page").c_str());
    switch (page_) {
      case Page::Object: draw_object_panel(session_); break;
      case Page::Material: draw_material_panel(session_, theme, edits_part_alone_); break;
      case Page::Volume: draw_volume_panel(session_, transfer_); break;
      case Page::World: commands.ask_for(draw_world_panel(session_, theme)); break;
      case Page::Camera: draw_camera_panel(session_, viewport_.picks_focus); break;
      case Page::Render: draw_render_panel(session_); break;
      case Page::Info: draw_info_panel(session_, route, log); break;
    }
    ImGui::EndChild();
    ImGui::EndDisabled();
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
  if (shows_load) {
    if (ImGui::SmallButton("Cancel")) session_.cancel_load();
    ImGui::SameLine();
    ui::text(fmt::format("{}, {:.0f} s", session_.load_step(), session_.load_seconds()));
  } else {
    ui::text(loaded != nullptr
                 ? fmt::format("{} of {} samples{}", samples, target, session_.frame().is_denoised ? ", denoised" : "")
                 : "No scene");
  }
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

void Interface::draw_help() {
  ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x / 2, ImGui::GetIO().DisplaySize.y / 2}, ImGuiCond_Appearing,
                          {0.5f, 0.5f});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  if (ImGui::Begin("Keys", &shows_help_, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse))
    draw_key_help();
  ImGui::End();
  ImGui::PopStyleVar();
}

void Interface::draw(const std::string& route) {
  follow_shortcuts();
  follow_selection();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  viewport_.corner = {};
  viewport_.size = screen;
  const bool shows_planes = shows_panels_ && planes.are_wanted && ScanPlanes::suit(session_);
  if (shows_panels_) {
    const bool has_timeline = session_.scene() != nullptr && !session_.frames().empty();
    const float top = draw_menu_bar(), side = std::floor(min(ui::em(panel_ems), screen.x));
    const float status = std::ceil(ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().ItemSpacing.y +
                                   (has_timeline ? ImGui::GetFrameHeightWithSpacing() : 0));
    viewport_.corner = {0, top};
    viewport_.size = {screen.x - side, max(screen.y - top - status, 0.0f)};
    draw_side_panel({screen.x - side, top}, {side, screen.y - top}, route);
    draw_status_bar({0, top + viewport_.size.y}, {viewport_.size.x, status});
    if (const Part* const volume =
            transfer_.is_large && session_.scene() != nullptr ? volume_in_hand(session_) : nullptr) {
      const float height = std::floor(min(ui::em(large_editor_ems), viewport_.size.y / 2));
      viewport_.size.y -= height;
      begin_fixed("transfer", {0, top + viewport_.size.y}, {viewport_.size.x, height}, ImGuiWindowFlags_NoScrollbar);
      draw_large_transfer_editor(session_, *volume, transfer_);
      ImGui::End();
    }
    if (shows_planes) {
      const float plane = std::floor(min(viewport_.size.x, viewport_.size.y) / 3);
      begin_fixed("planes", viewport_.corner, {plane, viewport_.size.y},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
      ImGui::PushClipRect(viewport_.corner, {plane, top + viewport_.size.y}, false);
      planes.draw(session_, plane);
      ImGui::PopClipRect();
      ImGui::End();
      viewport_.corner.x += plane;
      viewport_.size.x -= plane;
    }
  }
  if (session_.scene() == nullptr) {
    draw_empty_view();
  } else if (min(viewport_.size.x, viewport_.size.y) > 0) {
    viewport_.follow_input(session_, shows_panels_);
    viewport_.draw_overlay(session_, shows_panels_);
    if (shows_planes) planes.mark_point({session_.document.camera, viewport_.corner, viewport_.size});
  }
  if (shows_help_) draw_help();
  commands.draw_dialogs();
}

void Interface::run_frame(const std::string& route) {
  frames_to_settle_ = events.empty() ? max(frames_to_settle_ - 1, 0) : settling_frames;
  events.feed();
  ImGui::GetIO().DeltaTime = static_cast<float>(max(std::exchange(since_frame_, {}).seconds(), 1e-4));
  const Vec3d eye = session_.document.camera.eye;
  const uint64_t request = session_.request();
  ImGui::NewFrame();
  draw(route);
  const bool is_editing = ImGui::IsAnyItemActive() || viewport_.handles.is_dragging();
  ImGui::Render();
  const PictureArea area = picture_area();
  session_.update(area.width, area.height, is_editing);
  is_moving_ = request > 0 && request != session_.request() && (is_editing || !(eye == session_.document.camera.eye));
  if (RenderThread* const renderer = session_.render_thread(); renderer != nullptr && !area.empty() && events.empty())
    renderer->await_answer(answer_wait);
}

double Interface::patience() const {
  return session_.has_loader() || session_.is_playing || ImGui::IsAnyMouseDown() ? busy_wait : idle_wait;
}

PictureArea Interface::picture_area() const {
  const auto pixels = [density = ImGui::GetIO().DisplayFramebufferScale.x](float units) {
    return static_cast<int>(std::lround(units * density));
  };
  return {pixels(viewport_.corner.x), pixels(viewport_.corner.y), pixels(viewport_.size.x), pixels(viewport_.size.y)};
}

std::string Interface::title() const {
  if (session_.scene() == nullptr) return "sundog";
  const Path name = session_.scene_path().value_or(session_.document.inputs.front());
  return fmt::format("{}{}{} - sundog", name.filename().string(), session_.has_unsaved_edits() ? "*" : "",
                     session_.is_converged() ? "" : " (rendering)");
}

}  // namespace sundog
