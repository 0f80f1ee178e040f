#include "tests/support/files.h"

#include <ImfRgbaFile.h>

#include "formats/image/environment_file.h"
#include "formats/image/image_file.h"

namespace sundog {
namespace {

using Images = FileTest;
using EnvironmentFiles = SharedDataTest;

Image noise_image() {
  Random random;
  Image image(37, 21);
  for (Rgb& pixel : image.pixels) pixel = random.in_cube(0.4f) + gray(0.5f);
  return image;
}

DisplayImage noise_bytes() {
  DisplayImage image(37, 21);
  std::ranges::transform(noise_image().pixels, image.pixels.begin(), [](Rgb c) { return (c * 255.0f).as<uint8_t>(); });
  return image;
}

TEST_F(Images, SurviveARoundTrip) {
  Image image = noise_image();
  image.at(3, 1) = {1e6f, 2e6f, 3e6f};  // beyond half floats
  for (const char* name : {"a.exr", "a.pfm", "A.HDR"}) {
    write_image(path(name), image);
    const Image back = read_image(path(name));
    ASSERT_EQ(back.width, 37);
    for (size_t i = 0; i < image.pixels.size(); ++i) {
      ASSERT_TRUE(is_near(back.pixels[i], image.pixels[i], name[0] == 'A' ? max_component(image.pixels[i]) / 100 : 0))
          << name;
    }
  }
  const DisplayImage bytes = noise_bytes();
  write_image(path("a.png"), bytes);
  EXPECT_TRUE(is_near(read_image(path("a.png")).at(5, 2), srgb_to_linear(bytes.at(5, 2).as<float>() / 255.0f), 1e-6));
}

TEST_F(Images, PfmRowsRunFromTheBottomInEitherByteOrder) {
  using namespace std::string_literals;
  EXPECT_EQ(read_image(write("a.pfm", "Pf\n1 2\n-1.0\n\0\0\x80\x3f\0\0\0\x40"s)).at(0, 0), gray(2));
  EXPECT_EQ(read_image(write("b.pfm", "Pf\n1 2\n1.0\n\x3f\x80\0\0\x40\0\0\0"s)).at(0, 1), gray(1));
}

TEST_F(Images, ExrMayHaveOneChannelAndAnOffsetWindow) {
  const Imath::Box2i window({-3, 10}, {-2, 10});
  const std::vector<Imf::Rgba> pixels{{0.5f, 0.5f, 0.5f}, {2, 2, 2}};
  {
    Imf::RgbaOutputFile file(path("y.exr").c_str(), Imath::Box2i({0, 0}, {9, 9}), window, Imf::WRITE_Y);
    file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, 2);
    file.writePixels(1);
  }
  EXPECT_THAT(read_image(path("y.exr")).pixels, testing::ElementsAre(gray(0.5f), gray(2)));
}

TEST_F(Images, ThatAreCutShortAreRefused) {
  using namespace std::string_literals;
  for (const char* name : {"a.exr", "a.pfm", "a.hdr"}) write_image(path(name), noise_image());
  for (const char* name : {"a.png", "a.jpg"}) write_image(path(name), noise_bytes());
  write("a.tga", "\0\0\2\0\0\0\0\0\0\0\0\0\x40\0\x08\0\x18\0"s + std::string(size_t{64} * 8 * 3, 'x'));
  for (const std::string name : {"a.exr", "a.pfm", "a.hdr", "a.png", "a.jpg", "a.tga"}) {
    const std::string whole = read_file(path(name));
    EXPECT_EQ(error_of([&] { read_bitmap(path(name)); }), "");
    for (size_t size = 0; size + 16 < whole.size(); size += 1 + whole.size() / 40) {
      const std::string cut = write("cut-" + name, whole.substr(0, size));
      ASSERT_THAT(error_of([&] { read_bitmap(cut); }), mentions("cut-" + name)) << size;
    }
  }
}

TEST_F(Images, OfAbsurdSizeAreRefusedBeforeAllocating) {
  EXPECT_THAT(error_of([&] { read_image(write("a.pfm", "PF\n4000000000 4000000000\n-1\n")); }),
              mentions("a.pfm", "limits"));
  EXPECT_THAT(error_of([&] { read_image(write("b.pfm", "PF\n16000 16000\n-1\n")); }), mentions("b.pfm", "cut short"));
  EXPECT_THAT(error_of([] { require_image_size(23171, 23171, "x"); }), mentions("23171x23171"));
}

TEST_F(Images, AreWrittenThroughSymbolicLinks) {
  std::filesystem::create_symlink(write("real.pfm", "old"), path("link.pfm"));
  write_image(path("link.pfm"), noise_image());
  EXPECT_EQ(read_image(path("real.pfm")).width, 37);
}

TEST_F(EnvironmentFiles, LoadWithTheirPublishedPeaks) {
  const auto peak = [](const std::string& name) {
    return max_component(std::ranges::max(read_image(data("env/" + name)).pixels, {}, max_component<float>));
  };
  EXPECT_NEAR(peak("noon_grass_1k.hdr"), 64256, 300);
  EXPECT_NEAR(peak("studio_small_03_1k.hdr"), 3568, 20);
  for (const auto& entry : std::filesystem::directory_iterator(data("env"))) {
    Warnings found;
    const Environment environment = environment_from_file(entry.path(), found);
    EXPECT_EQ(environment.map->layout(), MapLayout::LatitudeLongitude);
    EXPECT_GT(environment.map->mean_radiance(), 0.01f) << entry.path();
    EXPECT_THAT(found.list(), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace sundog
