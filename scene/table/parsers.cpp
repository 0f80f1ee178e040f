#include "scene/table/parsers.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace sundog {

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::vector<double> split_numbers(const std::string& text) {
  std::vector<double> values;
  for (const std::string& part : split_list(text)) {
    const auto value = parse_number(part);
    if (!value) return {};
    values.push_back(*value);
  }
  return values;
}

std::optional<Vec3> parse_hex_color(const std::string& text) {
  uint32_t code = 0;
  if (text.size() != 7 || text[0] != '#' || std::from_chars(&text[1], &text[7], code, 16).ptr != &text[7])
    return std::nullopt;
  return Vector3<uint32_t>{code >> 16, code >> 8 & 255, code & 255}.as<float>() / 255;
}

Parser<bool> on_or_off() {
  return {{Syntax::Form::Switch},
          [](const std::string& text) { return find_choice({"false", "true"}, text) == 1; },
          [](bool is_on) { return is_on ? "true" : "false"; }};
}

Parser<uint64_t> whole_in(uint64_t low, uint64_t high) {
  return {{Syntax::Form::Whole, static_cast<double>(low), static_cast<double>(high)}, [=](std::string_view text) {
            uint64_t value = 0;
            const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
            if (error != std::errc{} || end != text.end() || value < low || value > high)
              fail("expected a whole number from {} to {}, not {}", low, high, quote(text));
            return value;
          }};
}

Parser<double> real_in(double low, double high) {
  return {{Syntax::Form::Real, low, high}, [=](const std::string& text) {
            const auto value = parse_number(text);
            if (!value || !(*value >= low && *value <= high))
              fail("expected a number from {:g} to {:g}, not {}", low, high, quote(text));
            return *value;
          }};
}

Parser<double> real_or_off(double low, double high) {
  return {{.form = Syntax::Form::Real, .low = low, .high = high, .zero_is_off = true},
          [=](const std::string& text) { return parse_number(text) == 0.0 ? 0 : real_in(low, high)(text); }};
}

Parser<std::string> any_text(Syntax::Form form) { return {{form}, std::identity(), std::identity()}; }

Parser<std::vector<double>> list_of(std::vector<size_t> counts) {
  return {{.form = Syntax::Form::List, .count = counts.front()},
          [counts = std::move(counts)](const std::string& text) {
            std::vector<double> values = split_numbers(text);
            if (std::ranges::count(counts, values.size()) == 0 ||
                !std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e30; }))
              fail("expected {} finite numbers between commas, not {}", fmt::join(counts, " or "), quote(text));
            return values;
          },
          [](const std::vector<double>& values) { return fmt::to_string(fmt::join(values, ",")); }};
}

Parser<Vec3d> any_vector() {
  return {{.form = Syntax::Form::Numbers, .count = 3},
          [](const std::string& text) {
            const std::vector<double> v = split_numbers(text);
            if (v.size() != 3 || !(std::abs(v[0]) + std::abs(v[1]) + std::abs(v[2]) < 1e30))
              fail("expected three finite numbers between commas, not {}", quote(text));
            return Vec3d{v[0], v[1], v[2]};
          },
          print_triple<double>};
}

Parser<Vec3d> any_direction() {
  return {{.form = Syntax::Form::Numbers, .count = 3, .rule = "must not be zero"},
          [](const std::string& text) {
            const Vec3d direction = any_vector()(text);
            if (direction == Vec3d{}) fail("a direction must not be zero");
            return direction;
          },
          print_triple<double>};
}

Parser<Vec3d> triple_in(double low, double high) {
  return {{Syntax::Form::Triple, low, high, 3},
          [=](const std::string& text) {
            const Vec3d triple = split_numbers(text).size() == 1 ? splat(real_in(low, high)(text)) : any_vector()(text);
            if (min_component(triple) < low || max_component(triple) > high)
              fail("expected numbers from {:g} to {:g}, not {}", low, high, quote(text));
            return triple;
          },
          print_triple<double>};
}

size_t find_choice(const std::vector<std::string_view>& names, const std::string& text) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) fail("expected one of {}, not {}", fmt::join(names, ", "), quote(text));
  return static_cast<size_t>(found - names.begin());
}

}  // namespace sundog
