// What the headers of image files say about their pixels.
#include "formats/image/image_file.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

using ImageConventions = FileTest;

TEST_F(ImageConventions, RadianceRowsMayRunInAnyOrder) {
  // Two rows of three, counting from the top left. With this exponent, a byte is the value.
  const std::pair<const char*, std::string_view> orders[] = {
      {"-Y 2 +X 3", "012345"}, {"+Y 2 +X 3", "345012"}, {"-Y 2 -X 3", "210543"}, {"+Y 2 -X 3", "543210"},
      {"+X 3 -Y 2", "031425"}, {"+X 3 +Y 2", "304152"}, {"-X 3 -Y 2", "251403"}, {"-X 3 +Y 2", "524130"}};
  for (const auto& [resolution, order] : orders) {
    std::string file = fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{}\n", resolution);
    for (const char digit : order) file += std::string(3, digit) + '\x88';
    const Image image = read_image(write("a.hdr", file));
    ASSERT_EQ(image.width, 3);
    for (int i = 0; i < 6; ++i) EXPECT_NEAR(image.at(i % 3, i / 3).x, '0' + i, 0.5) << resolution;
  }
  EXPECT_THAT(error_of([&] { read_image(write("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nabcd")); }),
              mentions("a.hdr", "XYZE"));
}

TEST_F(ImageConventions, TheExrLayerThatIsMostSurelyThePictureIsTaken) {
  const auto chosen = [this](const std::vector<std::string>& layers) {
    const float values[] = {0, 1};
    std::vector<FloatChannel> channels;
    for (size_t i = 0; i < layers.size(); ++i) {
      for (const char* name : {".R", ".G", ".B"}) channels.push_back({layers[i] + name, &values[i]});
    }
    write_channels(path("a.exr"), 1, 1, channels, {});
    const Bitmap bitmap = read_bitmap(path("a.exr"));
    return layers.at(static_cast<size_t>(bitmap.floats.at(0).color.z)) + (bitmap.substitution.empty() ? "" : "?");
  };
  EXPECT_EQ(chosen({"Albedo.Color", "View.Combined"}), "View.Combined");
  EXPECT_EQ(chosen({"A.Combined", "Composite.Combined"}), "Composite.Combined");
  EXPECT_EQ(chosen({"A.Combined", "B.Combined"}), "A.Combined?");
  EXPECT_EQ(chosen({"diffuse", "specular"}), "diffuse?");
}

TEST_F(ImageConventions, NetpbmValuesCountUpToTheirOwnWhite) {
  for (const std::string_view file : {"P5 2 1 1028\n\x02\x02\x04\x04", "P6 2 1 64\n   @@@", "P2 2 1 # grey\n10 5 10"}) {
    const Image image = read_image(write("a.pnm", file));
    EXPECT_TRUE(is_near(image.at(0, 0), gray(srgb_to_linear(0.5f)), 0.002)) << file;
    EXPECT_TRUE(is_near(image.at(1, 0), gray(1), 1e-6)) << file;
  }
  EXPECT_THAT(error_of([&] { read_image(write("a.pnm", "P5 2 1 65535\nabc")); }), mentions("cut short"));
}

TEST_F(ImageConventions, AFlippedBitInAPngIsAnErrorOrChangesNothing) {
  Random random;
  DisplayImage image(5, 4);
  for (auto& pixel : image.pixels) pixel = (abs(random.in_cube(255))).as<uint8_t>();
  write_image(path("a.png"), image);
  const std::string sound = read_file(path("a.png"));
  const Bitmap expected = decode_bitmap(sound, "a.png");
  size_t refused = 0;
  for (size_t i = 0; i < sound.size(); ++i) {
    std::string damaged = sound;
    damaged[i] = static_cast<char>(damaged[i] ^ 1 << random.below(8));
    refused += error_of([&] { EXPECT_EQ(decode_bitmap(damaged, "a.png").bytes, expected.bytes) << i; }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, sound.size() / 2);
}

}  // namespace
}  // namespace sundog
