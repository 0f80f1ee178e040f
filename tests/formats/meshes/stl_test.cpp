#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using Stl = FileTest;
using testing::ElementsAre;

constexpr std::string_view stl_facet =
    "facet normal 0 0 -1.#IND\n outer loop\n  vertex 0 0 1\n  vertex 2.0E+00 0 1\n  vertex 0 3 1\n endloop\nendfacet\n";

/// The same triangle once for each attribute.
std::string binary_stl(std::string title, std::initializer_list<uint16_t> attributes) {
  title.resize(80, ' ');
  put_bytes(title, static_cast<uint32_t>(attributes.size()));
  for (const uint16_t attribute : attributes) {
    put_bytes(title, std::array<float, 12>{0, 0, 0, 0, 0, 1, 2, 0, 1, 0, 3, 1});
    put_bytes(title, attribute);
  }
  return title;
}

TEST_F(Stl, ReadsTheSameHoweverItWasSaved) {
  const std::string text = fmt::format("solid my facet\n{0}endsolid my facet\nSOLID\n{0}ENDSOLID\n", stl_facet);
  std::vector<std::string> files = text_variants(text);
  std::string one_line = fmt::format("solid a {0}{0}endsolid a", stl_facet);
  std::ranges::replace(one_line, '\n', ' ');
  files.insert(files.end(), {one_line, text + std::string(9, '\0'), binary_stl("solid endsolid", {0, 0}),
                             binary_stl("solid part\nfacet normal", {0x2020, 0x2020})});
  for (const std::string& bytes : files) {
    const Scene scene = load(write("Stück/部品.STL", bytes));
    ASSERT_THAT(warnings(), ElementsAre());
    ASSERT_EQ(areas(*first_shape(scene).mesh), std::pair(Vec3d{0, 0, 6}, 6.0));
    ASSERT_EQ(summarize(scene).bounds.high, (Vec3d{2, 3, 1}));
    ASSERT_TRUE(first_shape(scene).mesh->colors.empty());
  }
  write_gzip(path("a.stl.gz"), files.back());
  EXPECT_EQ(summarize(load(path("a.stl.gz"))).triangles, 2U);
}

TEST_F(Stl, ReadsBothKindsOfColor) {
  const auto colors = [this](const std::string& title, std::initializer_list<uint16_t> attributes) {
    const std::vector<Rgb> all = first_shape(load(write("a.stl", binary_stl(title, attributes)))).mesh->colors;
    return std::pair(all.at(0), all.at(5));
  };
  const std::string green_title("COLOR=\0\xff\0\xff", 10);
  EXPECT_EQ(colors("VisCAM", {0x801f, 0}), std::pair(Rgb{0, 0, 1}, gray(0.7f)));
  EXPECT_EQ(colors(green_title, {0x001f, 0x8000}), std::pair(Rgb{1, 0, 0}, Rgb{0, 1, 0}));
  EXPECT_EQ(colors(green_title, {0, 0}), std::pair(Rgb{0, 1, 0}, Rgb{0, 1, 0}));
}

TEST_F(Stl, RefusesDamageAndForgivesSloppiness) {
  std::string whole = binary_stl("solid", {0, 0});
  for (size_t size = 0; size < whole.size(); size += 3)
    ASSERT_THAT(load_error(write("a.stl", whole.substr(0, size))), mentions("a.stl")) << size;
  whole[80] = 0;
  EXPECT_EQ(summarize(load(write("a.stl", whole))).triangles, 2U);
  EXPECT_THAT(warnings(), ElementsAre(mentions("counts no triangles")));
  whole[83] = '\x7f';
  EXPECT_THAT(load_error(write("a.stl", whole)), mentions("a.stl", "184 bytes cannot hold"));

  const std::string text = fmt::format("solid\n{}", stl_facet);
  EXPECT_THAT(load_error(write("a.stl", text.substr(0, text.find("  vertex 0 3")))), mentions("a.stl:5", "cut short"));
  EXPECT_THAT(load_error(write("a.stl", text + "vertex")), mentions("a.stl:9", "\"vertex\""));
  EXPECT_THAT(load_error(write("a.stl", "<html>")), mentions("a.stl", "not STL"));
  EXPECT_EQ(summarize(load(write("a.stl", text))).triangles, 1U);
  EXPECT_THAT(warnings(), ElementsAre(mentions("no endsolid")));
}

TEST_F(Stl, TheUpAxisTurnsModelsButNotScenes) {
  const std::string model = write("a.stl", binary_stl("", {0}));
  const std::string placed = write("a.json", R"({"version": 1, "objects": [{"file": "a.stl", "translate": [0, 0, 9]},
    {"file": "a.stl", "translate": [0, 0, 20]}]})");
  const auto bounds = [this](const std::string& input, UpAxis up) {
    const Boxd box = summarize(load(input, {.model = {.up_axis = up}})).bounds;
    return std::pair(box.low, box.high);
  };
  EXPECT_EQ(bounds(model, UpAxis::Y), std::pair(Vec3d{0, 0, 1}, Vec3d{2, 3, 1}));
  EXPECT_EQ(bounds(model, UpAxis::Z), std::pair(Vec3d{0, 1, -3}, Vec3d{2, 1, 0}));
  EXPECT_EQ(bounds(model, UpAxis::X), std::pair(Vec3d{-3, 0, 1}, Vec3d{0, 2, 1}));
  EXPECT_EQ(bounds(placed, UpAxis::Z), std::pair(Vec3d{0, 1, 6}, Vec3d{2, 1, 20}));
}

}  // namespace
}  // namespace sundog
