#include "formats/image/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>

#include "core/error.h"
#include "formats/image/image_header.h"

namespace sundog {
namespace {

/// The prefix of the first layer with colour channels, such as Blender's "ViewLayer.Combined.".
std::string color_layer(const Imf::ChannelList& channels) {
  if (channels.findChannel("R") != nullptr) return "";
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const std::string name = channel.name();
    if (name.ends_with(".R")) return name.substr(0, name.size() - 1);
  }
  return "";
}

/// Only the library's half-float interface rebuilds colour from luminance and subsampled chroma.
void read_luminance_chroma(const Path& path, const Imath::Box2i& window, Bitmap& bitmap) {
  Imf::RgbaInputFile file(path.c_str());
  std::vector<Imf::Rgba> halves(bitmap.floats.size());
  file.setFrameBuffer(Imf::ComputeBasePointer(halves.data(), window), 1, static_cast<size_t>(bitmap.width));
  file.readPixels(window.min.y, window.max.y);
  for (size_t i = 0; i < halves.size(); ++i) bitmap.floats[i] = {{halves[i].r, halves[i].g, halves[i].b}, halves[i].a};
}

void read_channels(Imf::InputFile& file, Bitmap& bitmap) {
  const Imf::ChannelList& channels = file.header().channels();
  const Imath::Box2i window = file.header().dataWindow();
  Imf::FrameBuffer frame;
  const auto want = [&](const std::string& name, float& first, double fill) {
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, &first, window, sizeof(Rgba),
                                        sizeof(Rgba) * static_cast<size_t>(bitmap.width), 1, 1, fill));
  };
  Rgba& first = bitmap.floats.front();
  const std::string layer = color_layer(channels);
  const bool is_gray = channels.findChannel(layer + "R") == nullptr || ++channels.begin() == channels.end();
  want(layer + "A", first.alpha, 1);
  if (is_gray) {
    want(channels.findChannel("Y") != nullptr ? "Y" : channels.begin().name(), first.color.x, 0);
  } else {
    want(layer + "R", first.color.x, 0);
    want(layer + "G", first.color.y, 0);
    want(layer + "B", first.color.z, 0);
  }
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  if (is_gray) {
    for (Rgba& pixel : bitmap.floats) pixel.color = gray(pixel.color.x);
  }
}

}  // namespace

Bitmap read_exr(const Path& path) try {
  Imf::InputFile file(path.c_str());
  const Imath::Box2i window = file.header().dataWindow();
  const int64_t width = int64_t{window.max.x} - window.min.x + 1, height = int64_t{window.max.y} - window.min.y + 1;
  require_image_size(width, height, path.string());
  if (!file.isComplete()) fail("{}: the file is cut short", path.string());
  const Imf::ChannelList& channels = file.header().channels();
  if (channels.begin() == channels.end()) fail("{}: the image has no channels", path.string());

  Bitmap bitmap{.width = static_cast<int>(width), .height = static_cast<int>(height), .is_linear = true};
  bitmap.floats.resize(static_cast<size_t>(width * height), Rgba{{}, 1});
  if (channels.findChannel("RY") != nullptr) {
    read_luminance_chroma(path, window, bitmap);
  } else {
    read_channels(file, bitmap);
  }
  return bitmap;
} catch (const Iex::BaseExc& error) {
  fail("{}: not a readable OpenEXR file: {}", path.string(), error.what());
}

std::string encode_exr(int width, int height, std::span<const FloatChannel> channels, const Metadata& metadata) {
  Imf::Header header(width, height);
  Imf::FrameBuffer frame;
  for (const auto& [name, first, stride] : channels) {
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, first, header.dataWindow(), stride * sizeof(float)));
  }
  for (const auto& [name, value] : metadata) header.insert(name, Imf::StringAttribute(header_text(value)));
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header);  // its destructor writes the table of offsets
    file.setFrameBuffer(frame);
    file.writePixels(height);
  }
  return stream.str();
}

}  // namespace sundog
