#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>

#include "core/text.h"
#include "formats/image/exr.h"

namespace sundog {

std::string encode_exr(int width, int height, std::span<const FloatChannel> channels, const Metadata& metadata) {
  Imf::Header header(width, height);
  Imf::FrameBuffer frame;
  for (const auto& [name, first, stride] : channels) {
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, first, header.dataWindow(), stride * sizeof(float)));
  }
  for (const auto& [name, value] : metadata) header.insert(name, Imf::StringAttribute(printable(value)));
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header);  // its destructor writes the table of offsets
    file.setFrameBuffer(frame);
    file.writePixels(height);
  }
  return stream.str();
}

}  // namespace sundog
