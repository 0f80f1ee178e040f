// The samples of a NRRD file, whole and damaged.
#include <bzlib.h>
#include <zlib.h>

#include "tests/formats/volume/volume_file_test.h"

namespace sundog {
namespace {

class NrrdPayloads : public VolumeFileTest {
 protected:
  /// Of 4 x 4 x 4 bytes, unless `fields` says otherwise.
  std::string nrrd(const std::string& encoding, const std::string& payload,
                   const std::string& fields = "sizes: 4 4 4\n") {
    return write("a.nrrd",
                 fmt::format("NRRD0004\ntype: uchar\ndimension: 3\n{}encoding: {}\n\n{}", fields, encoding, payload));
  }

  static std::string counting(int count) {
    std::string bytes;
    for (int i = 0; i < count; ++i) bytes.push_back(static_cast<char>(i < 9 ? 0 : i));
    return bytes;
  }

  std::string encoded(const std::string& encoding, std::string bytes) const {
    std::string coded;
    if (encoding == "gzip") {
      gzFile file = gzopen(path("packed").c_str(), "wb");
      gzfwrite(bytes.data(), 1, bytes.size(), file);
      gzclose(file);
      return read_file(path("packed"));
    }
    if (encoding == "bzip2") {
      unsigned size = 1000;
      coded.resize(size);
      BZ2_bzBuffToBuffCompress(coded.data(), &size, bytes.data(), static_cast<unsigned>(bytes.size()), 9, 0, 0);
      return coded.substr(0, size);
    }
    for (const char stored : bytes) {
      const int byte = static_cast<unsigned char>(stored);
      if (encoding == "raw" || (encoding == "zrl" && byte != 0)) coded.push_back(stored);
      if (encoding == "zrl" && byte == 0) coded.append("\0\1", 2);
      if (encoding == "hex") coded += fmt::format("{:02x}\n", byte);
      if (encoding == "ascii") coded += fmt::format("{}, ", byte);
    }
    return coded;
  }
};

TEST_F(NrrdPayloads, MustFitTheHeaderInEveryEncoding) {
  for (const std::string encoding : {"raw", "ascii", "hex", "gzip", "bzip2", "zrl"}) {
    SCOPED_TRACE(encoding);
    const std::string in_two_streams = encoded(encoding, counting(20)) + encoded(encoding, counting(64).substr(20));
    const VoxelGrid grid = read_grid(nrrd(encoding, in_two_streams + (encoding == "zrl" ? "" : "\n")));
    EXPECT_EQ(worst_error(grid.channels.at(0), {}, splat(3),
                          [](Vec3i at) { return counting(64)[at.x + 4 * at.y + 16 * at.z]; }),
              0);
    EXPECT_THAT(warned, testing::IsEmpty());
    read(nrrd(encoding, encoded(encoding, counting(80))));
    EXPECT_THAT(warned, testing::ElementsAre(mentions("a.nrrd", "16 bytes of data are unused")));
    EXPECT_THAT(refusal(nrrd(encoding, encoded(encoding, counting(63)))), mentions("a.nrrd", "cut short"));
  }
}

TEST_F(NrrdPayloads, AFlippedBitIsAnErrorOrChangesNothing) {
  Random random;
  for (const std::string encoding : {"gzip", "bzip2"}) {
    int refused = 0;
    for (int i = 0; i < 12; ++i) {
      std::string payload = encoded(encoding, counting(64));
      char& byte = payload[random.bits() % payload.size()];
      byte = static_cast<char>(byte ^ 1 << random.below(8));
      const std::string file = nrrd(encoding, payload);
      if (!refusal(file).empty()) {
        ++refused;
      } else {
        EXPECT_EQ(read_grid(file).channels.at(0).total(), (9 + 63) * 55 / 2);
      }
    }
    EXPECT_GT(refused, 6);
  }
}

TEST_F(NrrdPayloads, DamageAtTheEndIsFoundBeforeAnySampleIsRead) {
  for (const std::string encoding : {"gzip", "bzip2"}) {
    const std::string whole = encoded(encoding, counting(64));
    const std::string file = nrrd(encoding, whole + whole.substr(0, whole.size() - 12));
    EXPECT_THAT(refusal(file), mentions("a.nrrd", "cut short"));
  }
  // Reading in order would meet the flipped bit first.
  const std::string whole = encoded("bzip2", counting(64));
  std::string flipped = whole;
  flipped[flipped.size() / 2] ^= 1;
  EXPECT_THAT(refusal(nrrd("bzip2", flipped + whole.substr(0, whole.size() - 12))), mentions("a.nrrd", "cut short"));
}

TEST_F(NrrdPayloads, DecimalCommasAndBombsAreRefused) {
  EXPECT_THAT(refusal(nrrd("raw", counting(64), "sizes: 4 4 4\nspacings: 1 1 2,25\n")),
              mentions("spacings", "decimal comma"));
  EXPECT_THAT(refusal(nrrd("ascii", "1,5 " + encoded("ascii", counting(63)))), mentions("not a number"));
  const std::string zeros = encoded("bzip2", std::string(1 << 20, '\0'));
  EXPECT_THAT(refusal(nrrd("bzip2", zeros + std::string(4000, 'B'), "sizes: 2048 1024 1024\n")),
              mentions("more than a scan's"));
}

}  // namespace
}  // namespace sundog
