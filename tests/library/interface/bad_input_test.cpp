// A wrong argument is named, and changes nothing.
#include <gmock/gmock.h>

#include "tests/library/interface/world_test.h"

namespace sundog {
namespace {

class WrongArguments : public WorldTest {};
SUNDOG_ON_EACH_DEVICE(WrongArguments);

TEST_P(WrongArguments, AreNamedAndLeaveTheWorldAsItWas) {
  World world, other;
  const MeshId mesh = world.add_mesh(sheet(2)), foreign = other.add_mesh(sheet());
  const MaterialId material = world.add_material({{"color", 0.3}}), gone_material = world.add_material({});
  const InstanceId card = world.add_instance(mesh, material), gone = world.add_instance(world.add_mesh(sheet()));
  const LightId light = world.add_light({{"type", "point"}, {"position", {0, 1, 2}}}),
                gone_light = world.add_light({{"type", "distant"}, {"direction", {0, -1, 0}}});
  world.remove(gone);
  world.remove(gone_material);
  world.remove(gone_light);
  Session session = open(world);
  const std::vector<float> before = pixels(session);

  const auto refuses = [&](const std::string& start, const std::function<void()>& call) {
    EXPECT_THAT(call, testing::ThrowsMessage<std::runtime_error>(testing::StartsWith(start)));
    session.commit();
    EXPECT_TRUE(pixels(session) == before) << start;
  };
  const auto pose_with = [](size_t index, double value) {
    Pose pose = placed(0.5, 0, 0);
    pose.at(index) = value;
    return pose;
  };
  const auto mesh_with = [&](ArrayView MeshArrays::* member, const ArrayView& array) {
    MeshArrays arrays = sheet();
    arrays.*member = array;
    world.add_mesh(arrays);
  };
  const float nan = std::numeric_limits<float>::quiet_NaN();

  refuses("instance: the handle is stale", [&] { world.set_pose(gone, identity_pose); });
  refuses("instance: the handle is stale", [&] { world.remove(gone); });
  refuses("instance: the handle is stale", [&] { world.remove(InstanceId{mesh.key}); });
  refuses("mesh: the handle is stale", [&] { world.add_instance(foreign); });
  refuses("material: the handle is stale", [&] { world.add_instance(mesh, gone_material); });
  refuses("material: the handle is stale", [&] { world.set_material(card, gone_material); });
  refuses("material: the handle is stale", [&] { world.set_material(gone_material, {{"color", 1}}); });
  refuses("light: the handle is stale", [&] { world.set_light(gone_light, {{"intensity", 2}}); });
  refuses("mesh: 1 instance still uses it", [&] { world.remove(mesh); });
  refuses("material: 1 instance still uses it", [&] { world.remove(material); });

  refuses("pose: a number is not finite", [&] { world.set_pose(card, pose_with(3, nan)); });
  refuses("pose: a number is not finite", [&] { world.add_instance(mesh, material, pose_with(0, infinity)); });
  refuses("pose: a number is beyond", [&] { world.set_pose(card, pose_with(3, 1e20)); });
  refuses("pose: the matrix is singular", [&] { world.set_pose(card, pose_with(5, 0)); });
  refuses("pose: the last row", [&] { world.add_file("builtin:cornell", pose_with(12, 2)); });

  refuses("triangles: triangle 1 has the index 4",
          [&] { mesh_with(&MeshArrays::triangles, array_of<int64_t>({0, 1, 2, 1, 2, 4}, {2, 3})); });
  refuses("triangles: triangle 0 has the index -1",
          [&] { mesh_with(&MeshArrays::triangles, array_of<int32_t>({0, -1, 2}, {1, 3})); });
  refuses("triangles: expected an array of integers",
          [&] { mesh_with(&MeshArrays::triangles, array_of<float>({0, 1, 2}, {1, 3})); });
  refuses("triangles: expected an array of shape [any, 3], not []", [&] { mesh_with(&MeshArrays::triangles, {}); });
  refuses("normals: expected an array of shape [4, 3], not [9, 3]",
          [&] { mesh_with(&MeshArrays::normals, sheet_positions(2)); });
  refuses("uvs: it has no data", [&] { mesh_with(&MeshArrays::uvs, {.shape = {4, 2}}); });
  refuses("positions: the shape", [&] { mesh_with(&MeshArrays::positions, {.data = &nan, .shape = {-4, 3}}); });
  refuses("positions: expected an array of shape [9, 3]", [&] { world.set_positions(mesh, sheet_positions(1)); });
  refuses("positions: value 0 is nan",
          [&] { world.set_positions(mesh, {.data = &nan, .shape = {9, 3}, .strides = {0, 0}}); });
  refuses("shape: [-1, 2] does not fit 3 values", [] { array_of<float>({1, 2, 3}, {-1, 2}); });
  refuses("density: expected an array of shape", [&] { world.add_volume(sheet_positions(1)); });
  refuses("density: a value is negative", [&] { world.add_volume(array_of<float>({-1}, {1, 1, 1})); });
  refuses("color: expected an image of shape",
          [&] { world.set_material(material, {{"color", array_of<float>({1, 1}, {1, 1, 2})}}); });

  refuses(R"(properties: "colour" means nothing here)",
          [&] { world.set_material(material, {{"color", 1}, {"colour", 1}}); });
  refuses(R"(properties: "color" must)", [&] { world.set_material(material, {{"color", nan}}); });
  refuses(R"(properties: "intensity" must)",
          [&] { world.set_light(light, {{"position", {1, 1, 1}}, {"intensity", -1}}); });
  refuses("properties: missing.png", [&] { world.set_material(material, {{"color", "missing.png"}}); });
  refuses("missing.hdr", [&] { world.set_environment({{"file", "missing.hdr"}}); });
  refuses("missing.obj", [&] { world.add_file("missing.obj"); });
  refuses("instance: it has a material from add_material()", [&] { world.edit_material(card, 0, {}); });
  refuses("index: there is no material 1", [&] { other.edit_material(other.add_instance(foreign), 1, {}); });
  refuses("properties: the list needs the key", [&] { world.add_light({}); });
  for (const char* flag : {"--time=1", "--ground", "--device=cpu"})
    refuses(R"(flags: "--)", [&] { const Tracer wrong({"builtin:cornell"}, {.flags = {flag}}); });

  refuses("cameras[1].eye", [&] { session.render({front, {{nan, 0, 0}}}); });
  refuses("spp", [&] { session.render({front}, {{"spp", 0}}); });
  refuses("name: the setting aov did not ask for depth", [&] { session.render({front}, small()).pass("depth"); });
  refuses("index: there is no image 1", [&] { session.render({front}, small()).save(1, "a.png"); });
  refuses("no image has been started", [&] { session.refine(1); });
  refuses("spp: a session's options", [&] { const Session wrong(world, {{"spp", 1}}); });
  refuses("device: this is an option of the session", [] { World::load({"builtin:cornell"}, {{"device", "cpu"}}); });
}

}  // namespace
}  // namespace sundog
