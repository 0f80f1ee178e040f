// Tables that tie the names in files and flags to values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sundog {

template <class T>
struct Named {
  std::string_view name;
  T value;
};

template <class T, size_t N>
std::optional<T> find_named(const Named<T> (&table)[N], std::string_view name) {
  for (const Named<T>& entry : table) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

template <class T, size_t N>
std::string_view name_of(const Named<T> (&table)[N], T value) {
  for (const Named<T>& entry : table) {
    if (entry.value == value) return entry.name;
  }
  return {};
}

/// "a, b, c", for help and error messages.
template <class T, size_t N>
std::string list_names(const Named<T> (&table)[N]) {
  std::string names;
  for (const Named<T>& entry : table) names.append(names.empty() ? "" : ", ").append(entry.name);
  return names;
}

}  // namespace sundog
