#include "app/viewer/interface/widgets.h"

namespace sundog::ui {

void text(std::string_view words) { ImGui::TextUnformatted(words.data(), words.data() + words.size()); }

void wrapped(std::string_view words, bool is_dim) {
  ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(is_dim ? ImGuiCol_TextDisabled : ImGuiCol_Text));
  ImGui::PushTextWrapPos();
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
}

void heading(const char* words) {
  ImGui::Dummy({0, em(0.2f)});
  ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", words);
  ImGui::Separator();
}

std::string label(const char* name) {
  ImGui::AlignTextToFramePadding();
  text(name);
  ImGui::SameLine(em(8));
  ImGui::SetNextItemWidth(-FLT_MIN);
  return std::string("##") + name;
}

void fact(const char* name, std::string_view value) {
  wrapped(name, true);
  ImGui::SameLine(em(8));
  wrapped(value);
}

bool list_row(int id, const std::string& words, bool is_selected) {
  ImGui::PushID(id);
  const float left = ImGui::GetCursorPosX();
  const bool is_clicked = ImGui::Selectable("##row", is_selected, 0, {ImGui::GetContentRegionAvail().x, 0});
  ImGui::SameLine();
  ImGui::SetCursorPosX(left);
  text(words);
  ImGui::PopID();
  return is_clicked;
}

bool slider(const char* name, double& value, double low, double high, const char* format, bool is_logarithmic) {
  const ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat |
                                 (is_logarithmic ? ImGuiSliderFlags_Logarithmic : 0);
  double changed = value;
  if (!ImGui::SliderScalar(label(name).c_str(), ImGuiDataType_Double, &changed, &low, &high, format, flags) ||
      !is_finite(changed))
    return false;
  value = clamp(changed, low, high);
  return true;
}

namespace {

template <class T, size_t N>
bool drag(const char* name, std::array<T, N>& values, double size, T low, T high) {
  const ImGuiDataType type = std::is_same_v<T, float> ? ImGuiDataType_Float : ImGuiDataType_Double;
  if (!ImGui::DragScalarN(label(name).c_str(), type, values.data(), N, static_cast<float>(size / 200), nullptr, nullptr,
                          "%.4g", ImGuiSliderFlags_NoRoundToFormat) ||
      !std::ranges::all_of(values, [](T value) { return is_finite(value); }))
    return false;
  for (T& value : values) value = clamp(value, low, high);
  return true;
}

}  // namespace

bool number(const char* name, float& value, float size, float low, float high) {
  std::array values{value};
  if (!drag(name, values, size, low, high)) return false;
  value = values[0];
  return true;
}

bool range(const char* name, ValueRange& value, float size, float low, float high) {
  std::array values{value.low, value.high};
  if (!drag(name, values, size, low, high) || values[0] == values[1]) return false;
  value = {values[0], values[1]};
  return true;
}

bool vector(const char* name, Vec3d& value, double size) {
  std::array values{value.x, value.y, value.z};
  if (!drag(name, values, size, -1e15, 1e15)) return false;
  value = {values[0], values[1], values[2]};
  return true;
}

bool color(const char* name, Rgb& value) {
  const Rgb code = linear_to_srgb(saturate(value));
  std::array channels{code.x, code.y, code.z};
  if (!ImGui::ColorEdit3(label(name).c_str(), channels.data(), ImGuiColorEditFlags_NoOptions)) return false;
  value = saturate(srgb_to_linear(Rgb{channels[0], channels[1], channels[2]}));
  return true;
}

bool checkbox(const char* name, bool& value) { return ImGui::Checkbox(label(name).c_str(), &value); }

bool toggle(const char* name, bool is_on, float width) {
  for (const ImGuiCol part : {ImGuiCol_Button, ImGuiCol_ButtonHovered})
    ImGui::PushStyleColor(part, ImGui::GetStyleColorVec4(is_on ? ImGuiCol_TabActive : part));
  const bool is_clicked = ImGui::Button(name, {width, 0});
  ImGui::PopStyleColor(2);
  return is_clicked;
}

bool file_button(const char* name, const std::string& file) {
  const bool is_clicked = ImGui::Button(("Choose" + label(name)).c_str());
  ImGui::SameLine();
  wrapped(file, true);
  return is_clicked;
}

bool edit_text(const char* id, const char* hint, std::string& words) {
  std::array<char, 4096> buffer{};
  words.copy(buffer.data(), buffer.size() - 1);
  const bool is_entered = ImGui::InputTextWithHint(
      id, hint, buffer.data(), buffer.size(), ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  words = buffer.data();
  return is_entered;
}

std::optional<size_t> choose(const char* name, std::string_view shown, const std::vector<std::string>& names) {
  std::optional<size_t> chosen;
  if (!ImGui::BeginCombo(label(name).c_str(), std::string(shown).c_str(), ImGuiComboFlags_HeightLarge)) return chosen;
  for (size_t i = 0; i < names.size(); ++i) {
    if (list_row(static_cast<int>(i), names[i], names[i] == shown)) chosen = i;
  }
  ImGui::EndCombo();
  return chosen;
}

ImU32 packed(Rgb code, float alpha) { return ImGui::ColorConvertFloat4ToU32({code.x, code.y, code.z, alpha}); }

}  // namespace sundog::ui
