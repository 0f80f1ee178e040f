#include "tests/formats/gltf/gltf_test.h"

#include <algorithm>

#include "tests/support/rendering.h"

namespace sundog {

void Gltf::add_view(std::string_view bytes, const std::string& more) {
  views += fmt::format("{}{{'buffer':0,'byteOffset':{},'byteLength':{}{}}}", views.empty() ? "" : ",", binary.size(),
                       bytes.size(), more);
  binary.append(bytes).resize((binary.size() + 3) / 4 * 4);
  ++view_count_;
}

void Gltf::add_accessor(std::string_view bytes, const std::string& type, int component, size_t count,
                        const std::string& more) {
  accessors += fmt::format("{}{{'bufferView':{},'type':'{}','componentType':{},'count':{}{}}}",
                           accessors.empty() ? "" : ",", view_count_, type, component, count, more);
  add_view(bytes);
}

void Gltf::add_floats(const std::string& type, Floats values) {
  const size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
  add_accessor(packed(values), type, 5126, values.size() / width);
}

void Gltf::add_square() {
  add_floats("VEC3", {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0});
  add_floats("VEC2", {0, 1, 1, 1, 0, 0, 1, 0});
  add_floats("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
}

std::string Gltf::json(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return text;
}

std::string Gltf::glb(const std::string& members) const {
  std::string text = json(fmt::format(
      "{{'asset':{{'version':'2.0'}},'buffers':[{{'byteLength':{}}}],'bufferViews':[{}],'accessors':[{}],{}}}",
      binary.size(), views, accessors, members));
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const auto word = [](size_t value) { return packed({static_cast<uint32_t>(value)}); };
  return write("model.glb", "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" +
                                text + word(binary.size()) + std::string("BIN\0", 4) + binary);
}

std::string Gltf::square_glb(const std::string& material, const std::string& members,
                             const std::string& attributes) const {
  return glb(
      "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'mode':5,'material':0,'attributes':{'POSITION':0,'TEXCOORD_0':1,'"
      "NORMAL':2" +
      attributes + "}}]}],'materials':[{" + material + "}]" + members);
}

const Mesh& first_mesh(const Scene& scene) { return *scene.objects.at(0).shapes.at(0).mesh; }

Image view_flat(Scene scene, Vec2 center, double reach, int size, uint32_t samples, float environment,
                bool is_from_behind) {
  scene.environment = {.scale = gray(environment)};
  const Camera camera{.is_placed = true,
                      .eye = {center.x, center.y, is_from_behind ? -50.0 : 50.0},
                      .target = {center.x, center.y, 0},
                      .orthographic_size = 2 * reach};
  Warnings warnings;
  RenderSession session = session_of(scene, warnings);
  RenderResult result =
      render_one(session, camera,
                 {.width = size, .height = size, .samples = samples, .max_depth = 8, .filter = pixel_filters[0].value});
  EXPECT_EQ(result.nonfinite_samples, 0U);
  return std::move(result.image);
}

Rgb color_at(const Scene& scene, Vec2 point, float environment, uint32_t samples) {
  return view_flat(scene, point, 1e-3, 1, samples, environment).pixels[0];
}

}  // namespace sundog
