// Gathers a picture and its passes into one file of floats.
#pragma once

#include <deque>

#include "session/output/cryptomatte.h"
#include "session/output/rendering.h"

namespace sundog {

/// Whether its values are colours, which follow the colour space and may be rounded.
inline bool holds_colors(Pass pass) { return pass == Pass::Albedo || is_light(pass); }
inline bool is_depth(Pass pass) { return pass == Pass::Depth || pass == Pass::Distance; }

/// The rendering's, without what only an EXR can hold unless `path` names one.
Metadata metadata_for(const Path& path, const Rendering& rendering);

/// What is added must outlive it.
class LinearFile {
 public:
  LinearFile(const Path& path, const Rendering& rendering)
      : path_(path), rendering_(rendering), metadata_(metadata_for(path, rendering)) {}

  /// With its alpha, if the format has room for one.
  void add_picture();
  /// A pass that `is_alone` in the file has the channels that every reader looks for.
  void add_pass(const PassImage& pass, bool is_alone);
  void write() const;

 private:
  void add_channels(const std::string& prefix, std::string_view letters, const float* values, bool is_color);
  void add_colors(const std::string& prefix, const float* values, bool gets_backdrop);

  Path path_;
  const Rendering& rendering_;
  Metadata metadata_;
  std::vector<FloatChannel> channels_;
  std::deque<Image> images_;
  std::optional<Cryptomatte> mattes_;
};

}  // namespace sundog
