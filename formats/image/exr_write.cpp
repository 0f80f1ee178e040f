#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>
#include <algorithm>
#include <deque>

#include "core/text.h"
#include "formats/image/exr.h"
#include "scene/table/parsers.h"

namespace sundog {

std::string encode_exr(int width, int height, std::span<const FloatChannel> channels, const Metadata& metadata,
                       const ExrOptions& options) {
  Imf::Header header(width, height);
  static_assert(static_cast<int>(ExrCompression::Dwab) == Imf::DWAB_COMPRESSION);
  if (!rounds_floats(options.compression) || std::ranges::all_of(channels, &FloatChannel::is_color))
    header.compression() = static_cast<Imf::Compression>(options.compression);
  const auto xy = [&](size_t i) {
    return Imath::V2f(Imath::V2d(options.primaries[2 * i], options.primaries[2 * i + 1]));
  };
  Imf::addChromaticities(header, {xy(0), xy(1), xy(2), xy(3)});
  Imf::FrameBuffer frame;
  std::deque<std::vector<half>> halves;
  for (const auto& [name, first, stride, is_color] : channels) {
    const bool is_half = is_color && options.is_half;
    header.channels().insert(name, Imf::Channel(is_half ? Imf::HALF : Imf::FLOAT));
    if (!is_half) {
      frame.insert(name, Imf::Slice::Make(Imf::FLOAT, first, header.dataWindow(), stride * sizeof(float)));
      continue;
    }
    std::vector<half>& values = halves.emplace_back(static_cast<size_t>(width) * height);
    for (size_t i = 0; i < values.size(); ++i) values[i] = clamp<float>(first[i * stride], -HALF_MAX, HALF_MAX);
    frame.insert(name, Imf::Slice::Make(Imf::HALF, values.data(), header.dataWindow()));
  }
  for (const auto& [name, value] : metadata) {
    if (const std::vector<double> numbers = is_matrix_name(name) ? split_numbers(value) : std::vector<double>();
        numbers.size() == 16) {
      Imath::M44f matrix;
      for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = static_cast<float>(numbers[i]);
      header.insert(name, Imf::M44fAttribute(matrix));
    } else {
      header.insert(name, Imf::StringAttribute(printable(value)));
    }
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header);  // its destructor writes the table of offsets
    file.setFrameBuffer(frame);
    file.writePixels(height);
  }
  return stream.str();
}

}  // namespace sundog
