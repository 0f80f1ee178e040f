#include "formats/gltf/asset.h"

#include <algorithm>
#include <set>

#include "core/read_log.h"
#include "core/text.h"
#include "formats/gltf/compression.h"
#include "formats/gltf/uri.h"
#include "formats/image/image_file.h"
#include "formats/json_syntax.h"

namespace sundog::gltf {
namespace {

constexpr std::string_view known_extensions[] = {"EXT_mesh_gpu_instancing",
                                                 "EXT_meshopt_compression",
                                                 "EXT_texture_webp",
                                                 "KHR_draco_mesh_compression",
                                                 "KHR_lights_punctual",
                                                 "KHR_materials_anisotropy",
                                                 "KHR_materials_clearcoat",
                                                 "KHR_materials_diffuse_transmission",
                                                 "KHR_materials_dispersion",
                                                 "KHR_materials_emissive_strength",
                                                 "KHR_materials_ior",
                                                 "KHR_materials_iridescence",
                                                 "KHR_materials_pbrSpecularGlossiness",
                                                 "KHR_materials_sheen",
                                                 "KHR_materials_specular",
                                                 "KHR_materials_transmission",
                                                 "KHR_materials_unlit",
                                                 "KHR_materials_variants",
                                                 "KHR_materials_volume",
                                                 "KHR_mesh_quantization",
                                                 "KHR_meshopt_compression",
                                                 "KHR_node_visibility",
                                                 "KHR_texture_transform",
                                                 "KHR_xmp",  // these two are metadata, and change no picture
                                                 "KHR_xmp_json_ld"};

bool is_known(const JsonNode& extension) { return std::ranges::count(known_extensions, extension.text()) > 0; }

/// Finds the files of buffers or images, needed or not, and adds up the buffers' bytes. One that is missing is reported
/// if it is needed.
uint64_t note_external_files(const JsonNode& list, const Path& folder) {
  std::set<Path> files;
  uint64_t total = 0;
  for (const JsonNode& entry : list.items()) {
    try {
      const std::string_view uri = entry["uri"].text();
      if (uri.empty() || is_data_uri(uri)) continue;
      const Path path = find_uri(folder, uri);
      ReadLog::note(path, Reader::Nobody);
      if (files.insert(path).second)
        total += min<uint64_t>(std::filesystem::file_size(path), entry["byteLength"].whole());
    } catch (const Error&) {
      continue;
    }
  }
  return total;
}

/// Of a plain file, no more than `length` bytes.
std::string read_start(const Path& path, uint64_t length) {
  if (is_gzip_name(path)) return read_file(path);
  InputFile file(path);
  std::string bytes(min(length, file.size_limit()), '\0');
  bytes.resize(file.read(bytes));
  return bytes;
}

}  // namespace

Asset::Asset(const Path& path) : name_(path.string()), folder_(path.parent_path()) {
  require_plausible_json(path);
  file_ = read_file(path);
  if (file_.starts_with("\xff\xfe") || file_.starts_with("\xfe\xff")) file_ = read_text_file(path);
  if (file_.starts_with("version https://git-lfs")) fail("{}: this is a Git LFS pointer, not the model itself", name_);
  stored_bytes_ = file_.size();
  json_ = parse_json(file_.starts_with("glTF") ? split_glb() : file_, name_, slips_);
  if (binary_chunk_.empty()) std::string().swap(file_);

  const JsonNode about = json_.get("asset"), version = about.get("version");
  if (!version.text().starts_with("2")) version.reject("is " + quote(version.text()) + "; only glTF 2 is supported");
  std::string missing;
  for (const JsonNode& extension : (*this)["extensionsRequired"].items()) {
    if (!is_known(extension)) missing += (missing.empty() ? "" : ", ") + quote(extension.text());
  }
  if (!missing.empty()) fail("{}: requires an extension that is not supported: {}", name_, missing);

  stored_bytes_ += note_external_files((*this)["buffers"], folder_);
  note_external_files((*this)["images"], folder_);
  buffers_ = std::vector<Lazy<std::string>>((*this)["buffers"].size());
  views_ = std::vector<Lazy<std::string>>((*this)["bufferViews"].size());
  accessors_ = std::vector<Lazy<Accessor>>((*this)["accessors"].size());
}

std::string_view Asset::split_glb() {
  std::string_view rest = file_, json;
  if (rest.size() < 20) fail("{}: the file is cut short in its header", name_);
  const auto version = load_bytes<uint32_t>(&rest[4]), length = load_bytes<uint32_t>(&rest[8]);
  if (version != 2) fail("{}: this is binary glTF {}; only glTF 2 is supported", name_, version);
  rest = rest.substr(0, max(length, 20U)).substr(12);
  while (rest.size() >= 8) {
    const auto size = load_bytes<uint32_t>(&rest[0]);
    const std::string_view type = rest.substr(4, 4), chunk = rest.substr(8, size);
    if (chunk.size() < size)
      fail("{}: the file is cut short: a chunk has {} of its {} bytes", name_, chunk.size(), size);
    if (type == "JSON" && json.empty()) json = chunk;
    if (type.starts_with("BIN") && binary_chunk_.empty()) binary_chunk_ = chunk;
    rest.remove_prefix(8 + chunk.size());
  }
  if (json.empty()) fail("{}: the file has no JSON chunk", name_);
  return json;
}

JsonNode Asset::entry(std::string_view list, const JsonNode& index) const {
  return index ? (*this)[list].at(index.index_in((*this)[list])) : index;
}

void Asset::warn_of_ignored(Warnings& warnings) const {
  for (const std::string& slip : slips_) warnings.add(name_, "{}", slip);
  for (const JsonNode& extension : (*this)["extensionsUsed"].items()) {
    if (!is_known(extension)) warnings.add(name_, "ignored the optional extension {}", quote(extension.text()));
  }
}

void Asset::reserve(uint64_t bytes, const JsonNode& reason) {
  const uint64_t limit = 16 * plausible_count();
  if (bytes > limit || reserved_bytes_.fetch_add(bytes) + bytes > limit)
    reason.reject(fmt::format("asks for {} bytes, more than a file of this size can account for", bytes));
}

std::string_view Asset::buffer(const JsonNode& index) {
  const JsonNode buffer = entry("buffers", index), uri = buffer["uri"];
  const uint64_t length = buffer.get("byteLength").whole();
  if (!uri && (index.whole() > 0 || binary_chunk_.empty())) buffer.reject("has no data");
  const auto read = [&] {
    try {
      return is_data_uri(uri.text()) ? decode_data_uri(uri.text()) : read_start(find_uri(folder_, uri.text()), length);
    } catch (const Error& error) {
      buffer.reject(fmt::format("cannot be read: {}", error.what()));
    }
  };
  const std::string_view bytes = uri ? buffers_[index.whole()].get(read) : binary_chunk_;
  if (bytes.size() < length)
    buffer.reject(fmt::format("is cut short: it has {} of its {} bytes", bytes.size(), length));
  return bytes;
}

std::string_view Asset::stored_bytes(const JsonNode& view) {
  const std::string_view bytes = buffer(view.get("buffer"));
  const uint64_t offset = view["byteOffset"].whole(), length = view.get("byteLength").whole();
  if (offset + length > bytes.size())
    view.reject(fmt::format("ends at byte {} of a buffer that has {}", offset + length, bytes.size()));
  return bytes.substr(offset, length);
}

std::string_view Asset::view(const JsonNode& index) {
  const JsonNode view = entry("bufferViews", index), newer = view["extensions"]["KHR_meshopt_compression"];
  const JsonNode packing = newer ? newer : view["extensions"]["EXT_meshopt_compression"];
  if (!packing) return stored_bytes(view);
  return views_[index.whole()].get([&] { return decode_meshopt(*this, packing, stored_bytes(packing)); });
}

Bitmap Asset::image(uint32_t index) {
  const JsonNode image = (*this)["images"].at(index);
  const std::string place = fmt::format("image {}", index);
  if (image["bufferView"]) return decode_bitmap(view(image["bufferView"]), place);
  const std::string_view uri = image.get("uri").text();
  return is_data_uri(uri) ? decode_bitmap(decode_data_uri(uri), place) : read_bitmap(find_uri(folder_, uri));
}

}  // namespace sundog::gltf
