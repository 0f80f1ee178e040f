// Flags whose values are checked as they are parsed.
#pragma once

#include <CLI/CLI.hpp>

#include <charconv>

#include "app/options.h"
#include "core/text.h"

namespace sundog {

// The parsers of flag values throw Error with what they expected.

inline auto real_in(double low, double high) {
  return [low, high](const std::string& text) {
    const auto value = parse_number(text);
    if (!value || !(*value >= low && *value <= high))
      fail("expected a number from {:g} to {:g}, not {}", low, high, quote(text));
    return *value;
  };
}

inline auto whole_in(uint64_t low, uint64_t high) {
  return [low, high](std::string_view text) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || value < low || value > high) {
      fail("expected a whole number from {} to {}, not {}", low, high, quote(text));
    }
    return value;
  };
}

template <class T, size_t N>
auto one_of(const Named<T> (&table)[N]) {
  return [&table](const std::string& text) {
    const std::optional<T> value = find_named(table, text);
    if (!value) fail("expected one of {}, not {}", list_names(table), quote(text));
    return *value;
  };
}

/// The numbers between commas, or none if any part is something else.
inline std::vector<double> split_numbers(const std::string& text) {
  std::vector<double> values;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    const auto value = parse_number(trimmed(std::string_view(text).substr(start, end - start)));
    if (!value) return {};
    values.push_back(*value);
    start = end + 1;
  }
  return values;
}

inline Vec3d to_vector(const std::string& text) {
  const std::vector<double> v = split_numbers(text);
  if (v.size() != 3 || !(std::abs(v[0]) + std::abs(v[1]) + std::abs(v[2]) < 1e30)) {
    fail("expected three finite numbers between commas, not {}", quote(text));
  }
  return {v[0], v[1], v[2]};
}

inline Vec3d to_direction(const std::string& text) {
  if (to_vector(text) == Vec3d{}) fail("a direction must not be zero");
  return to_vector(text);
}

/// Adds flags to one command, under one heading of its help.
class Flags {
 public:
  Flags(CLI::App& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

  template <class Target, class Parse>
  Flags& add(const std::string& name, const std::string& value_name, Target& target, Parse parse,
             const std::string& help) {
    return add(name, value_name, help, [&target, parse](const std::string& text) { target = parse(text); });
  }

  Flags& add(const std::string& name, const std::string& value_name, const std::string& help,
             const std::function<void(const std::string&)>& store) {
    const auto checked = [name, store](const std::string& text) {
      try {
        store(text);
      } catch (const Error& error) {
        throw CLI::ValidationError(name.substr(name.rfind("--")), error.what());
      }
    };
    command_.add_option_function<std::string>(name, checked, help)->type_name(value_name)->group(heading_)->take_last();
    return *this;
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

std::pair<int, int> to_size(const std::string& text);
EnvironmentChoice to_environment(const std::string& text);
Path to_path(const std::string& text);
Path to_output(const std::string& text);

/// Every command with its flags. Parsing stores their values in `options`.
std::unique_ptr<CLI::App> make_command_tree(Options& options);

void add_input_flags(CLI::App& command, Options& options, bool needs_input);
void add_device_flags(CLI::App& command, Options& options);
/// The device and the camera.
void add_view_flags(CLI::App& command, Options& options);
void add_pass_flags(CLI::App& command, Options& options);
void add_render_flags(CLI::App& command, Options& options);
void add_window_flags(CLI::App& command, Options& options);
void add_soak_flags(CLI::App& command, Options& options);
/// Turntables, checkpoints and shards.
void add_job_flags(CLI::App& command, Options& options);
void add_batch_flags(CLI::App& command, Options& options);
void add_merge_flags(CLI::App& command, Options& options);
/// Throws CLI::ValidationError for flags that do not go together.
void check_job_flags(const Options& options);
/// How volume files are read: the roles of their grids, and the layout of raw ones.
void add_volume_file_flags(CLI::App& command, Options& options, bool takes_roles);
void add_model_flags(CLI::App& command, Options& options);
/// How volumes look.
void add_volume_style_flags(CLI::App& command, Options& options);
/// The raymarcher's settings, and sequences.
void add_raymarch_flags(CLI::App& command, Options& options);

}  // namespace sundog
