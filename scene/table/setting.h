// Each setting is declared once, as a row of a table. Its flag, its key in scene files, its place in metadata and in a
// checkpoint's identity, its validation and its line in the manual all follow from that row.
//
// A struct's table is settings_of(it), whose rows refer to that struct's members and must not outlive it.
#pragma once

#include <algorithm>
#include <span>

#include "scene/table/parsers.h"

namespace sundog {

/// What has to be done again after a change. Each includes those before it.
enum class Invalidates : uint8_t {
  Nothing,  ///< It says how the work is done, and not what comes of it.
  Display,  ///< The samples so far stay valid.
  Samples,
  Scene,  ///< It is staged again, but no file is read.
  Load,
};

/// Where `--help` lists a flag. A command takes the flags of a heading together.
namespace heading {
constexpr std::string_view none,
    general = "Options", output = "Output", passes = "Passes", modes = "Modes",
    models = "Models (info lists the names and numbers in a model)", objects = "Objects", volume_files = "Volume files",
    volumes = "Volumes (each replaces an automatic value, which info prints)", fire = "Fire",
    camera = "Camera (without one, the scene is framed)",
    rendering = "Rendering (each overrides the scene's own value)";
}  // namespace heading

/// A member, as text.
struct Binding {
  const void* member = nullptr;
  Syntax syntax;
  std::function<void(const std::string&)> set;  ///< Throws Error with what it expected, and then changes nothing.
  std::function<std::string()> text;            ///< Empty for an optional without a value.
};

/// How images and checkpoints record a render or camera setting. Without any of this, it is recorded where it differs
/// from its default, so that a new setting changes no earlier file.
struct Recording {
  std::optional<bool> when;
  std::string_view as;    ///< In place of the setting's name.
  bool as_typed = false;  ///< Its flag is also recorded as it was typed, like those that load a scene.
};

struct Help {
  std::string_view text;        ///< Whole sentences. The choices and the default are added to them.
  std::string_view by_default;  ///< Where the member's initial value does not tell, such as "from the file's name".
};

struct Setting {
  std::string_view name;        ///< Its flag, without the dashes.
  std::string_view value_name;  ///< Such as "WxH"; empty for a switch.
  Binding value;
  std::string_view key;  ///< In its part of a scene file, such as "slice.normal"; empty if it has none.
  Invalidates invalidates;
  std::string_view heading;  ///< Empty if it has no flag.
  Help help;
  Recording recording;

  bool is_switch() const { return value.syntax.form == Syntax::Form::Switch; }
  /// Whether it has the value that a command line says by leaving the flag out.
  bool is_off() const;
  /// Throws an Error that names the setting.
  void set(const std::string& text) const;

  // For a row of a struct that still has its defaults.
  /// Empty if the setting is off or absent.
  std::string default_text() const;
  /// The help, with the choices and the default.
  std::string description() const;
};

using SettingTable = std::vector<Setting>;

void add_rows(SettingTable& table, SettingTable more);

/// Throws if there is none.
const Setting& find_setting(const SettingTable& table, std::string_view name);

/// Sets any struct that has a table, as the flag of that name would. A switch takes "true" or "false".
template <class T>
void set_setting(T& target, std::string_view name, const std::string& text) {
  const SettingTable table = settings_of(target);
  find_setting(table, name).set(text);
}

/// The rows of `target` that differ from their defaults.
template <class T>
SettingTable changed_rows(T& target) {
  T plain;
  const SettingTable defaults = settings_of(plain);
  SettingTable table = settings_of(target);
  std::erase_if(table, [&](const Setting& row) {
    return row.value.text() == std::ranges::find(defaults, row.name, &Setting::name)->value.text();
  });
  return table;
}

/// Takes "--name value", "--name=value" and "--switch".
void set_flags(const SettingTable& table, std::span<const std::string> words);

/// Such as {{"spp", "64"}, {"size", "640x480"}}.
using NamedSettings = std::vector<std::pair<std::string, std::string>>;

namespace detail {
template <class Member, class T>
void assign(Member& member, T value) {
  member = static_cast<Member>(std::move(value));
}
template <class Member, class T>
void assign(std::optional<Member>& member, T value) {
  member = static_cast<Member>(std::move(value));
}
template <class Member, class Print>
std::string print(const Member& member, const Print& printer) {
  // A float needs fewer digits than the double that it came from.
  if constexpr (std::is_arithmetic_v<Member> && !std::is_same_v<Member, bool>) {
    return fmt::format("{}", member);
  } else {
    return printer(member);
  }
}
template <class Member, class Print>
std::string print(const std::optional<Member>& member, const Print& printer) {
  return member ? print(*member, printer) : "";
}
}  // namespace detail

template <class Member, class T>
Binding bound(Member& member, Parser<T> parser) {
  return {&member, std::move(parser.syntax),
          [&member, parse = std::move(parser.parse)](const std::string& text) { detail::assign(member, parse(text)); },
          [&member, printer = std::move(parser.print)] { return detail::print(member, printer); }};
}

/// Values for some of T's settings, which are to replace a scene's own.
template <class T>
class Overrides {
 public:
  Overrides() = default;
  Overrides(std::initializer_list<NamedSettings::value_type> settings) {
    for (const auto& [name, text] : settings) set(name, text);
  }

  void set(std::string_view name, const std::string& text) { set_setting(*this, name, text); }
  void apply(T& target) const {
    const SettingTable table = given_.empty() ? SettingTable() : settings_of(target);
    for (const auto& [name, text] : given_) find_setting(table, name).set(text);
  }

  Overrides only(std::initializer_list<std::string_view> names) const {
    Overrides kept;
    for (const auto& [name, text] : given_) {
      if (std::ranges::count(names, name) > 0) kept.set(name, text);
    }
    return kept;
  }

  bool empty() const { return given_.empty(); }
  bool names_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::find_first_of(given_, names, {}, &NamedSettings::value_type::first) != given_.end();
  }

  /// Where nothing was given, it has T's defaults.
  const T& values() const { return values_; }
  template <class Member>
  std::optional<Member> get(Member T::* member) const {
    return has(member) ? std::optional(values_.*member) : std::nullopt;
  }
  template <class Member>
  bool has(Member T::* member) const {
    return std::ranges::count(given_members_, offset_of(&(values_.*member))) > 0;
  }

  /// T's rows, which also note what is given.
  friend SettingTable settings_of(Overrides& overrides) {
    SettingTable table = settings_of(overrides.values_);
    for (Setting& row : table) {
      if (!row.value.set) continue;
      row.value.set = [&overrides, name = row.name, member = row.value.member,
                       set = std::move(row.value.set)](const std::string& text) {
        set(text);
        overrides.given_.emplace_back(name, text);
        overrides.given_members_.push_back(overrides.offset_of(member));
      };
    }
    return table;
  }

 private:
  uintptr_t offset_of(const void* member) const {
    return reinterpret_cast<uintptr_t>(member) - reinterpret_cast<uintptr_t>(&values_);
  }

  T values_;
  NamedSettings given_;
  std::vector<uintptr_t> given_members_;
};

}  // namespace sundog
