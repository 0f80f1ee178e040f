#include "formats/stage/model.h"

#include <nlohmann/json.hpp>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/gltf/nodes.h"
#include "formats/limits.h"

namespace sundog::stage {
namespace {

/// As many as leave about two million faces in all.
int subdivisions_for(const std::vector<Polygons>& meshes) {
  double corners = 0;
  for (const Polygons& mesh : meshes) corners += mesh.is_subdivided() ? static_cast<double>(mesh.corners.size()) : 0;
  return static_cast<int>(clamp(std::floor(std::log2(8e6 / max(corners, 1.0)) / 2), 0.0, 4.0));
}

}  // namespace

Model::Model(const HelperTask& task, const std::string& variant, bool keeps_axes, std::optional<int> subdivisions,
             Warnings& warnings)
    : path_(task.file), pipe_(start_helper(task)), subdivisions_(subdivisions) {
  pipe_->send(path_.native());
  pipe_->send(variant);
  pipe_->send(keeps_axes);
  receive(warnings);
  if (frame_["animations"].size() == 0) pipe_.reset();
}

void Model::go_to(Moment moment, Warnings& warnings) {
  if (!pipe_ || moment == moment_) return;
  moment_ = moment;
  receive(warnings);
}

void Model::receive(Warnings& warnings) {
  const std::string name = path_.string();
  pipe_->send(moment_);
  attend_to(*pipe_, path_, warnings);
  frame_ = JsonNode::of_exported(nlohmann::json::parse(pipe_->receive_text(), nullptr, false), name);
  if (!frame_.is_object()) fail("{}: it holds a number that is not finite", name);
  arrays_.resize(pipe_->receive<uint64_t>());
  for (std::string& bytes : arrays_) bytes = pipe_->receive_text();

  for (const auto& [key, image] : frame_["images"].members()) {
    images[key] = {image["name"].string()};
    if (image["bytes"]) images[key].bytes = std::move(arrays_.at(image["bytes"].whole()));
  }
  for (const auto& [key, material] : frame_["materials"].members()) materials[key] = material;
  const auto listed = frame_["meshes"].members();
  std::vector<Polygons> cages(listed.size());
  const auto place_of = [&](size_t i) {
    return fmt::format("{}: mesh {}", name, quote(listed[i].second["name"].text()));
  };
  parallel_for(listed.size(),
               [&](size_t i) { cages[i] = read_polygons(listed[i].second, arrays_, place_of(i), warnings); });
  if (!subdivisions_) {
    subdivisions_ = subdivisions_for(cages);
    if (subdivisions_ == 0)
      warnings.add(name,
                   "its subdivision surfaces have so many faces that they are not refined; --subdivide refines them");
  }
  double corners = 0;
  for (const Polygons& cage : cages)
    corners += cage.is_subdivided() ? std::ldexp(cage.corners.size(), 2 * *subdivisions_) : 0;
  if (*subdivisions_ > 0 && corners / 2 > max_subdivided_triangles)
    fail("{}: --subdivide {} would give more than {} triangles", name, *subdivisions_, max_subdivided_triangles);
  for (const auto& [key, description] : listed) meshes[key];
  parallel_with_first_error(listed.size(), [&](size_t i) {
    meshes.at(listed[i].first) = build_meshes(subdivided(std::move(cages[i]), subdivisions_.value_or(0), place_of(i)));
  });
}

Transform matrix_of(const JsonNode& numbers) {
  std::array<double, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  numbers.read(matrix);
  return gltf::transform_from(matrix);
}

}  // namespace sundog::stage
