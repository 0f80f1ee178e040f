#include "app/viewer/interface/file_dialog.h"

#include <algorithm>
#include <utility>

#include "app/viewer/interface/imgui_input.h"
#include "app/viewer/interface/widgets.h"
#include "formats/scans/signatures.h"

namespace sundog {

void FileDialog::open(Request request) {
  request_ = std::move(request);
  enter(request_.suggestion.has_parent_path() ? request_.suggestion.parent_path() : folder_);
  name_ = request_.suggestion.filename().string();
  is_opening_ = true;
}

void FileDialog::enter(const Path& folder) {
  std::error_code error;
  const Path resolved = std::filesystem::canonical(folder, error);
  if (!error) folder_ = resolved;
  entries_.clear();
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    const std::string name = entry.path().filename().string();
    const bool is_file = !entry.is_directory(error);
    const auto takes = [&](std::string_view extension) {
      return std::ranges::count(request_.extensions, extension) > 0;
    };
    if (!name.starts_with('.') &&
        (!is_file || takes(file_extension(name)) || (takes(".dcm") && looks_like_dicom(entry.path()))))
      entries_.emplace_back(is_file, name);
  }
  entries_.emplace_back(false, "..");
  std::ranges::sort(entries_);
  confirmed_path_.clear();
  needs_focus_ = true;
}

void FileDialog::accept() {
  std::error_code error;
  if (request_.overwrites && !Path(name_).has_extension() && !std::filesystem::is_directory(folder_ / name_, error))
    name_ += request_.extensions.front();
  const Path path = folder_ / name_;
  needs_focus_ = true;
  if (std::filesystem::is_directory(path, error)) {
    enter(path);
    name_.clear();
  } else if (request_.overwrites && std::filesystem::exists(path, error) && confirmed_path_ != path) {
    confirmed_path_ = path;
  } else {
    ImGui::CloseCurrentPopup();
    request_.use(path);
  }
}

void FileDialog::draw() {
  const std::string title = request_.title + "###file";
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title.c_str());
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowSize({min(ui::em(38), screen.x), min(ui::em(28), screen.y)});
  ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
  if (!ImGui::BeginPopupModal(title.c_str(), nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) return;
  ui::wrapped(folder_.string(), true);
  bool is_accepted = false;
  ImGui::BeginChild("entries", {0, -2 * ImGui::GetFrameHeightWithSpacing()}, true);
  std::optional<Path> next_folder;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries_.size()));
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      const auto& [is_file, name] = entries_[row];
      if (!ui::list_row(row, is_file ? name : name + "/", name == name_)) continue;
      if (!is_file) next_folder = folder_ / name;
      is_accepted = is_file && name == name_;  // a second click
      if (is_file) name_ = name;
    }
  }
  ImGui::EndChild();
  if (next_folder) enter(*next_folder);
  if (std::exchange(needs_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  is_accepted |= ui::edit_text("##name", "", name_);
  const bool replaces = !name_.empty() && (confirmed_path_ == folder_ / name_ ||
                                           confirmed_path_ == folder_ / (name_ + request_.extensions.front()));
  is_accepted |= ImGui::Button(replaces ? "Replace" : request_.action.c_str(), {ui::em(6), 0});
  ImGui::SameLine();
  if (ImGui::Button("Cancel", {ui::em(6), 0}) || ui::is_pressed(keys::escape, true)) ImGui::CloseCurrentPopup();
  ImGui::SameLine();
  ui::wrapped(replaces              ? "That file exists."
              : request_.overwrites ? ""
                                    : "Write #### for a sequence's frame number.",
              !replaces);
  if (is_accepted && !name_.empty()) accept();
  ImGui::EndPopup();
}

}  // namespace sundog
