// Dear ImGui's triangles and texture, for a page to draw.
#pragma once

#include "app/serve/packet.h"

namespace sundog {

/// Of the frame that ImGui has just rendered. Each has three counts, its vertices, its 16-bit indices padded to four
/// bytes, and its commands: a clipping rectangle, the first vertex, the first index, the number of indices, and
/// 1 if its texture is that of the planes.
using DrawLists = std::vector<std::string>;
DrawLists pack_draw_lists();

/// ImGui's texture, as a PNG.
std::string encode_atlas();

/// Adds nothing if they are those that were `sent`. Otherwise each is XORed with the one that had its place, so that
/// what has not changed deflates to almost nothing.
void add_draw_lists(const DrawLists& lists, DrawLists& sent, Packet& packet);

}  // namespace sundog
