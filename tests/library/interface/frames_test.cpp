// Many cameras in one call, and the arrays that come of them.
#include <gmock/gmock.h>

#include "tests/library/interface/world_test.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

using testing::ElementsAre;

class ManyCameras : public WorldTest {
 protected:
  static std::vector<Viewpoint> around(const Viewpoint& first, int count) {
    Random random;
    std::vector<Viewpoint> cameras(count, first);
    for (int i = 1; i < count; ++i) {
      for (double& coordinate : cameras[i].eye) coordinate += random.between(-3, 3);
      cameras[i].orthographic_size = i % 3 == 0 ? 5 : 0;
      cameras[i].lens_radius = i % 4 == 0 ? 0.1 : 0;
    }
    return cameras;
  }
};
SUNDOG_ON_EACH_DEVICE(ManyCameras);

TEST_P(ManyCameras, GiveTheBitsOfSingleRenders) {
  const std::vector<Properties> variants{{},
                                         {{"transparent", true}, {"ground", true}, {"filter", "mitchell"}},
                                         {{"sampler", "philox"}, {"mode", "march"}},
                                         {{"mode", "opacity"}},
                                         {{"noise", 0.2}, {"spp", 40}}};
  for (const char* input : {"builtin:showcase", "builtin:cloud:16"}) {
    World world = World::load({input});
    Session session = open(world);
    const std::vector<Viewpoint> cameras = around(world.viewpoint(), 7);
    for (size_t variant = 0; variant < variants.size(); ++variant) {
      Properties settings{{"size", "13x9"}, {"spp", 3}, {"max-depth", 5}, {"aov", "all,motion"}};
      settings.insert(settings.end(), variants[variant].begin(), variants[variant].end());
      const Frames together = session.render(cameras, settings);
      std::map<std::string, std::vector<float>> apart;
      for (const Viewpoint& camera : cameras) {
        const Frames one = session.render({camera}, settings);
        std::ranges::copy(to_floats(one.rgb()), std::back_inserter(apart[""]));
        for (const auto& [name, pass] : pass_names) {
          if (pass <= Pass::Motion)
            std::ranges::copy(to_floats(one.pass(std::string(name))), std::back_inserter(apart[std::string(name)]));
        }
      }
      for (const auto& [name, values] : apart)
        EXPECT_TRUE(to_floats(name.empty() ? together.rgb() : together.pass(name)) == values)
            << input << ' ' << variant << ' ' << name;
    }
  }
}

TEST_P(ManyCameras, FillSeveralFilms) {
  World world = World::load({"builtin:cornell"});
  Session session = open(world);
  const std::vector<Viewpoint> cameras = around(world.viewpoint(), 11);
  const Properties settings{{"size", device().is_gpu() ? "1000x1000" : "50x50"}, {"spp", 1}, {"max-depth", 1}};
  const std::vector<float> all = to_floats(session.render(cameras, settings).rgb()),
                           last = to_floats(session.render({cameras.back()}, settings).rgb());
  EXPECT_TRUE(std::equal(last.begin(), last.end(), all.end() - std::ssize(last)));
  EXPECT_EQ(session.render({}, settings).size(), 0U);
}

TEST_P(ManyCameras, LeaveArraysThatOutliveTheSessionAndCanBeUsedAgain) {
  ArrayView rgb;
  std::vector<float> values;
  {
    World world = World::load({"builtin:cornell"});
    Session session = open(world);
    const Frames frames = session.render(around(world.viewpoint(), 2), small({{"aov", "depth"}}));
    rgb = frames.rgb();
    values = to_floats(rgb);
    EXPECT_THAT(rgb.shape, ElementsAre(2, 12, 16, 3));
    EXPECT_THAT(frames.pass("depth").shape, ElementsAre(2, 12, 16, 1));
    EXPECT_EQ(rgb.gpu, device().is_gpu() ? 0 : -1);
  }
  // The first image, upside down, as an environment that is read where it lies.
  ArrayView flipped = rgb;
  flipped.data = static_cast<const float*>(rgb.data) + 11 * rgb.strides[1];
  flipped.shape = {12, 16, 3};
  flipped.strides = {-rgb.strides[1], 3, 1};
  const std::vector<float> on_host = to_floats(flipped);
  EXPECT_TRUE(std::equal(on_host.begin(), on_host.begin() + 48, values.begin() + ptrdiff_t{11} * 48));
  World one, other;
  one.set_environment({{"file", flipped}});
  other.set_environment({{"file", array_of(on_host, flipped.shape)}});
  Session first = open(one), second = open(other);
  EXPECT_EQ(pixels(first), pixels(second));
  EXPECT_EQ(to_floats(rgb), values);
}

TEST_P(ManyCameras, ThatAreEndedEarlySayWhichImagesAreFinished) {
  World world = World::load({"builtin:cornell"});
  Session session = open(world);
  // Adaptive images are rendered one after another.
  const Properties settings = small({{"noise", 0.1}});
  const Frames frames = session.render(around(world.viewpoint(), 8), settings, [](double done) { return done < 0.4; });
  EXPECT_EQ(frames.samples(0), 2U);
  EXPECT_EQ(frames.samples(7), 0U);
}

TEST(Arrays, KeepTheirValuesInEveryType) {
  const auto check = []<class... T>(T...) {
    for (const ArrayView& array : {array_of<T>({1, 2, 3, 100}, {-1})...})
      EXPECT_THAT(to_floats(array), ElementsAre(1, 2, 3, 100));
  };
  check(int8_t{}, uint8_t{}, int16_t{}, uint16_t{}, int32_t{}, uint32_t{}, int64_t{}, uint64_t{}, float{}, double{});
}

TEST_P(ManyCameras, RefiningAndTheReleasedTracerGiveTheSameImageAndFile) {
  const TemporaryFolder folder;
  World world = World::load({"builtin:cornell"});
  Session session = open(world);
  const Properties settings = small({{"spp", 5}, {"aov", "normal"}});
  const Frames whole = session.render({world.viewpoint()}, settings);
  session.restart(world.viewpoint(), settings);
  const Frames early = session.refine(2), late = session.refine(5);
  EXPECT_NE(to_floats(early.rgb()), to_floats(whole.rgb()));
  EXPECT_EQ(to_floats(late.rgb()), to_floats(whole.rgb()));
  EXPECT_EQ(to_floats(late.pass("normal")), to_floats(whole.pass("normal")));

  Tracer tracer({"builtin:cornell"}, {GetParam()});
  const Photo photo = tracer.render(tracer.viewpoint(),
                                    {.width = 16, .height = 12, .samples = 5, .max_depth = 4, .passes = {"normal"}});
  EXPECT_EQ(photo.rgb(), to_floats(whole.rgb()));
  photo.save(folder / "photo.exr");
  late.save(0, folder / "frame.exr");
  EXPECT_TRUE(read_file(folder / "photo.exr") == read_file(folder / "frame.exr"));
}

}  // namespace
}  // namespace sundog
