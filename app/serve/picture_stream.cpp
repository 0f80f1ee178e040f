#include "app/serve/picture_stream.h"

#include <turbojpeg.h>

#include "core/parallel.h"
#include "formats/image/stb_encoders.h"
#include "renderer/backend.h"

namespace sundog {
namespace {

/// A moving picture gets so much of the link's time, which leaves some for the panels at 30 frames a second.
constexpr double moving_seconds = 0.026;
/// A picture at rest, or a piece of a finished one, gets more. The next move may have to wait so long.
constexpr double resting_seconds = 0.08, time_to_rest = 0.4;
constexpr int max_strips = 8, jpeg_block_rows = 16;

struct Rung {
  int shrink, quality;
};

/// Each takes about 1 / rung_ratio of the bytes of the one before.
constexpr Rung ladder[] = {{1, 92}, {1, 82}, {1, 65}, {1, 42}, {2, 72}, {2, 50},
                           {3, 60}, {4, 60}, {5, 55}, {7, 55}, {10, 50}};
constexpr double rung_ratio = 1.55;
constexpr int last_rung = std::size(ladder) - 1;

/// Rows `top` to `bottom` of the image at 1 / `shrink` of its size, where a pixel is the mean of those that it covers.
DisplayImage strip_of(const DisplayImage& image, int shrink, int top, int bottom) {
  DisplayImage strip(max(image.width / shrink, 1), bottom - top);
  if (shrink == 1) {
    std::copy_n(&image.at(0, top), strip.pixels.size(), strip.pixels.begin());
    return strip;
  }
  const int rows = max(image.height / shrink, 1);
  for (int y = top; y < bottom; ++y) {
    const int first_row = y * image.height / rows, end_row = (y + 1) * image.height / rows;
    for (int x = 0; x < strip.width; ++x) {
      const int first = x * image.width / strip.width, end = (x + 1) * image.width / strip.width;
      Vec3 sum{};
      for (int row = first_row; row < end_row; ++row) {
        for (int column = first; column < end; ++column) sum += image.at(column, row).as<float>();
      }
      strip.at(x, y - top) =
          (sum / static_cast<float>((end - first) * (end_row - first_row)) + splat(0.5f)).as<uint8_t>();
    }
  }
  return strip;
}

std::string encode_quick_jpeg(const DisplayImage& image, int quality) {
  thread_local const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const int status = tjCompress2(encoder.get(), &image.pixels.front().x, image.width, 0, image.height, TJPF_RGB, &bytes,
                                 &size, TJSAMP_420, quality, TJFLAG_FASTDCT);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(bytes, tjFree);
  if (status != 0) fail("cannot encode a JPEG: {}", tjGetErrorStr2(encoder.get()));
  return {reinterpret_cast<const char*>(bytes), size};
}

/// Strips are files of their own, so both ends can work on them in parallel. No quality means PNG.
struct Strips {
  Strips(const DisplayImage& image, Rung rung, int first_row, int rows)
      : width(max(image.width / rung.shrink, 1)), height(max(image.height / rung.shrink, 1)), top(first_row) {
    rows = min(rows, height - top);
    step = (max(rows / max_strips, 48) + jpeg_block_rows) / jpeg_block_rows * jpeg_block_rows;
    files.resize((rows + step - 1) / step);
    parallel_for(files.size(), [&](size_t i) {
      const int start = top + static_cast<int>(i) * step;
      const DisplayImage strip = strip_of(image, rung.shrink, start, min(start + step, top + rows));
      files[i] = rung.quality > 0 ? encode_quick_jpeg(strip, rung.quality) : encode_png(strip, {});
    });
    for (const std::string& file : files) bytes += static_cast<double>(file.size());
  }

  JsonOutput attach_to(Packet& packet) const {
    JsonOutput strips = JsonOutput::array();
    for (size_t i = 0; i < files.size(); ++i)
      strips.push_back({top + static_cast<int>(i) * step, packet.attach(files[i])});
    return {{"width", width}, {"height", height}, {"strips", strips}};
  }

  int width, height, top, step;
  std::vector<std::string> files;
  double bytes = 0;
};

}  // namespace

void ShownPicture::follow(ViewerState& session) {
  if (session.render_thread() == nullptr) return;
  RenderedFrame latest = session.render_thread()->frame();
  if (latest.serial == 0) return;
  device_ = *session.device();
  latest.shown.exposure = session.document.settings.exposure;
  latest.shown.curve = session.document.settings.display_curve();
  const bool is_changed = latest.request != request || latest.shown.exposure != frame_.shown.exposure ||
                          latest.shown.curve != frame_.shown.curve;
  change += is_changed ? 1 : 0;
  version += is_changed || latest.serial != frame_.serial ? 1 : 0;
  request = latest.request;
  is_finished = session.is_converged() && latest.serial == session.frame().serial;
  frame_ = std::move(latest);
}

const DisplayImage& ShownPicture::image() {
  if (std::exchange(image_version_, version) == version || !device_) return image_;
  Backend& backend = device_->backend();
  if (image_.width != frame_.image.width || image_.height != frame_.image.height)
    image_ = {frame_.image.width, frame_.image.height};
  const size_t bytes = 3 * image_.pixels.size();
  if (codes_.values.size < bytes) {
    codes_.memory = backend.make_memory();
    codes_.values = codes_.memory->allocate<uint8_t>(bytes);
  }
  backend.compose({.form = ComposeJob::Form::Codes, .source = frame_.shown, .output = codes_.values.data},
                  image_.pixels.size());
  codes_.memory->fetch(image_.pixels.data(), codes_.values.data, bytes);
  return image_;
}

/// More samples change a picture less and less, so they are sent less and less often.
double PictureStream::next_time(const ShownPicture& picture) const {
  if (picture.change != change_) return 0;
  if (picture.is_finished)
    return picture.version == version_ && is_complete_ ? INFINITY : changed_at_ + time_to_rest / 2;
  return picture.version == version_ ? INFINITY : sent_at_ + clamp((sent_at_ - changed_at_) / 3, 0.08, 1.0);
}

void PictureStream::add(ShownPicture& picture, double now, double bytes_per_second, Packet& packet) {
  if (now < next_time(picture)) return;
  const bool is_changed = std::exchange(change_, picture.change) != picture.change;
  if (is_changed) changed_at_ = now;
  if (std::exchange(version_, picture.version) != picture.version) {
    lossless_rows_ = 0;
    is_complete_ = false;
  }
  sent_at_ = now;
  if (picture.is_finished && !is_changed)
    return add_lossless(picture.image(), resting_seconds * bytes_per_second, packet);
  add_lossy(picture.image(), (now - changed_at_ > time_to_rest ? resting_seconds : moving_seconds) * bytes_per_second,
            packet);
  packet.header["picture"]["request"] = picture.request;
}

void PictureStream::add_lossy(const DisplayImage& image, double budget, Packet& packet) {
  while (true) {
    const int rung = rung_;
    const Strips strips(image, ladder[rung], 0, image.height);
    const double excess = std::log(strips.bytes / budget) / std::log(rung_ratio);
    rung_ = clamp(rung + static_cast<int>(std::ceil(excess)), 0, last_rung);
    if (excess > 1 && rung < last_rung) continue;  // it would hold up the next frames
    packet.header["picture"] = strips.attach_to(packet);
    return;
  }
}

void PictureStream::add_lossless(const DisplayImage& image, double budget, Packet& packet) {
  constexpr double bytes_a_pixel = 2, most_pixels = 1 << 19;
  const int rows = max(static_cast<int>(min(budget / bytes_a_pixel, most_pixels) / image.width), 4);
  packet.header["exact"] = Strips(image, {1, 0}, lossless_rows_, rows).attach_to(packet);
  packet.header["exact"]["is_first"] = lossless_rows_ == 0;
  lossless_rows_ += rows;
  packet.header["exact"]["is_last"] = is_complete_ = lossless_rows_ >= image.height;
}

}  // namespace sundog
