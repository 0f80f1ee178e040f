// A directive's typed parameter list.
#pragma once

#include <initializer_list>
#include <optional>

#include "core/error.h"
#include "core/spectral_curve.h"
#include "formats/pbrt/tokens.h"

namespace sundog::pbrt {

/// How a spectrum becomes RGB: as seen under daylight, or as a light of luminance 1.
enum class SpectrumUse : uint8_t { Coefficient, Emission };

/// Getters check the type and the count, and mark the parameter as used.
class Parameters {
 public:
  /// Reads pairs such as "float radius" [ 2 ] for as long as they come. Files are relative to `folder`.
  Parameters(Tokens& tokens, std::string place, Path folder, ColorSpace space, Warnings& warnings);

  const std::string& place() const { return place_; }
  bool has(std::string_view name) const;
  std::string type_of(std::string_view name) const;

  /// Finite, and within the range.
  double number(std::string_view name, double fallback, double low = -1e30, double high = 1e30);
  float real(std::string_view name, float fallback, double low = -1e30, double high = 1e30) {
    return static_cast<float>(number(name, fallback, low, high));
  }
  /// A multiple of `group` numbers; empty if absent.
  const std::vector<double>& numbers(std::string_view name, size_t group);
  Vec3d point(std::string_view name, Vec3d fallback);
  bool boolean(std::string_view name, bool fallback);
  std::string string(std::string_view name, std::string fallback = "");
  std::vector<std::string> strings(std::string_view name);
  /// Throws if it is absent.
  Path file(std::string_view name);
  /// From a float, rgb, blackbody or spectrum parameter. Not negative.
  Rgb color(std::string_view name, Rgb fallback, SpectrumUse use = SpectrumUse::Coefficient);

  /// Of a blackbody or spectrum parameter; empty for any other.
  SpectralCurve curve(std::string_view name);

  /// For parameters that cannot change sundog's image.
  void ignore(std::initializer_list<std::string_view> names);
  /// Warns that the directive is replaced, which also accounts for all its parameters.
  void substitute(std::string_view what, std::string_view replacement);
  void warn(std::string_view text) const { warnings_->add(place_, "{}", text); }
  void warn_of_unused() const;
  [[noreturn]] void reject(std::string_view name, std::string_view problem) const;

 private:
  struct Parameter {
    std::string type, name, place;
    std::vector<double> numbers;
    std::vector<std::string> strings;
    bool is_used = false;
  };

  static void read_value(Tokens& tokens, Parameter& parameter);
  Parameter* use(std::string_view name);
  SpectralCurve curve_in_file(const Parameter& parameter) const;
  SpectralCurve curve_of_pairs(const Parameter& parameter, const std::vector<double>& pairs) const;

  std::string place_;
  Path folder_;
  ColorSpace space_;
  Warnings* warnings_;
  std::vector<Parameter> list_;
};

/// Accepts backslashes as separators.
Path resolve_path(const Path& folder, std::string name);

}  // namespace sundog::pbrt
