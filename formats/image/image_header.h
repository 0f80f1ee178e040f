// Text in the headers of image files.
#pragma once

#include "formats/image/image_file.h"

namespace sundog {

/// Throws unless every name is 1 to 79 printable ASCII characters without spaces, which all formats can hold.
void require_header_names(const Metadata& metadata, const std::string& place);

/// Puts an iTXt chunk for each name into an encoded file.
void add_png_text(std::string& file, const Metadata& metadata);
/// These put "name=value" lines into an encoded file, as comments.
void add_jpeg_comments(std::string& file, const Metadata& metadata);
void add_hdr_comments(std::string& file, const Metadata& metadata);

void mark_png_as_srgb(std::string& file);
void mark_jpeg_as_srgb(std::string& file);

}  // namespace sundog
