#include "app/viewer/interface/commands.h"

#include "app/viewer/arranging.h"
#include "app/viewer/interface/imgui_input.h"
#include "app/viewer/interface/widgets.h"
#include "core/scratch_folder.h"
#include "formats/registry.h"
#include "formats/scans/signatures.h"

namespace sundog {
namespace {

const std::vector<std::string> image_extensions{".hdr", ".exr", ".pfm", ".png", ".jpg", ".jpeg"};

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

Path Commands::suggested_name(const std::string& extension) const {
  if (std::optional<Path> saved = session_.scene_path()) return saved->replace_extension(extension);
  const std::string& input = session_.document.inputs.front();
  std::string name =
      input.starts_with("builtin:") ? input.substr(input.find(':') + 1) : Path(input).filename().string();
  name = name.substr(0, name.find_first_of(".:#%"));
  return (name.empty() ? "sundog" : name) + (file_extension(input) == extension ? "-edited" : "") + extension;
}

void Commands::save_scene(bool asks_for_name, const std::function<void()>& then) {
  const auto save = [this, then](const Path& path) {
    if (session_.save_scene(path) && then) then();
  };
  if (const std::optional<Path> path = session_.scene_path(); path && !asks_for_name) return save(*path);
  dialog_.open({"Save the scene", "Save", suggested_name(".json"), {".json"}, true, save});
}

void Commands::use(WantedFile wanted, const Path& image) {
  Document& document = session_.document;
  if (wanted == WantedFile::Background) document.settings.background = {.kind = Background::Kind::File, .file = image};
  if (wanted == WantedFile::Map)
    document.edits.environment = {.source = LightSource::File, .file = image, .axes = session_.scene()->axes};
}

void Commands::ask_for(WantedFile wanted) {
  if (wanted == WantedFile::Nothing) return;
  dialog_.open({wanted == WantedFile::Map ? "Choose an environment map" : "Choose a background", "Choose", "",
                image_extensions, false, [this, wanted](const Path& path) { use(wanted, path); }});
}

void Commands::unless_edits_are_kept(std::function<void()> work) {
  if (session_.has_unsaved_edits()) {
    after_prompt_ = std::move(work);
  } else {
    work();
  }
}

void Commands::open(const std::vector<std::string>& inputs) {
  unless_edits_are_kept([this, inputs] { session_.open(inputs); });
}

void Commands::quit() {
  unless_edits_are_kept([this] { has_quit_ = true; });
}

/// Textures and buffers may come along with a model, and are no inputs themselves.
void Commands::drop(const std::vector<std::string>& files) {
  // One slice stands for its series.
  bool has_slice = false;
  dropped_ = files;
  std::erase_if(dropped_, [&](const std::string& file) {
    return looks_like_dicom(file) ? std::exchange(has_slice, true)
                                  : std::ranges::count(input_extensions(), file_extension(file)) == 0;
  });
  if (dropped_.empty()) dropped_ = files;
  if (session_.scene() == nullptr) session_.open(std::exchange(dropped_, {}));
}

void Commands::draw_drop_prompt() {
  if (!begin_prompt("Dropped files", !dropped_.empty())) return;
  const std::vector<std::string> files = dropped_;
  const bool is_image = files.size() == 1 && std::ranges::count(image_extensions, file_extension(files.front())) > 0;
  ui::wrapped(files.size() == 1 ? Path(files.front()).filename().string() : fmt::format("{} files", files.size()));
  const bool is_first = answer(is_image ? "As light" : "Add", keys::enter);
  ImGui::SameLine();
  const bool is_second = answer(is_image ? "Background" : "Open alone", is_image ? 'B' : 'O');
  ImGui::SameLine();
  if (answer("Cancel", keys::escape) || is_first || is_second) dropped_.clear();
  ImGui::EndPopup();
  if (is_first) is_image ? use(WantedFile::Map, files.front()) : add_files(session_, files);
  if (is_second) is_image ? use(WantedFile::Background, files.front()) : open(files);
}

void Commands::download_image() {
  session_.attempt([this] {
    const auto folder = std::make_shared<ScratchFolder>();
    const Path file = folder->path() / suggested_name(".png").filename();
    session_.save_image(file, [this, folder, file] {
      download_(file.filename(), read_file(file));
      session_.notice = "Sent " + file.filename().string();
    });
  });
}

Menu Commands::file_menu() {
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
    if (!download_) {  // a server's standard output has only its address
      fmt::print("{}\n", line);
      std::fflush(stdout);
    }
    session_.notice = "Copied the command line";
  };
  Menu menu{{"Open\u2026", "Ctrl O", ask_to_open},
            {"Save scene", "Ctrl S", [this] { save_scene(false); }, has_scene},
            {"Save scene as\u2026", "Ctrl Shift S", [this] { save_scene(true); }, has_scene},
            {"Save image\u2026", "Ctrl E", ask_to_save_image, has_scene},
            {"Copy command line", "Ctrl C", copy_command, has_scene}};
  if (download_) {
    // Its paths are those of the server, wherever the file ends up.
    const auto download_scene = [this] {
      session_.attempt([this] { download_(suggested_name(".json").filename(), session_.scene_to_save("/")); });
    };
    menu.push_back({"Download image", "Ctrl Shift E", [this] { download_image(); }, has_scene});
    menu.push_back({"Download scene", "Ctrl Shift D", download_scene, has_scene});
  }
  menu.push_back({download_ ? "Stop the server" : "Quit", download_ ? nullptr : "Ctrl Q", [this] { quit(); }});
  return menu;
}

Menu Commands::edit_menu() {
  SceneEdits& edits = session_.document.edits;
  const bool has_part = session_.selected() != nullptr && !session_.is_opening();
  return {{"Undo", "Ctrl Z", [this] { session_.undo(); }, session_.can_undo()},
          {"Redo", "Ctrl Y", [this] { session_.redo(); }, session_.can_redo()},
          {"Duplicate", "Ctrl D", [this] { duplicate_selection(session_); }, has_part},
          {"Delete", "Delete", [this] { delete_selection(session_); }, has_part},
          {"Hide", "H", [this, &edits] { edits.parts[session_.selection].is_hidden ^= true; }, has_part},
          {"Isolate", "I", [this] { toggle_isolation(session_); }, has_part || !edits.isolated.empty(),
           !edits.isolated.empty()},
          {"Show all", "Shift H", [&edits] { show_all_parts(edits); }}};
}

Menu Commands::add_menu() {
  using enum Addition::Kind;
  const bool has_scene = session_.scene() != nullptr && !session_.is_opening();
  const auto ask_to_add = [this] {
    dialog_.open({"Add a file", "Add", "", input_extensions(), false,
                  [this](const Path& path) { add_files(session_, {path.string()}); }});
  };
  Menu menu{{"File\u2026", "Ctrl I", ask_to_add, has_scene}};
  for (const auto& [name, kind] : {std::pair{"Sphere", Sphere},
                                   {"Box", Box},
                                   {"Quad", Quad},
                                   {"Area light", Area},
                                   {"Point light", Point},
                                   {"Spot light", Spot},
                                   {"Distant light", Distant}})
    menu.push_back({name, kind == Area ? "L" : nullptr, [this, kind = kind] { add_part(session_, kind); }, has_scene});
  return menu;
}

void Commands::draw_dialogs() {
  draw_drop_prompt();
  dialog_.draw();
  if (begin_prompt("Error", !session_.error.empty())) {
    ui::wrapped(session_.error);
    if (answer("OK", keys::enter) || ui::is_pressed(keys::escape, true)) {
      session_.error.clear();
      ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
  }
  if (!begin_prompt("Unsaved edits", static_cast<bool>(after_prompt_))) return;
  ui::wrapped("Save the scene's edits before they are lost?");
  if (answer("Save", keys::enter)) save_scene(false, std::exchange(after_prompt_, {}));
  ImGui::SameLine();
  if (answer("Discard", 'D') && after_prompt_) std::exchange(after_prompt_, {})();
  ImGui::SameLine();
  if (answer("Cancel", keys::escape)) after_prompt_ = {};
  ImGui::EndPopup();
}

}  // namespace sundog
