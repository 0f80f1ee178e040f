#include "session/output/color_bar.h"

#include "core/spectral_curve.h"
#include "formats/image/image_file.h"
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

std::string tick_label(double value) { return fmt::format("{:.6g}", value); }

// In the font's pixels.
constexpr int legend_margin = 6, legend_bar_width = 10;

}  // namespace

std::optional<ColorBar> color_bar_for(std::span<const Medium> media, const RenderSettings& settings) {
  if (settings.mode == RenderMode::Opacity) return ColorBar{"opacity", {0, 1}, gray};
  if (settings.mode == RenderMode::Bricks) {
    if (settings.bricks == BrickView::Nodes) return std::nullopt;
    return ColorBar{"steps", {0, max_shown_steps}, [](float steps) { return heat_color(steps / max_shown_steps); }};
  }
  for (const Medium& medium : media) {
    if (!medium.grid || medium.labels) continue;
    if (is_flat(settings.mode)) return bar_of("value", medium.palette(settings.mode == RenderMode::Slice), false);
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

int color_bar_width(const ColorBar& bar, int width, int height) {
  int widest = text_width(bar.title);
  for (const double value : tick_values(bar.range))
    widest = max(widest, legend_bar_width + legend_margin + text_width(tick_label(value)));
  return (widest + 3 * legend_margin) * text_scale(width, height);
}

void draw_color_bar(const ColorBar& bar, const RenderSettings& settings, Canvas canvas) {
  const int scale = text_scale(canvas.width(), canvas.height()), margin = legend_margin * scale,
            bar_width = legend_bar_width * scale;
  const int left = canvas.width() - color_bar_width(bar, canvas.width(), canvas.height()) + margin,
            top = canvas.height() / 5, bottom = max(canvas.height() - top, top + 2),
            title_top = top - 2 * text_height * scale;
  const auto shown = [&](float value) {
    const Rgb code = bar.code_at(value);
    return tone_map(is_flat(settings.mode) ? code : srgb_to_linear(code), settings.exposure, settings.display_curve());
  };
  canvas.fill(left - margin, title_top - margin, canvas.width() - margin, bottom + 2 * margin, gray(0.1f), 0.75f);
  canvas.write(left, title_top, scale, bar.title);
  canvas.fill(left - 1, top - 1, left + bar_width + 1, bottom + 1, gray(0.7f));
  const auto rows = static_cast<float>(bottom - 1 - top);
  for (int y = top; y < bottom; ++y)
    canvas.fill(left, y, left + bar_width, y + 1, shown(bar.range.at(static_cast<float>(bottom - 1 - y) / rows)));
  for (const double value : tick_values(bar.range)) {
    const double share = bar.range.high == bar.range.low
                             ? 0.5
                             : (value - bar.range.low) / (static_cast<double>(bar.range.high) - bar.range.low);
    const int y = bottom - 1 - static_cast<int>(std::lround(share * rows));
    canvas.fill(left + bar_width, y, left + bar_width + margin / 2, y + 1, gray(1));
    canvas.write(left + bar_width + margin, y - text_height * scale / 2, scale, tick_label(value));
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
