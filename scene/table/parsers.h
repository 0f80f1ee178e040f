// Values as they are typed after a flag.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/error.h"
#include "core/names.h"
#include "core/text.h"
#include "core/vector.h"

namespace sundog {

/// What a value is made of. Scene files and the manual go by it.
struct Syntax {
  enum class Form : uint8_t {
    Switch,
    Whole,
    Real,
    Text,
    Label,  ///< A name, or a number from 0.
    Choice,
    Choices,  ///< Any number of them, between commas.
    Numbers,  ///< `count` of them, between commas.
    List,     ///< Numbers between commas, of which a scene file may make rows.
    Paint,    ///< A colour, a name or a file.
    Triple,   ///< Three numbers, or one for all three.
    Sides,    ///< `count` whole numbers, as in 640x480.
    Box,
    Other,
  };

  Form form = Form::Other;
  double low = -1e30, high = 1e30;
  size_t count = 1;
  bool zero_is_off = false;  ///< 0 is valid too, except on the command line, where the flag is left out instead.
  std::vector<std::string_view> choices;
  std::string_view rule;  ///< What else the value must obey, such as "must not be zero".
};

/// `parse` throws Error with what it expected, and reads back exactly what `print` gives.
template <class T>
struct Parser {
  Syntax syntax;
  std::function<T(const std::string&)> parse;
  std::function<std::string(const T&)> print;

  T operator()(const std::string& text) const { return parse(text); }
};

/// The parts between the separators, without blanks around them.
std::vector<std::string> split_list(std::string_view text, char separator = ',');
/// The numbers between commas, or none if any part is something else.
std::vector<double> split_numbers(const std::string& text);

/// The code values of #RRGGBB.
std::optional<Vec3> parse_hex_color(const std::string& text);

template <class T>
std::string print_triple(const Vector3<T>& v) {
  return fmt::format("{},{},{}", v.x, v.y, v.z);
}

Parser<bool> on_or_off();
Parser<uint64_t> whole_in(uint64_t low, uint64_t high);
Parser<double> real_in(double low, double high);
Parser<double> real_or_off(double low, double high);
Parser<std::string> any_text(Syntax::Form form = Syntax::Form::Text);
/// As many finite numbers as one of the counts.
Parser<std::vector<double>> list_of(std::vector<size_t> counts);
Parser<Vec3d> any_vector();
Parser<Vec3d> any_direction();
Parser<Vec3d> triple_in(double low, double high);

/// Its place among the names.
size_t find_choice(const std::vector<std::string_view>& names, const std::string& text);

template <class T, size_t N>
Parser<T> one_of(const Named<T> (&table)[N]) {
  Syntax syntax{.form = Syntax::Form::Choice};
  for (const Named<T>& entry : table) syntax.choices.push_back(entry.name);
  const Named<T>* const entries = table;
  return {
      syntax,
      [entries, names = syntax.choices](const std::string& text) { return entries[find_choice(names, text)].value; },
      [&table](const T& value) { return std::string(name_of(table, value)); }};
}

/// In the table's order, and each once. The name all stands for every one.
template <class T, size_t N>
Parser<std::vector<T>> some_of(const Named<T> (&table)[N]) {
  return {{.form = Syntax::Form::Choices, .choices = one_of(table).syntax.choices},
          [&table](const std::string& text) {
            std::array<bool, N> is_named{};
            for (const std::string& name : text.empty() ? std::vector<std::string>() : split_list(text)) {
              if (name == "all") is_named.fill(true);
              if (name != "all") is_named[find_choice(one_of(table).syntax.choices, name)] = true;
            }
            std::vector<T> values;
            for (size_t i = 0; i < N; ++i) {
              if (is_named[i]) values.push_back(table[i].value);
            }
            return values;
          },
          [&table](const std::vector<T>& values) {
            std::string names;
            for (const T value : values) names.append(names.empty() ? "" : ",").append(name_of(table, value));
            return names;
          }};
}

}  // namespace sundog
