#include "session/output/color_bar.h"

#include "core/spectral_curve.h"
#include "formats/image/image_file.h"
#include "session/output/canvas.h"
#include "shaders/inspect.h"
#include "shaders/tone_map.h"

namespace sundog {
namespace {

/// Round values within the range, from three to seven of them.
std::vector<double> tick_values(ValueRange range) {
  const double low = min(range.low, range.high), high = max(range.low, range.high), rough = (high - low) / 6;
  if (!(rough > 0)) return {low};
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
  std::vector<double> values;
  const double first = std::ceil(low / step - 1e-4);
  for (int i = 0; (first + i) * step <= high + 1e-4 * step; ++i) values.push_back((first + i) * step + 0.0);
  return values;
}

ColorBar bar_of(std::string title, const TransferFunction& function, bool is_linear) {
  return {std::move(title), function.range(), [function, is_linear](float value) {
            return is_linear ? linear_to_srgb(function.at(value).color) : function.at(value).color;
          }};
}

void put_over_black(DisplayImage& image, std::span<uint8_t> alpha, int left, int top, int right, int bottom) {
  for (int y = max(top, 0); y < min(bottom, image.height); ++y) {
    for (int x = max(left, 0); x < min(right, image.width); ++x) {
      const float coverage = std::exchange(alpha[image.index(x, y)], 255) / 255.0f;
      image.at(x, y) = to_bytes(image.at(x, y).as<float>() * (coverage / 255));
    }
  }
}

}  // namespace

std::optional<ColorBar> color_bar_for(std::span<const Medium> media, const RenderSettings& settings) {
  if (settings.mode == RenderMode::Opacity) return ColorBar{"opacity", {0, 1}, gray};
  if (settings.mode == RenderMode::Bricks) {
    if (settings.bricks == BrickView::Nodes) return std::nullopt;
    return ColorBar{"steps", {0, max_shown_steps}, [](float steps) { return heat_color(steps / max_shown_steps); }};
  }
  for (const Medium& medium : media) {
    if (!medium.grid) continue;
    if (is_flat(settings.mode)) return bar_of("value", medium.palette(), false);
    if (medium.tint.channels.size() == 1)
      return bar_of("value", colormap_palette(medium.colormap.value_or(Colormap::Viridis), medium.tint.range), false);
    if (medium.colormap) return bar_of("value", medium.palette(), false);
    if (!medium.transfer.empty()) return bar_of("value", medium.density_transfer(), true);
    if (medium.fire.glow().grid) {
      return ColorBar{"kelvin", medium.fire.kelvin, [](float kelvin) {
                        return linear_to_srgb(blackbody_to_rgb(kelvin) / max_component(blackbody_to_rgb(kelvin)));
                      }};
    }
  }
  return std::nullopt;
}

void draw_color_bar(const ColorBar& bar, DisplayImage& image) { draw_color_bar(bar, image, {}); }

void draw_color_bar(const ColorBar& bar, DisplayImage& image, std::span<uint8_t> alpha) {
  const int scale = max(min(image.width, image.height) / 340, 1), margin = 6 * scale, bar_width = 10 * scale;
  std::vector<std::pair<double, std::string>> ticks;
  int label_width = 0;
  for (const double value : tick_values(bar.range)) {
    ticks.emplace_back(value, fmt::format("{:.6g}", value));
    label_width = max(label_width, text_width(ticks.back().second) * scale);
  }
  const int width = max(bar_width + margin + label_width, text_width(bar.title) * scale);
  const int left = image.width - width - 2 * margin, top = image.height / 5, bottom = max(image.height - top, top + 2);
  const int title_top = top - 2 * text_height * scale;

  if (!alpha.empty())
    put_over_black(image, alpha, left - margin, title_top - margin, left + width + margin, bottom + 2 * margin);
  Canvas canvas(image);
  canvas.fill(left - margin, title_top - margin, left + width + margin, bottom + 2 * margin, gray(0.1f), 0.75f);
  canvas.write(left, title_top, scale, bar.title);
  canvas.fill(left - 1, top - 1, left + bar_width + 1, bottom + 1, gray(0.7f));
  const auto rows = static_cast<float>(bottom - 1 - top);
  for (int y = top; y < bottom; ++y)
    canvas.fill(left, y, left + bar_width, y + 1, bar.code_at(bar.range.at(static_cast<float>(bottom - 1 - y) / rows)));
  for (const auto& [value, label] : ticks) {
    const double share = bar.range.high == bar.range.low
                             ? 0.5
                             : (value - bar.range.low) / (static_cast<double>(bar.range.high) - bar.range.low);
    const int y = bottom - 1 - static_cast<int>(std::lround(share * rows));
    canvas.fill(left + bar_width, y, left + bar_width + margin / 2, y + 1, gray(1));
    canvas.write(left + bar_width + margin, y - text_height * scale / 2, scale, label);
  }
}

std::optional<ColorBar> color_bar_to_draw(const Path& output, std::span<const Medium> media,
                                          const RenderSettings& settings, Warnings& warnings) {
  if (!settings.has_color_bar) return std::nullopt;
  const bool can_draw = !is_linear(output_format(output));
  std::optional<ColorBar> bar = can_draw ? color_bar_for(media, settings) : std::nullopt;
  if (!bar) {
    warnings.add(
        output.string(), "left out the colour bar: {}",
        can_draw ? "no volume has colours for its values in this mode" : "a linear format holds the render alone");
  }
  return bar;
}

}  // namespace sundog
