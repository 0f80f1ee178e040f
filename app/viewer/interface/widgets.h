// Dear ImGui's widgets as the panels use them: labelled on the left, for any number type, and safe for users' text.
#pragma once

#include <imgui.h>

#include "core/color.h"
#include "core/names.h"
#include "volume/sparse_grid.h"

namespace sundog::ui {

/// All lengths are in these, so that they follow the display's scale.
inline float em(float count) { return count * ImGui::GetFontSize(); }

void text(std::string_view words);
void wrapped(std::string_view words, bool is_dim = false);
void heading(const char* words);
/// Starts a row. Returns the identifier for its widget.
std::string label(const char* name);
void fact(const char* name, std::string_view value);
/// A row of a list whose text is never taken for markup.
bool list_row(int id, const std::string& words, bool is_selected);

// Each returns whether it changed the value.
bool slider(const char* name, double& value, double low, double high, const char* format, bool is_logarithmic);
/// Drags at a speed that suits values of this size.
bool number(const char* name, float& value, float size, float low = -1e30f, float high = 1e30f);
bool range(const char* name, ValueRange& value, float size, float low = -1e30f, float high = 1e30f);
bool vector(const char* name, Vec3d& value, double size);
/// Shown in sRGB.
bool color(const char* name, Rgb& value);
bool checkbox(const char* name, bool& value);

// Each returns whether it was clicked, or Enter was pressed in it.
/// A button that stays lit while it is on.
bool toggle(const char* name, bool is_on, float width = 0);
bool file_button(const char* name, const std::string& file);
bool edit_text(const char* id, const char* hint, std::string& words);

template <class T>
bool slider(const char* name, T& value, double low, double high, const char* format = "%.3g",
            bool is_logarithmic = false) {
  auto wide = static_cast<double>(value);
  if (!slider(name, wide, low, high, format, is_logarithmic)) return false;
  value = static_cast<T>(std::is_integral_v<T> ? std::round(wide) : wide);
  return true;
}

/// Gives the place of the name that was chosen.
std::optional<size_t> choose(const char* name, std::string_view shown, const std::vector<std::string>& names);

template <class T, size_t N>
bool choose(const char* name, std::string_view shown, T& value, const Named<T> (&table)[N]) {
  std::vector<std::string> names;
  for (const Named<T>& entry : table) names.emplace_back(entry.name);
  const std::optional<size_t> chosen = choose(name, shown, names);
  if (chosen) value = table[*chosen].value;
  return chosen.has_value();
}

template <class T, size_t N>
bool choose(const char* name, T& value, const Named<T> (&table)[N]) {
  return choose(name, name_of(table, value), value, table);
}

/// Shows `current`, and makes it the edit once the widget changes it.
template <class T, class Widget>
void edit(std::optional<T>& target, std::type_identity_t<T> current, Widget widget) {
  if (widget(current)) target = current;
}

ImU32 packed(Rgb code, float alpha = 1);

}  // namespace sundog::ui
