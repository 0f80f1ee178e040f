// What a commit copies, and what is left when it does not fit.
#include "tests/support/device_test.h"

namespace sundog {
namespace {

/// Another back end, which counts what it is sent and can be made to run out of memory.
class MeteredBackend final : public Backend {
 public:
  explicit MeteredBackend(Backend& inner) : inner_(inner) {}

  size_t uploaded = 0, allocations_left = SIZE_MAX;

  std::unique_ptr<Memory> make_memory() override { return std::make_unique<MeteredMemory>(*this); }
  std::shared_ptr<TreeStore> make_tree_store() override {
    return std::make_shared<HostBuiltStore>([this] { return make_memory(); });
  }

  std::string name() const override { return inner_.name(); }
  bool is_gpu() const override { return inner_.is_gpu(); }
  size_t free_bytes() const override { return inner_.free_bytes(); }
  size_t wavefront_count() const override { return inner_.wavefront_count(); }
  uint32_t preferred_capacity() const override { return inner_.preferred_capacity(); }
  bool has_finishing_stage() const override { return inner_.has_finishing_stage(); }
  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    inner_.run(stage, view, wave, count);
  }
  double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    return inner_.run_timed(stage, view, wave, count);
  }
  void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) override { inner_.resolve(view, paths, image); }

 private:
  /// The host cannot refit a tree that is in a GPU's memory.
  struct HostBuiltStore final : TreeStore {
    using TreeStore::TreeStore;

    std::optional<StoredTree> refit(const StoredTree& earlier, std::span<const Leaf> primitives) override {
      return make_memory()->is_host() ? TreeStore::refit(earlier, primitives) : std::nullopt;
    }
  };

  class MeteredMemory final : public Memory {
   public:
    explicit MeteredMemory(MeteredBackend& meter) : meter_(meter), own_(meter.inner_.make_memory()) {}

    bool is_host() const override { return own_->is_host(); }
    void upload(void* to, const void* from, size_t bytes) override {
      meter_.uploaded += bytes;
      own_->upload(to, from, bytes);
    }
    void download(void* to, const void* from, size_t bytes) override { own_->download(to, from, bytes); }
    void clear(void* block, size_t bytes) override { own_->clear(block, bytes); }

   protected:
    void* allocate_bytes(size_t bytes) override {
      if (meter_.allocations_left == 0) throw OutOfDeviceMemory("the test's device is full");
      --meter_.allocations_left;
      return own_->allocate<std::byte>(bytes).data;
    }

   private:
    MeteredBackend& meter_;
    std::unique_ptr<Memory> own_;
  };

  Backend& inner_;
};

class Commits : public DeviceTest {
 protected:
  static std::shared_ptr<const Mesh> dome(int side, double height) {
    return std::make_shared<Mesh>(tessellate(side, side, [height](double u, double v) {
      return SurfaceSample{{u - 0.5, v - 0.5, height * u * (1 - u)}, {0, 0, 1}};
    }));
  }

  /// A still dome, and a textured one that moves.
  static Scene two_domes() {
    Scene scene = stage({0, 0, 3}, 40, 2);
    scene.environment = {.scale = gray(1)};
    scene.images = {std::make_shared<TextureImage>(
        Bitmap{.width = 256, .height = 256, .bytes = std::vector(65536, 0xff4080c0)}, srgb_encoding)};
    scene.textures = {{}};
    scene.materials = {{}, diffuse_material({gray(1), 0})};
    scene.add_shapes({{.mesh = dome(100, 1)}});
    scene.add_shapes({{.mesh = dome(100, 2), .appearance = {.material = 1}}});
    scene.instances[1] = {1, translation({0.3, 0, 0.5}), true};
    return scene;
  }
};
SUNDOG_ON_EACH_DEVICE(Commits);

TEST_P(Commits, OfAPoseAMaterialOrALightCopyNoVerticesOrTextures) {
  MeteredBackend meter(device().backend());
  Scene scene = two_domes();
  RenderSession session = session_of(scene, warnings, Device(meter));
  EXPECT_GT(meter.uploaded, 1'000'000U);
  const auto bytes_for = [&](const std::function<void()>& edit) {
    edit();
    meter.uploaded = 0;
    session.commit(scene, warnings);
    return meter.uploaded;
  };
  // The first edit makes room for a second version of what moves.
  bytes_for([&] { scene.instances[1].to_world.origin.x = 0.1; });
  EXPECT_LT(bytes_for([&] { scene.instances[1].to_world.origin.x = 0.2; }), 4000U);
  EXPECT_LT(bytes_for([&] { scene.materials[0] = conductor_material(constant(gray(0.9f)), ggx_alpha(0.1f)); }), 4000U);
  EXPECT_LT(bytes_for([&] { scene.point_lights.push_back({gray(1), {0, 0, 2}}); }), 4000U);
}

TEST_P(Commits, OfNewVerticesRefitOneTree) {
  Scene scene = two_domes();
  RenderSession session = make_session(scene);
  const std::shared_ptr<const Bvh> still = session.scene()->flat().geometry().surfaces->still;
  scene.objects[1].shapes[0].mesh = dome(100, 2.1);
  session.commit(scene, warnings);
  const Bvh& bvh = *session.scene()->flat().geometry().surfaces;
  EXPECT_EQ(bvh.still, still);
  EXPECT_EQ(bvh.trees.back().method, TreeMethod::Refitted);
  EXPECT_EQ(render_one(session, camera_or_default(scene), scene.settings).image.pixels, render(scene).pixels);
}

/// A GPU writes the leaves of large moving meshes itself, and must agree with the host, which writes the still ones'.
TEST_P(Commits, AMovingMeshLooksLikeAStillOne) {
  for (const bool has_sliver : {false, true}) {
    Scene scene = two_domes();
    Mesh mesh = *dome(70, 2);
    for (size_t i = 0; i < mesh.triangles.size(); i += 3) std::swap(mesh.triangles[i].x, mesh.triangles[i].y);
    if (has_sliver) mesh.triangles[7].x = mesh.triangles[7].y;
    scene.objects[1].shapes.push_back(
        {.mesh = std::make_shared<Mesh>(mesh),
         .to_object = translation({-0.7, 0, 0.25}) * scaling({-1, 1, 1}),
         .appearance = {.material = append(scene.materials, dielectric_material(1.5f, ggx_alpha(0.0f)))}});
    scene.instances[1].to_world = {};
    const Image moving = render(scene);
    scene.instances[1].is_dynamic = false;
    EXPECT_EQ(moving.pixels, render(scene).pixels) << has_sliver;
  }
}

TEST_P(Commits, ThatRunOutOfMemoryAtAnyPointLeaveTheLastOne) {
  for (const size_t changed_object : {0, 1}) {
    MeteredBackend meter(device().backend());
    Scene scene = two_domes();
    RenderSession session = session_of(scene, warnings, Device(meter));
    const Image before = render(scene);
    scene.objects[changed_object].shapes[0].mesh = dome(130, 3);
    size_t failures = 0;
    for (;; ++failures) {
      meter.allocations_left = failures;
      try {
        session.commit(scene, warnings);
        break;
      } catch (const OutOfDeviceMemory&) {
        meter.allocations_left = SIZE_MAX;
        ASSERT_EQ(render_one(session, camera_or_default(scene), scene.settings).image.pixels, before.pixels)
            << failures;
      }
    }
    meter.allocations_left = SIZE_MAX;
    EXPECT_GT(failures, 1U);
    EXPECT_EQ(render_one(session, camera_or_default(scene), scene.settings).image.pixels, render(scene).pixels);
  }
}

/// Which faces are cut away depends on the eye, so each camera of a call must use its own.
TEST_P(Commits, EachCameraSeesThroughItsOwnWalls) {
  Scene scene = stage({0, 0, 6}, 40, 4);
  scene.environment = {.scale = gray(1)};
  Shape room = mesh_shape(box_mesh(splat(2.0)), append(scene.materials, {}));
  Mesh inward = *room.mesh;
  inward.normals.clear();
  for (Triangle& triangle : inward.triangles) std::swap(triangle.x, triangle.y);
  room.mesh = std::make_shared<Mesh>(inward);
  room.is_one_sided = true;
  scene.add_shapes({room});
  scene.instances[0].is_dynamic = true;
  RenderSession session = make_session(scene);
  const std::vector<Camera> cameras{
      {.eye = {0, 1, 6}}, {.eye = {-6, 1, 0}}, {.eye = {1, -1, -6}, .orthographic_size = 3}};
  const DeviceFrames frames = session.render(cameras, scene.settings);
  scene.instances[0].is_dynamic = false;
  for (size_t i = 0; i < cameras.size(); ++i) {
    EXPECT_EQ(frames.read_film(i).image.pixels, render_one(session, cameras[i], scene.settings).image.pixels) << i;
    scene.camera = cameras[i];
    EXPECT_TRUE(is_near(mean(frames.read_film(i).image), mean(render(scene)), 0.01)) << "merged, " << i;
  }
}

}  // namespace
}  // namespace sundog
