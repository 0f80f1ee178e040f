#include <ImfChannelList.h>
#include <ImfEnvmap.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <map>

#include "core/names.h"
#include "core/parallel.h"
#include "core/text.h"
#include "formats/image/exr.h"
#include "formats/image/primaries.h"
#include "scene/environment.h"

namespace sundog {
namespace {

/// The channels of one part that share a prefix, such as Blender's "ViewLayer.Combined".
struct ExrLayer {
  enum Role : uint8_t { Red, Green, Blue, Alpha, Luminance, Chroma, Other };

  int part = 0, channel_count = 0;
  std::string name;
  std::array<std::string, Other + 1> channels;  ///< Their full names; empty where there is none.

  bool has(Role role) const { return !channels[role].empty(); }
  /// From 0 to 3: how surely its name says that it is the picture. An albedo pass may be called "Color" too.
  int certainty() const {
    constexpr std::string_view sure[] = {"combined", "beauty", "composite", "final", "finalimage", "main"},
                               likely[] = {"image", "rgba", "rgb", "c", "color", "colour"};
    const std::string whole = lowercase(name), last = whole.substr(whole.rfind('.') + 1);
    if (whole.empty() || whole == "composite.combined") return 3;
    return std::ranges::count(sure, last) > 0 ? 2 : static_cast<int>(std::ranges::count(likely, last));
  }
  bool is_color() const {
    return std::ranges::count_if(std::array{Red, Green, Blue}, [this](Role role) { return has(role); }) > 1;
  }
  auto rank() const { return std::tuple(is_color() || has(Chroma), certainty(), has(Luminance), name.empty()); }
};

std::vector<ExrLayer> layers_of(const Imf::MultiPartInputFile& file) {
  using enum ExrLayer::Role;
  constexpr Named<ExrLayer::Role> roles[] = {{"r", Red},       {"red", Red},   {"g", Green}, {"green", Green},
                                             {"b", Blue},      {"blue", Blue}, {"a", Alpha}, {"alpha", Alpha},
                                             {"y", Luminance}, {"ry", Chroma}};
  std::vector<ExrLayer> layers;
  for (int part = 0; part < file.parts(); ++part) {
    const Imf::Header& header = file.header(part);
    if (header.hasType() && Imf::isDeepData(header.type())) continue;
    std::map<std::string, ExrLayer> by_prefix;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      const std::string name = channel.name();
      const size_t start = name.rfind('.') + 1;
      ExrLayer& layer = by_prefix[name.substr(0, start)];
      layer.part = part;
      ++layer.channel_count;
      layer.name = start > 0 ? name.substr(0, start - 1) : file.parts() > 1 ? header.name() : "";
      std::string& slot = layer.channels[find_named(roles, lowercase(name.substr(start))).value_or(Other)];
      if (slot.empty()) slot = name;
    }
    for (auto& [prefix, layer] : by_prefix) layers.push_back(std::move(layer));
  }
  return layers;
}

Vector3<int64_t> sides_of(const Imath::Box2i& window) {
  return {int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1, 1};
}

/// A header can claim any size, and nothing else in the file need grow with it.
std::vector<Rgba> pixels_for(const Imath::Box2i& window, const Path& path, float alpha) {
  constexpr uint64_t unjudged_pixels = 1 << 24, most_pixels_per_byte = 2048;
  const auto [width, height, one] = sides_of(window);
  require_image_size(width, height, path.string());
  const auto count = static_cast<size_t>(width * height);
  if (count > unjudged_pixels + most_pixels_per_byte * file_size(path))
    fail("{}: the file is damaged: {} bytes cannot hold {}x{} pixels", path.string(), file_size(path), width, height);
  return std::vector(count, Rgba{{}, alpha});
}

/// Only the library's half-float interface rebuilds colour from luminance and subsampled chroma.
void read_luminance_chroma(const Path& path, const ExrLayer& layer, std::span<Rgba> pixels) {
  Imf::RgbaInputFile file(path.c_str(), layer.name);
  const Imath::Box2i window = file.dataWindow();
  std::vector<Imf::Rgba> halves(pixels.size());
  file.setFrameBuffer(Imf::ComputeBasePointer(halves.data(), window), 1, static_cast<size_t>(sides_of(window).x));
  file.readPixels(window.min.y, window.max.y);
  for (size_t i = 0; i < halves.size(); ++i) pixels[i] = {{halves[i].r, halves[i].g, halves[i].b}, halves[i].a};
}

void read_channels(Imf::InputPart part, const ExrLayer& layer, std::span<Rgba> pixels) {
  using enum ExrLayer::Role;
  const Imath::Box2i window = part.header().dataWindow();
  Imf::FrameBuffer frame;
  const auto want = [&](ExrLayer::Role role, float& first) {
    if (!layer.has(role)) return;
    frame.insert(layer.channels[role], Imf::Slice::Make(Imf::FLOAT, &first, window, sizeof(Rgba),
                                                        sizeof(Rgba) * static_cast<size_t>(sides_of(window).x)));
  };
  const bool is_color = layer.is_color();
  constexpr ExrLayer::Role grays[] = {Luminance, Red, Green, Blue, Other, Alpha, Chroma};
  const auto shown = *std::ranges::find_if(grays, [&](ExrLayer::Role role) { return layer.has(role); });
  Rgba& first = pixels.front();
  want(Alpha, first.alpha);
  want(is_color ? Red : shown, first.color.x);  // a lone alpha is a grey picture, and this replaces the line above
  if (is_color) {
    want(Green, first.color.y);
    want(Blue, first.color.z);
  }
  part.setFrameBuffer(frame);
  part.readPixels(window.min.y, window.max.y);
  for (Rgba& pixel : is_color ? std::span<Rgba>() : pixels) pixel.color = gray(pixel.color.x);
}

/// Cuts off what lies outside the display window, and leaves empty what the data does not reach.
std::vector<Rgba> displayed(std::span<const Rgba> data, const Imath::Box2i& from, const Imath::Box2i& to,
                            std::vector<Rgba> pixels) {
  const auto place = [](const Imath::Box2i& window, int x, int y) {
    return (int64_t{y} - window.min.y) * sides_of(window).x + x - window.min.x;
  };
  const int left = max(from.min.x, to.min.x), right = min(from.max.x, to.max.x);
  for (int y = max(from.min.y, to.min.y); y <= min(from.max.y, to.max.y); ++y)
    std::copy_n(data.begin() + place(from, left, y), right - left + 1, pixels.begin() + place(to, left, y));
  return pixels;
}

}  // namespace

Bitmap read_exr(const Path& path) try {
  Imf::MultiPartInputFile file(path.c_str(), Imf::globalThreadCount(), /*reconstructChunkOffsetTable=*/false);
  const std::vector<ExrLayer> layers = layers_of(file);
  if (layers.empty()) fail("{}: the image has no channels, or only deep ones", path.string());
  const ExrLayer& layer = *std::ranges::max_element(layers, {}, &ExrLayer::rank);
  if (!file.partComplete(layer.part)) fail("{}: the file is cut short", path.string());

  const Imf::Header& header = file.header(layer.part);
  const Imath::Box2i data = header.dataWindow(), display = header.displayWindow();
  Bitmap bitmap{.is_linear = true, .floats = pixels_for(data, path, 1)};
  if (layer.has(ExrLayer::Chroma) && layer.part == 0) {
    read_luminance_chroma(path, layer, bitmap.floats);
  } else {
    read_channels(Imf::InputPart(file, layer.part), layer, bitmap.floats);
  }
  const auto is_as_good = [&](const ExrLayer& other) { return other.rank() == layer.rank(); };
  if (layers.size() > 1 && (layer.certainty() == 0 || std::ranges::count_if(layers, is_as_good) > 1))
    bitmap.substitution = "no one layer is named as the picture; using " + quote(layer.name);
  if (!layer.is_color() && !layer.has(ExrLayer::Luminance) &&
      layer.channel_count > (layer.has(ExrLayer::Alpha) ? 2 : 1))
    bitmap.substitution = "no channels are named as colours; using one of them as grey";

  // An environment map's directions are defined over its data window.
  const bool is_reframed = !Imf::hasEnvmap(header) && data != display && data.intersects(display);
  if (!data.intersects(display)) bitmap.substitution = "the data lies outside the display window, and is used instead";
  if (is_reframed)
    bitmap.floats =
        displayed(bitmap.floats, data, display, pixels_for(display, path, layer.has(ExrLayer::Alpha) ? 0 : 1));
  bitmap.width = static_cast<int>(sides_of(is_reframed ? display : data).x);
  bitmap.height = static_cast<int>(sides_of(is_reframed ? display : data).y);
  if (Imf::hasEnvmap(header))
    bitmap.projection = Imf::envmap(header) == Imf::ENVMAP_CUBE ? Projection::CubeStrip : Projection::LatitudeLongitude;
  if (Imf::hasChromaticities(header)) {
    const auto& [red, green, blue, white] = Imf::chromaticities(header);
    bitmap.to_rec709 = conversion_to_rec709({red.x, red.y, green.x, green.y, blue.x, blue.y, white.x, white.y});
  }
  return bitmap;
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  fail("{}: not a readable OpenEXR file: {}", path.string(), error.what());
}

Image unfold_cube_map(const Image& strip, const std::string& place) {
  const Imath::Box2i from({0, 0}, {strip.width - 1, strip.height - 1});
  const int side = Imf::CubeMap::sizeOfFace(from);
  if (side < 1) fail("{}: a cube map of {}x{} pixels has no room for six faces", place, strip.width, strip.height);
  const int rows = 2 * max(side, 64);
  require_image_size(2 * rows, rows, place);
  Image map(2 * rows, rows);
  parallel_for(static_cast<size_t>(rows), [&](size_t row) {
    for (int x = 0, y = static_cast<int>(row); x < map.width; ++x) {
      const Vec3 way = map_to_direction(MapLayout::LatitudeLongitude,
                                        {(static_cast<float>(x) + 0.5f) / static_cast<float>(map.width),
                                         (static_cast<float>(y) + 0.5f) / static_cast<float>(map.height)});
      Imf::CubeMapFace face{};
      Imath::V2f in_face;
      Imf::CubeMap::faceAndPixelPosition({way.x, way.y, way.z}, from, face, in_face);
      // A face's outer pixels lie on its edges, so the four around a point are all its own.
      const Imath::V2f at = Imf::CubeMap::pixelPosition(face, from, in_face);
      const int left = static_cast<int>(at.x), top = static_cast<int>(at.y);
      const auto along = [&](int line) {
        return mix(strip.at(left, line), strip.at(min(left + 1, side - 1), line), fraction(at.x));
      };
      map.at(x, y) = mix(along(top), along(min(top + 1, strip.height - 1)), fraction(at.y));
    }
  });
  return map;
}

}  // namespace sundog
