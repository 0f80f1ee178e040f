#include "app/serve/interface_stream.h"

#include <imgui.h>
#include <libdeflate.h>

#include "formats/image/stb_encoders.h"

namespace sundog {
namespace {

static_assert(sizeof(ImDrawVert) == 20 && sizeof(ImDrawIdx) == 2, "drawing.js reads these");

template <class T>
std::string_view bytes_in(const ImVector<T>& values) {
  return bytes_of<T>({values.Data, static_cast<size_t>(values.Size)});
}

std::string deflated(std::string_view bytes) {
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  std::string packed(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
  return packed;
}

}  // namespace

DrawLists pack_draw_lists() {
  const ImDrawData& data = *ImGui::GetDrawData();
  DrawLists lists(data.CmdListsCount);
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImDrawList& list = *data.CmdLists[i];
    std::string& bytes = lists[i] =
        bytes_of<int32_t>(std::array{list.VtxBuffer.Size, list.IdxBuffer.Size, list.CmdBuffer.Size});
    bytes.append(bytes_in(list.VtxBuffer)).append(bytes_in(list.IdxBuffer));
    bytes.resize((bytes.size() + 3) / 4 * 4);
    for (const ImDrawCmd& command : list.CmdBuffer)
      bytes.append(bytes_of<ImVec4>({&command.ClipRect, 1}))
          .append(bytes_of<uint32_t>(std::array{command.VtxOffset, command.IdxOffset, command.ElemCount,
                                                command.TextureId == ImGui::GetIO().Fonts->TexID ? 0U : 1U}));
  }
  return lists;
}

std::string encode_atlas() {
  unsigned char* texels = nullptr;
  int width = 0, height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&texels, &width, &height);
  DisplayImage colors(width, height);
  std::vector<uint8_t> alpha(colors.pixels.size());
  for (size_t i = 0; i < alpha.size(); ++i) {
    colors.pixels[i] = {texels[4 * i], texels[4 * i + 1], texels[4 * i + 2]};
    alpha[i] = texels[4 * i + 3];
  }
  return encode_png(colors, alpha);
}

void add_draw_lists(const DrawLists& lists, DrawLists& sent, Packet& packet) {
  if (lists == sent) return;
  sent.resize(lists.size());
  std::string changes;
  JsonOutput lengths = JsonOutput::array();
  for (size_t i = 0; i < lists.size(); ++i) {
    sent[i].resize(lists[i].size());
    std::ranges::transform(lists[i], sent[i], sent[i].begin(), std::bit_xor());
    changes += std::exchange(sent[i], lists[i]);
    lengths.push_back(lists[i].size());
  }
  packet.header["lists"] = {{"lengths", lengths}, {"changes", packet.attach(deflated(changes))}};
}

}  // namespace sundog
