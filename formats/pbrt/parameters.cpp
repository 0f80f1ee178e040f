#include "formats/pbrt/parameters.h"

#include <algorithm>

#include "core/measured_spectra.h"
#include "core/text.h"
#include "formats/context.h"
#include "materials/substances.h"

namespace sundog::pbrt {
namespace {

using Kind = Token::Kind;

constexpr std::string_view known_types[] = {"integer", "float",   "point2", "vector2",  "point3",   "vector3",
                                            "normal3", "point",   "vector", "normal",   "rgb",      "color",
                                            "bool",    "texture", "string", "spectrum", "blackbody"};

/// CIE 1931 chromaticities.
constexpr Named<Vec2> illuminants[] = {{"stdillum-A", {0.44757f, 0.40745f}},   {"stdillum-D50", {0.34567f, 0.35850f}},
                                       {"stdillum-D65", {0.31273f, 0.32902f}}, {"stdillum-F1", {0.31310f, 0.33727f}},
                                       {"stdillum-F2", {0.37208f, 0.37529f}},  {"stdillum-F3", {0.40910f, 0.39430f}},
                                       {"stdillum-F4", {0.44018f, 0.40329f}},  {"stdillum-F5", {0.31379f, 0.34531f}},
                                       {"stdillum-F6", {0.37790f, 0.38835f}},  {"stdillum-F7", {0.31292f, 0.32933f}},
                                       {"stdillum-F8", {0.34588f, 0.35875f}},  {"stdillum-F9", {0.37417f, 0.37281f}},
                                       {"stdillum-F10", {0.34609f, 0.35986f}}, {"stdillum-F11", {0.38052f, 0.37713f}},
                                       {"stdillum-F12", {0.43695f, 0.40441f}}, {"illum-acesD60", {0.32168f, 0.33767f}}};

std::optional<Rgb> builtin_spectrum(const std::string& name) {
  for (const auto& [symbol, metal] : metals) {
    if (name == fmt::format("metal-{}-eta", symbol)) return metal.eta;
    if (name == fmt::format("metal-{}-k", symbol)) return metal.k;
  }
  if (const auto eta = name.starts_with("glass-") ? find_named(glasses, name.substr(6)) : std::nullopt)
    return gray(*eta);
  if (const auto white = find_named(illuminants, name)) return chromaticity_to_rgb(white->x, white->y);
  return std::nullopt;
}

}  // namespace

Path resolve_path(const Path& folder, std::string name) {
  std::ranges::replace(name, '\\', '/');
  return folder / name;
}

Parameters::Parameters(Tokens& tokens, std::string place, Path folder, ColorSpace space, Warnings& warnings)
    : place_(std::move(place)), folder_(std::move(folder)), space_(space), warnings_(&warnings) {
  while (tokens.peek().kind == Kind::String) {
    const std::string declaration = tokens.string();
    std::string_view words = declaration;
    Parameter& parameter = list_.emplace_back();
    parameter.type = take_word(words);
    parameter.name = take_word(words);
    parameter.place = tokens.place();
    if (parameter.name.empty() || std::ranges::count(known_types, parameter.type) == 0) {
      fail("{}: {} is not a type and a name, such as \"float radius\"", parameter.place, quote(declaration));
    }
    if (!tokens.skip(Kind::Open)) {
      read_value(tokens, parameter);
      continue;
    }
    while (!tokens.skip(Kind::Close)) read_value(tokens, parameter);
  }
}

void Parameters::read_value(Tokens& tokens, Parameter& parameter) {
  const bool is_quoted = tokens.peek().kind == Kind::String;
  if (parameter.type == "bool" && tokens.peek().kind == Kind::Word) {
    parameter.strings.emplace_back(tokens.next().text);
  } else if (parameter.type == "string" || parameter.type == "texture" || parameter.type == "bool" ||
             (parameter.type == "spectrum" && is_quoted)) {
    parameter.strings.push_back(tokens.string());
  } else {
    parameter.numbers.push_back(tokens.number());
  }
}

bool Parameters::has(std::string_view name) const { return !type_of(name).empty(); }

std::string Parameters::type_of(std::string_view name) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  return found == list_.end() ? "" : found->type;
}

Parameters::Parameter* Parameters::use(std::string_view name) {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  if (found == list_.end()) return nullptr;
  found->is_used = true;
  return &*found;
}

void Parameters::reject(std::string_view name, std::string_view problem) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  fail("{}: parameter {} {}", found == list_.end() ? place_ : found->place, quote(name), problem);
}

double Parameters::number(std::string_view name, double fallback, double low, double high) {
  const Parameter* parameter = use(name);
  if (parameter == nullptr) return fallback;
  if (parameter->numbers.size() != 1) reject(name, "must be one number");
  const double value = parameter->numbers[0];
  if (!(value >= low && value <= high))
    reject(name, fmt::format("is {}, but must be from {:.10g} to {:.10g}", value, low, high));
  return value;
}

const std::vector<double>& Parameters::numbers(std::string_view name, size_t group) {
  static const std::vector<double> none;
  const Parameter* parameter = use(name);
  if (parameter == nullptr) return none;
  if (!parameter->strings.empty() || parameter->numbers.size() % group != 0) {
    reject(name, fmt::format("has {} numbers, which is not a multiple of {}", parameter->numbers.size(), group));
  }
  return parameter->numbers;
}

Vec3d Parameters::point(std::string_view name, Vec3d fallback) {
  if (!has(name)) return fallback;
  const std::vector<double>& values = numbers(name, 1);
  if (values.size() != 3 || !is_finite(values[0] + values[1] + values[2])) reject(name, "must be three finite numbers");
  return {values[0], values[1], values[2]};
}

bool Parameters::boolean(std::string_view name, bool fallback) {
  const std::string word = string(name, fallback ? "true" : "false");
  if (word != "true" && word != "false") reject(name, "must be true or false");
  return word == "true";
}

std::string Parameters::string(std::string_view name, std::string fallback) {
  const Parameter* parameter = use(name);
  if (parameter == nullptr) return fallback;
  if (parameter->strings.size() != 1) reject(name, "must be one string");
  return parameter->strings[0];
}

std::vector<std::string> Parameters::strings(std::string_view name) {
  const Parameter* parameter = use(name);
  return parameter == nullptr ? std::vector<std::string>{} : parameter->strings;
}

Path Parameters::file(std::string_view name) {
  if (!has(name)) reject(name, "is missing");
  return resolve_path(folder_, string(name));
}

Rgb Parameters::color(std::string_view name, Rgb fallback, SpectrumUse spectrum_use) {
  const Parameter* parameter = use(name);
  if (parameter == nullptr) return fallback;
  const std::string& type = parameter->type;
  if (type == "float" || type == "integer") return gray(real(name, 0, 0));
  if (type == "blackbody") return blackbody_to_rgb(number(name, 0, 0, 1e6));
  if (type == "spectrum") {
    if (const auto known = parameter->strings.empty() ? std::nullopt : builtin_spectrum(parameter->strings[0]))
      return *known;
    return spectrum_use == SpectrumUse::Emission ? emission_to_rgb(curve(name)) : reflectance_to_rgb(curve(name));
  }
  if (type != "rgb" && type != "color") reject(name, "must be an rgb, spectrum or blackbody");
  const Vec3d value = point(name, {});
  if (max_component(abs(value)) > 1e30) reject(name, "is too large");
  const Rgb converted = to_rec709(value.as<float>(), space_);
  if (min_component(converted) < 0)
    warnings_->add(parameter->place, "a colour that is negative or outside Rec. 709 was clipped");
  return max(converted, gray(0));
}

SpectralCurve Parameters::curve(std::string_view name) {
  const Parameter* parameter = use(name);
  if (parameter != nullptr && parameter->type == "blackbody") return blackbody_curve(number(name, 0, 0, 1e6));
  if (parameter == nullptr || parameter->type != "spectrum") return {};
  if (parameter->strings.empty()) return curve_of_pairs(*parameter, parameter->numbers);
  return builtin_spectrum(parameter->strings[0]) ? measured_spectrum(parameter->strings[0]) : curve_in_file(*parameter);
}

SpectralCurve Parameters::curve_in_file(const Parameter& parameter) const {
  const Path path = resolve_path(folder_, parameter.strings[0]);
  if (std::error_code ignored; !is_network_address(path.native()) && !std::filesystem::exists(path, ignored))
    reject(parameter.name, "names " + quote(parameter.strings[0]) + ", which is neither a known spectrum nor a file");
  const std::string text = named_at(parameter.place, [&] { return read_text_file(path); });
  std::vector<double> pairs;
  size_t line_number = 1;
  for (std::string_view rest = text; !rest.empty(); ++line_number) {
    std::string_view line = take_line(rest);
    for (line = trimmed(line.substr(0, line.find('#'))); !line.empty();) {
      const std::string_view word = take_word(line);
      const auto value = parse_number(word);
      if (!value) fail("{}: {}:{}: {} is not a number", parameter.place, path.string(), line_number, quote(word));
      pairs.push_back(*value);
    }
  }
  return curve_of_pairs(parameter, pairs);
}

SpectralCurve Parameters::curve_of_pairs(const Parameter& parameter, const std::vector<double>& pairs) const {
  if (pairs.empty() || pairs.size() % 2 != 0) reject(parameter.name, "must be pairs of a wavelength and a value");
  SpectralCurve spectrum;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    if (!(std::abs(pairs[i]) + std::abs(pairs[i + 1]) < 1e30)) reject(parameter.name, "must be finite");
    spectrum.push_back({pairs[i], pairs[i + 1]});
  }
  if (!std::ranges::is_sorted(spectrum, {}, &SpectrumPoint::nanometers))
    reject(parameter.name, "must have increasing wavelengths");
  // As in pbrt it is 0 beyond its ends, unless it is an index of refraction, which can have no such value.
  if (!parameter.name.ends_with("eta") && parameter.name != "k" && !parameter.name.ends_with(".k")) {
    spectrum.insert(spectrum.begin(), {spectrum.front().nanometers, 0});
    spectrum.push_back({std::nextafter(spectrum.back().nanometers, 1e30), 0});
  }
  return spectrum;
}

void Parameters::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) use(name);
}

void Parameters::substitute(std::string_view what, std::string_view replacement) {
  warn(fmt::format("{} is not supported; {}", what, replacement));
  for (Parameter& parameter : list_) parameter.is_used = true;
}

void Parameters::warn_of_unused() const {
  for (const Parameter& parameter : list_) {
    if (!parameter.is_used)
      warnings_->add(parameter.place, "ignored the parameter {}", quote(parameter.type + " " + parameter.name));
  }
}

}  // namespace sundog::pbrt
