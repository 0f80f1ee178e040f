#include "session/output/slice_marks.h"

#include "core/text.h"
#include "scene/patient_axes.h"

namespace sundog {
namespace {

constexpr const char *sides_key = "sundog:sides", *pixel_size_key = "sundog:metres-per-pixel";
/// The marks would hide much of a smaller one.
constexpr int least_marked_side = 96;

void write_outlined(Canvas& canvas, int left, int top, int scale, const std::string& text) {
  canvas.fill(left - scale, top - scale, left + text_width(text) * scale, top + text_height * scale, gray(0), 0.6f);
  canvas.write(left, top, scale, text);
}

}  // namespace

void describe_slice(const RenderSettings& settings, const Camera& camera, std::span<const Medium> media,
                    Metadata& metadata) {
  if (settings.mode != RenderMode::Slice || !settings.slice.is_flat || camera.orthographic_size == 0) return;
  if (const std::optional<Transform> patient = patient_axes(media)) {
    const CameraBasis basis = camera_basis(camera);
    metadata.emplace_back(sides_key, side_letters(*patient, basis.right, basis.up));
  }
  if (const std::optional<double> metres = metres_per_unit(media)) {
    const Camera::Window window = camera.window_for(settings.width, settings.height);
    metadata.emplace_back(pixel_size_key, fmt::format("{:.6g}", *metres * camera.window_scale() *
                                                                    (window.top - window.bottom) / settings.height));
  }
}

void draw_slice_marks(const Metadata& metadata, int width, Canvas canvas) {
  const int height = canvas.height(), scale = text_scale(canvas.width(), height), margin = 5 * scale;
  if (min(width, height) < least_marked_side) return;
  for (const auto& [key, value] : metadata) {
    if (key == sides_key && value.size() == 4) {
      const int large = 2 * scale, right = width - margin - 5 * large, bottom = height - margin - text_height * large;
      const std::pair<int, int> places[] = {{right, (margin + bottom) / 2},
                                            {(margin + right) / 2, margin},
                                            {margin, (margin + bottom) / 2},
                                            {(margin + right) / 2, bottom}};
      for (size_t i = 0; i < 4; ++i)
        write_outlined(canvas, places[i].first, places[i].second, large, value.substr(i, 1));
    }
    if (const double pixel = key == pixel_size_key ? parse_number(value).value_or(0) : 0;
        pixel > 0 && std::isfinite(pixel)) {
      const auto [metres, label] = scale_bar_within(pixel * width / 4);
      const int end = margin + static_cast<int>(std::lround(metres / pixel)), top = height - margin - 2 * scale;
      canvas.fill(margin - scale, top - scale, end + scale, top + 3 * scale, gray(0), 0.6f);
      canvas.fill(margin, top, end, top + 2 * scale, gray(1));
      write_outlined(canvas, margin, top - (text_height + 3) * scale, scale, label);
    }
  }
}

}  // namespace sundog
