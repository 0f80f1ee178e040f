// Statistics, the loader's warnings, and the keys.
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"

namespace sundog {

void draw_info_panel(const ViewerState& session, const std::string& route, const FrameLog& log) {
  const RenderedFrame& frame = session.frame();
  ui::heading("Statistics");
  ui::fact("Device", session.device()->name());
  ui::fact("Display", route);
  ui::fact("Image",
           fmt::format("{} x {}{}", frame.image.width, frame.image.height, frame.is_reduced ? ", reduced" : ""));
  ui::fact("Samples", fmt::format("{} of {}", frame.samples, session.document.settings.samples));
  ui::fact("Rays a second", fmt::format("{:.1f} million", frame.rays_per_second * 1e-6));
  ui::fact(session.device()->is_gpu() ? "GPU memory" : "Memory",
           fmt::format("{:.0f} MB", static_cast<double>(frame.device_bytes) * 1e-6));
  if (frame.nonfinite_samples > 0) ui::fact("Discarded", fmt::format("{} samples", frame.nonfinite_samples));

  std::vector<float> times;
  for (size_t i = log.records.size() - std::min<size_t>(log.records.size(), 120); i < log.records.size(); ++i)
    times.push_back(log.records[i].milliseconds);
  ui::fact("Frame time", fmt::format("{:.1f} ms", times.empty() ? 0 : times.back()));
  ImGui::PlotLines("##times", times.data(), static_cast<int>(times.size()), 0, nullptr, 0, FLT_MAX,
                   {ImGui::GetContentRegionAvail().x, ui::em(4)});

  ui::heading("Warnings");
  if (session.scene()->warnings.empty()) ui::wrapped("None.", true);
  for (const std::string& warning : session.scene()->warnings) {
    ImGui::Bullet();
    ui::wrapped(warning);
  }
}

void draw_key_help() {
  constexpr std::pair<const char*, const char*> keys[] = {
      {"Drag", "Orbit"},
      {"Right, middle or Shift drag", "Pan"},
      {"Wheel", "Dolly"},
      {"Click", "Select"},
      {"Double-click", "Set the pivot"},
      {"Ctrl click", "Set the focus"},
      {"F", "Frame the selection, or everything"},
      {"1, 3, 7", "Front, right, top; with Ctrl, the opposite"},
      {"5", "Orthographic or perspective"},
      {"0", "The camera as it was opened"},
      {"W A S D, Q E", "Fly; faster with Shift"},
      {"G, R, T", "Handles to move, turn, scale; Ctrl snaps"},
      {"L, Ctrl I", "Add an area light; add a file"},
      {"Ctrl D, Delete", "Duplicate, delete"},
      {"H, Shift H, I", "Hide, show all, isolate"},
      {"Ctrl F", "Search the scene"},
      {"Space; left, right", "Play a sequence; step through it"},
      {"Tab, P", "Hide or show the panels; a scan's planes"},
      {"Ctrl O, Ctrl S", "Open; save the scene, with Shift under a new name"},
      {"Ctrl E, Ctrl C", "Save the image; copy the command line"},
      {"Ctrl Z, Ctrl Y", "Undo, redo"},
      {"Click on a number", "Type it; a slider needs Ctrl"},
      {"F1, Escape, Ctrl Q", "This help; deselect; quit"}};
  for (const auto& [key, action] : keys) {
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", key);
    ImGui::SameLine(ui::em(14));
    ui::text(action);
  }
}

}  // namespace sundog
