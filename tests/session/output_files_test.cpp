// What is written, as libpng, OpenEXR and stb read it.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStringAttribute.h>
#include <png.h>

#include "session/output/files.h"
#include "session/output/metadata.h"

#include "assets/builtin.h"
#include "core/parallel.h"
#include "shaders/tone_map.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

using OutputFiles = FileTest;

std::vector<uint8_t> rgba_by_libpng(const std::string& path) {
  png_image png{.version = PNG_IMAGE_VERSION};
  EXPECT_NE(png_image_begin_read_from_file(&png, path.c_str()), 0) << png.message;
  png.format = PNG_FORMAT_RGBA;
  std::vector<uint8_t> bytes(size_t{png.width} * png.height * 4);
  EXPECT_NE(png_image_finish_read(&png, nullptr, bytes.data(), 0, nullptr), 0) << png.message;
  EXPECT_EQ(png.warning_or_error, 0U) << png.message;
  return bytes;
}

std::map<std::string, std::vector<float>> channels_by_openexr(const Path& path) {
  Imf::InputFile file(path.c_str());
  const Imath::Box2i window = file.header().dataWindow();
  std::map<std::string, std::vector<float>> channels;
  Imf::FrameBuffer frame;
  for (auto channel = file.header().channels().begin(); channel != file.header().channels().end(); ++channel) {
    std::vector<float>& values = channels[channel.name()];
    values.resize(static_cast<size_t>(window.max.x + 1) * static_cast<size_t>(window.max.y + 1));
    frame.insert(channel.name(), Imf::Slice::Make(Imf::FLOAT, values.data(), window));
  }
  file.setFrameBuffer(frame);
  file.readPixels(0, window.max.y);
  return channels;
}

Rendering two_pixel_rendering() {
  Rendering rendering{.image = {1, 2}, .alpha = {0.25f, 1}};
  rendering.image.pixels = {{0.125f, 0.0625f, 0}, {1, 2, 1e6f}};
  rendering.passes = {
      {Pass::ObjectId, {0, 16777215}}, {Pass::Depth, {1e-20f, 3.1f}}, {Pass::Normal, {1, 0, 0, 0, -1, 0}}};
  return rendering;
}

TEST_F(OutputFiles, APngOfAnyShapeKeepsEveryByteWhateverTheThreads) {
  Random random;
  for (const auto& [width, height] : {std::pair{1, 1}, {3, 12000}, {32768, 2}, {301, 250}}) {
    for (const bool has_alpha : {false, true}) {
      DisplayImage image(width, height);
      std::vector<uint8_t> alpha, expected;
      for (size_t i = 0; i < image.pixels.size(); ++i) {
        const auto pixel = image.pixels[i] = to_bytes(i % 900 < 500 ? abs(random.direction()) : gray(0.5f));
        if (has_alpha) alpha.push_back(pixel.x ^ pixel.y);
        expected.insert(expected.end(), {pixel.x, pixel.y, pixel.z, has_alpha ? alpha.back() : uint8_t{255}});
      }
      write_image(path("a.png"), image, alpha, {{"Title", "a"}});
      ASSERT_TRUE(rgba_by_libpng(path("a.png")) == expected) << width << 'x' << height;
      const auto one_thread = limit_threads(1);
      write_image(path("b.png"), image, alpha, {{"Title", "a"}});
      ASSERT_TRUE(read_file(path("a.png")) == read_file(path("b.png")));
    }
  }
}

TEST_F(OutputFiles, PassesAreExactLayersOfAnExr) {
  write_rendering(path("a.exr"), two_pixel_rendering());
  const std::map<std::string, std::vector<float>> expected{
      {"R", {0.125f, 1}},   {"G", {0.0625f, 2}},         {"B", {0, 1e6f}},
      {"A", {0.25f, 1}},    {"normal.X", {1, 0}},        {"normal.Y", {0, -1}},
      {"normal.Z", {0, 0}}, {"depth.Z", {1e-20f, 3.1f}}, {"object_id.X", {0, 16777215}}};
  EXPECT_EQ(channels_by_openexr(path("a.exr")), expected);
}

TEST_F(OutputFiles, ExactlyTheListedFilesAreWritten) {
  const RenderSettings passes{.passes = {Pass::ObjectId, Pass::Depth, Pass::Normal}};
  Rendering rendering = two_pixel_rendering();
  rendering.objects = std::make_shared<std::vector<ObjectRecord>>();
  std::vector<Path> listed;
  for (const std::string name : {"a.1.png", "b.jpg", "c.exr", "d.pfm", "e.hdr", "files.exr"}) {
    write_rendering(path(name), rendering, {.has_pass_files = name == "files.exr"});
    const std::vector<Path> files = output_files(path(name), passes, name == "files.exr");
    EXPECT_EQ(files.size(), name == "c.exr" ? 2U : 5U);
    EXPECT_EQ(files.back(), path(name));
    listed.insert(listed.end(), files.begin(), files.end());
  }
  EXPECT_THAT(std::vector<Path>(std::filesystem::directory_iterator(path("")), {}),
              testing::UnorderedElementsAreArray(listed));
  EXPECT_THAT(channels_by_openexr(path("a.1.depth.exr")).at("Y"), testing::ElementsAre(1e-20f, 3.1f));
  EXPECT_EQ(channels_by_openexr(path("files.exr")).size(), 4U);
  const float bottom_first[] = {3.1f, 1e-20f};
  EXPECT_EQ(read_file(path("d.depth.pfm")), std::string("Pf\n1 2\n-1\n").append(bytes_of<float>(bottom_first)));
}

TEST_F(OutputFiles, TheImageIsNotWrittenIfAPassCannotBe) {
  std::filesystem::create_directory(path("a.depth.exr"));
  const RenderSettings passes{.passes = {Pass::Depth}};
  EXPECT_THAT(error_of([&] { require_writable_outputs(path("a.png"), passes, false); }), mentions("a.depth.exr"));
  EXPECT_THAT(error_of([&] { write_rendering(path("a.png"), two_pixel_rendering()); }), mentions("a.depth.exr"));
  EXPECT_FALSE(std::filesystem::exists(path("a.png")));
}

TEST_F(OutputFiles, AnEdgeHasTheColourOfItsSurface) {
  Rendering rendering = two_pixel_rendering();
  rendering.settings.tone_map = ToneMap::Srgb;
  write_rendering(path("a.png"), rendering);
  // The sRGB code values of 0.5 and 0.25.
  EXPECT_THAT(rgba_by_libpng(path("a.png")), testing::ElementsAre(188, 137, 0, 64, 255, 255, 255, 255));
}

TEST_F(OutputFiles, FireOverBlackLooksAsInAnOpaqueImage) {
  Scene scene;
  add_builtin("cloud:8", scene);
  Medium& cloud = scene.media.at(0);
  cloud.fire = {.flame = {cloud.grid}, .intensity = 1};
  Rendering rendering{.image = {3, 1}, .alpha = {0, 0.1f, 0.9f}, .settings = {.is_transparent = true}};
  rendering.image.pixels = {{0.8f, 0.2f, 0.02f}, {0.8f, 0.2f, 0.02f}, gray(0.01f)};
  rendering.metadata = describe_render(rendering.settings, {}, {}, scene.media);
  write_rendering(path("clear.png"), rendering);
  rendering.alpha.clear();
  write_rendering(path("opaque.png"), rendering);
  const std::vector<uint8_t> clear = rgba_by_libpng(path("clear.png")), opaque = rgba_by_libpng(path("opaque.png"));
  for (const int i : {0, 1, 2, 4, 5, 6, 8, 9, 10}) EXPECT_NEAR(clear[i] * clear[i | 3] / 255.0, opaque[i], 1.5) << i;
  EXPECT_NEAR(clear[11], 0.9 * 255, 1);  // dark smoke covers as much as it did
}

TEST_F(OutputFiles, AColourBarIsOpaqueOnATransparentImage) {
  const Rendering empty{.image = {100, 100}, .alpha = std::vector<float>(10000)};
  write_rendering(path("a.png"), empty, {.color_bar = ColorBar{"value", {0, 1}, gray}});
  const std::vector<uint8_t> bytes = rgba_by_libpng(path("a.png"));
  EXPECT_EQ(bytes[4 * (50 * 100 + 2) + 3], 0);
  EXPECT_EQ(bytes[4 * (50 * 100 + 90) + 3], 255);
}

TEST(OutputFormats, OnlyThoseWithoutAlphaWarn) {
  Warnings with, without;
  for (const char* name : {"a.png", "a.EXR"}) check_output_format(name, {.is_transparent = true}, with);
  check_output_format("a.jpg", {}, with);
  check_output_format("a.jpg", {.is_transparent = true}, without);
  EXPECT_THAT(with.list(), testing::IsEmpty());
  EXPECT_THAT(without.list(), testing::ElementsAre(mentions("a.jpg", "no alpha")));
}

TEST_F(OutputFiles, HostileTextStaysTextInEveryHeader) {
  const std::string text = fmt::format("é❤\n\n-Y 9 +X 9{}{}", '\0', "\xff\xed\xa0\x80\xc3");
  const std::string escaped = R"(é❤\x0a\x0a-Y 9 +X 9\x00\xff\xed\xa0\x80\xc3)";
  Rendering rendering = two_pixel_rendering();
  rendering.metadata = {{"sundog:inputs", text}, {"long", std::string(70000, '\n')}};
  for (const char* name : {"a.png", "a.jpg", "a.hdr", "a.exr"}) {
    write_rendering(path(name), rendering);
    EXPECT_EQ(read_image(path(name)).height, 2) << name;
    EXPECT_NE(read_file(path(name)).find(escaped), std::string::npos) << name;
  }
  EXPECT_EQ(
      Imf::InputFile(path("a.exr").c_str()).header().typedAttribute<Imf::StringAttribute>("sundog:inputs").value(),
      escaped);
  rendering.metadata = {{"two\nlines", ""}};
  EXPECT_THAT(error_of([&] { write_rendering(path("b.exr"), rendering); }), mentions("b.exr", "metadata"));
}

TEST(ImageMetadata, HasExactNumbersAndNoFolders) {
  const std::string inputs[] = {"/home/me/my scan.nii", "builtin:cornell"};
  EXPECT_THAT(describe_render({.samples = 7, .seed = UINT64_MAX}, {.eye = {0.1, 1.0 / 3, -2}}, inputs),
              testing::IsSupersetOf(Metadata{{"sundog:inputs", "'my scan.nii' builtin:cornell"},
                                             {"sundog:spp", "7"},
                                             {"sundog:seed", "18446744073709551615"},
                                             {"sundog:eye", "0.1,0.3333333333333333,-2"}}));
}

}  // namespace
}  // namespace sundog
