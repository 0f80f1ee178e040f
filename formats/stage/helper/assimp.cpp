// FBX and COLLADA, through assimp, whose animations are evaluated here.
#include <assimp/DefaultIOSystem.h>
#include <assimp/config.h>

#include <assimp/Importer.hpp>
#include <map>

#include "core/color.h"
#include "formats/stage/helper/assimp_materials.h"
#include "formats/stage/helper/collada.h"
#include "formats/stage/moment.h"

namespace sundog::stage {
namespace {

class AskingFileSystem : public Assimp::DefaultIOSystem {
 public:
  explicit AskingFileSystem(Parent& parent) : parent_(parent) {}

  Assimp::IOStream* Open(const char* file, const char* mode) override {
    return parent_.objection(file).empty() ? DefaultIOSystem::Open(file, mode) : nullptr;
  }

 private:
  Parent& parent_;
};

Vec3d vector_of(const aiVector3D& v) { return {v.x, v.y, v.z}; }
Transform transform_of(const aiMatrix4x4& m) {
  return {{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}};
}

/// The keys on both sides of a moment, and how far it is from the first to the second.
template <class Key>
std::tuple<const Key&, const Key&, float> keys_around(const Key* first, unsigned count, double ticks) {
  const Key* const after =
      std::upper_bound(first, first + count - 1, ticks, [](double time, const Key& key) { return time < key.mTime; });
  const Key& before = after == first ? *first : after[-1];
  return {before, *after,
          static_cast<float>(after->mTime > before.mTime
                                 ? clamp((ticks - before.mTime) / (after->mTime - before.mTime), 0.0, 1.0)
                                 : 0)};
}

aiMatrix4x4 pose_at(const aiNode& node, const aiNodeAnim& channel, double ticks) {
  aiVector3D scale, position;
  aiQuaternion turn;
  node.mTransformation.Decompose(scale, turn, position);
  const auto follow = [ticks](const aiVectorKey* keys, unsigned count, aiVector3D& value) {
    if (count == 0) return;
    const auto [a, b, share] = keys_around(keys, count, ticks);
    value = a.mValue + (b.mValue - a.mValue) * share;
  };
  follow(channel.mPositionKeys, channel.mNumPositionKeys, position);
  follow(channel.mScalingKeys, channel.mNumScalingKeys, scale);
  if (channel.mNumRotationKeys > 0) {
    const auto [a, b, share] = keys_around(channel.mRotationKeys, channel.mNumRotationKeys, ticks);
    aiQuaternion::Interpolate(turn, a.mValue, b.mValue, share);
  }
  return {scale, turn.Normalize(), position};
}

/// From an FBX file's axes and centimetres.
Transform fbx_to_world(const aiMetadata& facts, bool keeps_axes) {
  const auto axis = [&](const std::string& name, int32_t index) {
    int32_t sign = 1;
    facts.Get(name, index);
    facts.Get(name + "Sign", sign);
    return unit_vector(index).as<double>() * (sign < 0 ? -1.0 : 1.0);
  };
  float narrow = 1;
  double wide = 0;
  facts.Get("UnitScaleFactor", narrow);
  facts.Get("UnitScaleFactor", wide);
  const Transform axes{axis("CoordAxis", 0), axis("UpAxis", 1), axis("FrontAxis", 2)};
  return scaling(splat((wide > 0     ? wide
                        : narrow > 0 ? narrow
                                     : 1) /
                       100)) *
         (keeps_axes || !is_invertible(axes) ? Transform{} : inverse(axes));
}

class AssimpModel {
 public:
  AssimpModel(const Path& path, bool keeps_axes, Parent& parent)
      : parent_(parent), is_fbx_(file_extension(path) == ".fbx") {
    importer_.SetIOHandler(new AskingFileSystem(parent));
    importer_.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer_.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, keeps_axes);
    if (is_fbx_) {
      scene_ = importer_.ReadFile(path.native(), 0);
    } else {
      Collada collada(path, parent);
      scene_ = importer_.ReadFileFromMemory(collada.text.data(), collada.text.size(), 0, "dae");
      lenses_ = std::move(collada.lenses);
    }
    if (scene_ == nullptr || scene_->mRootNode == nullptr) {
      fail("{}: assimp cannot read it: {}{}", path.string(), std::string(importer_.GetErrorString()).substr(0, 200),
           is_fbx_ ? "; export it again as FBX 2013 or later, or as .glb" : "");
    }
    root_ = is_fbx_ && scene_->mMetaData != nullptr ? fbx_to_world(*scene_->mMetaData, keeps_axes)
                                                    : transform_of(scene_->mRootNode->mTransformation);
  }

  Description describe(Moment moment) {
    description_ = {};
    nlohmann::json& json = description_.json;
    const std::span animations(scene_->mAnimations, scene_->mNumAnimations);
    const auto rate = [](const aiAnimation& animation) {
      return animation.mTicksPerSecond > 0 ? animation.mTicksPerSecond : 25;
    };
    for (const aiAnimation* animation : animations)
      json["animations"].push_back(
          {{"name", animation->mName.C_Str()}, {"end", max(animation->mDuration / rate(*animation), 0.0)}});
    if (std::ranges::any_of(animations, &aiAnimation::mNumMorphMeshChannels) &&
        std::ranges::none_of(std::span(scene_->mMeshes, scene_->mNumMeshes), &aiMesh::mNumAnimMeshes))
      parent_.warn("left out its blend shapes, which assimp cannot read; export it as .glb or .usd");
    animation_ = moment.animation >= 0 ? animations[moment.animation] : nullptr;
    ticks_ = animation_ != nullptr ? moment.seconds * rate(*animation_) : 0;
    for (unsigned i = 0; i < scene_->mNumMaterials && is_first_; ++i)
      json["materials"][std::to_string(i)] = describe_material(*scene_, *scene_->mMaterials[i], description_, parent_);
    pose_nodes();
    nlohmann::json group = nlohmann::json::object();
    for (size_t i = 0; i < nodes_.size(); ++i) {
      for (const unsigned mesh : std::span(nodes_[i].node->mMeshes, nodes_[i].node->mNumMeshes))
        add_shape(i, mesh, group);
    }
    for (const aiLight* light : std::span(scene_->mLights, scene_->mNumLights)) add_light(*light, group);
    for (const aiCamera* camera : std::span(scene_->mCameras, scene_->mNumCameras)) add_camera(*camera, group);
    json["groups"].push_back(std::move(group));
    is_first_ = false;
    return std::move(description_);
  }

 private:
  struct PosedNode {
    const aiNode* node;
    Transform to_world;
    bool moves;
  };

  void pose_nodes() {
    std::map<std::string_view, const aiNodeAnim*> channels;
    for (unsigned i = 0; animation_ != nullptr && i < animation_->mNumChannels; ++i)
      channels[animation_->mChannels[i]->mNodeName.C_Str()] = animation_->mChannels[i];
    nodes_ = {{scene_->mRootNode, root_, false}};
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const auto [node, to_world, moves] = nodes_[i];
      by_name_.try_emplace(node->mName.C_Str(), i);
      for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) {
        const std::string_view name = child->mName.C_Str();
        const aiNodeAnim* const channel = channels[name];
        // FBX's pivots and pre-rotations become nodes above their owner, but a channel of the owner holds them too.
        const bool is_replaced = channels[name.substr(0, name.find("_$AssimpFbx$_"))] != nullptr;
        const aiMatrix4x4 local = channel != nullptr ? pose_at(*child, *channel, ticks_)
                                  : is_replaced      ? aiMatrix4x4()
                                                     : child->mTransformation;
        nodes_.push_back({child, to_world * transform_of(local), moves || channel != nullptr});
      }
    }
  }

  Transform world_of(const aiString& name) const {
    const auto found = by_name_.find(name.C_Str());
    return found == by_name_.end() ? root_ : nodes_[found->second].to_world;
  }

  std::vector<double> morph_weights(const aiNode& node, const aiMesh& mesh) const {
    std::vector<double> weights(mesh.mNumAnimMeshes);
    for (size_t i = 0; i < weights.size() && !is_fbx_; ++i) weights[i] = mesh.mAnimMeshes[i]->mWeight;
    for (unsigned i = 0; animation_ != nullptr && i < animation_->mNumMorphMeshChannels; ++i) {
      const aiMeshMorphAnim& channel = *animation_->mMorphMeshChannels[i];
      const std::string_view name = channel.mName.C_Str();
      if (name.substr(0, name.rfind('*')) != node.mName.C_Str()) continue;
      // A key need not have every target, so each follows its own.
      std::vector<std::vector<aiVectorKey>> curves(weights.size());
      for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
        for (unsigned k = 0; k < key.mNumValuesAndWeights; ++k) {
          if (key.mValues[k] < curves.size())
            curves[key.mValues[k]].emplace_back(key.mTime, aiVector3D(static_cast<float>(key.mWeights[k])));
        }
      }
      for (size_t target = 0; target < curves.size(); ++target) {
        if (curves[target].empty()) continue;
        const auto [a, b, share] = keys_around(curves[target].data(), curves[target].size(), ticks_);
        weights[target] = mix(a.mValue.x, b.mValue.x, share);
      }
    }
    return weights;
  }

  /// Of the points, or of the normals. They stay in the node's space.
  std::vector<Vec3> deformed(const PosedNode& posed, const aiMesh& mesh, bool is_normal) const {
    const aiVector3D* const rest = is_normal ? mesh.mNormals : mesh.mVertices;
    std::vector<Vec3d> morphed(mesh.mNumVertices), skinned(mesh.mNumVertices);
    std::transform(rest, rest + mesh.mNumVertices, morphed.begin(), vector_of);
    const std::vector<double> weights = morph_weights(*posed.node, mesh);
    for (size_t i = 0; i < weights.size(); ++i) {
      const aiAnimMesh& shape = *mesh.mAnimMeshes[i];
      const aiVector3D* const target = is_normal ? shape.mNormals : shape.mVertices;
      for (size_t v = 0; target != nullptr && weights[i] != 0 && v < min(mesh.mNumVertices, shape.mNumVertices); ++v)
        morphed[v] += vector_of(target[v] - rest[v]) * weights[i];
    }
    std::vector<double> totals(mesh.mNumVertices);
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
      const Transform joint = inverse(posed.to_world) * world_of(bone->mName) * transform_of(bone->mOffsetMatrix),
                      back = inverse(joint);
      for (const aiVertexWeight& pull : std::span(bone->mWeights, bone->mNumWeights)) {
        const Vec3d value = morphed.at(pull.mVertexId);
        skinned[pull.mVertexId] +=
            (is_normal ? normalize(back.transposed(value)) : joint.point(value)) * double{pull.mWeight};
        totals[pull.mVertexId] += pull.mWeight;
      }
    }
    std::vector<Vec3> result(mesh.mNumVertices);
    for (size_t v = 0; v < result.size(); ++v)
      result[v] = (totals[v] > 0 ? skinned[v] / totals[v] : morphed[v]).as<float>();
    return result;
  }

  nlohmann::json describe_mesh(const PosedNode& posed, const aiMesh& mesh) {
    std::vector<int> sizes, corners;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices < 3) parent_.warn("left out a point or a line");
      sizes.push_back(static_cast<int>(face.mNumIndices));
      corners.insert(corners.end(), face.mIndices, face.mIndices + face.mNumIndices);
    }
    nlohmann::json json{{"name", posed.node->mName.C_Str()},
                        {"points", description_.attach<Vec3>(deformed(posed, mesh, false))},
                        {"sizes", description_.attach<int>(sizes)},
                        {"corners", description_.attach<int>(corners)}};
    if (mesh.HasNormals()) json["normals"] = description_.attribute<Vec3>(deformed(posed, mesh, true));
    for (unsigned set = 0; set < 2 && mesh.HasTextureCoords(set); ++set)
      json[set == 0 ? "uvs" : "second_uvs"] =
          description_.attribute<aiVector3D>({mesh.mTextureCoords[set], mesh.mNumVertices});
    if (mesh.HasVertexColors(0)) {
      std::vector<Rgb> colors;
      for (const aiColor4D& color : std::span(mesh.mColors[0], mesh.mNumVertices))
        colors.push_back(srgb_to_linear(Rgb{color.r, color.g, color.b}));
      json["colors"] = description_.attribute<Rgb>(colors);
    }
    return json;
  }

  void add_shape(size_t node, unsigned index, nlohmann::json& group) {
    const PosedNode& posed = nodes_[node];
    const aiMesh& mesh = *scene_->mMeshes[index];
    const bool deforms = mesh.HasBones() || mesh.mNumAnimMeshes > 0;
    const std::string key = deforms ? fmt::format("{} {}", index, node) : std::to_string(index);
    if ((is_first_ || deforms) && !description_.json["meshes"].contains(key))
      description_.json["meshes"][key] = describe_mesh(posed, mesh);
    group["shapes"].push_back({{"name", posed.node->mName.C_Str()},
                               {"mesh", key},
                               {"key", key},
                               {"matrix", numbers_of(posed.to_world)},
                               {"materials", {std::to_string(mesh.mMaterialIndex)}},
                               {"moves", deforms || posed.moves}});
  }

  /// So that it looks along its -z.
  std::array<double, 16> aimed(const aiString& node, Vec3d forward, Vec3d up) const {
    const Vec3d back = -normalize(forward), side = cross(up, back);
    const Vec3d right = length(side) > 1e-6 ? normalize(side) : rotation_to(back).x;
    return numbers_of(world_of(node) * Transform{right, cross(back, right), back});
  }

  void add_light(const aiLight& light, nlohmann::json& group) {
    if (light.mType == aiLightSource_AMBIENT) return parent_.warn("left out an ambient light");
    constexpr float white = std::numbers::pi_v<float>;  // a light of 1 shows a surface's own colour
    const aiColor3D color = light.mColorDiffuse * white;
    nlohmann::json& json = group["lights"].emplace_back(nlohmann::json{
        {"name", light.mName.C_Str()},
        {"type", light.mType == aiLightSource_DIRECTIONAL ? "distant" : "point"},
        {"color", {color.r, color.g, color.b}},
        {"matrix", aimed(light.mName, light.mDirection.Length() > 0 ? vector_of(light.mDirection) : Vec3d{0, 0, -1},
                         vector_of(light.mUp))}});
    if (light.mType == aiLightSource_SPOT && light.mAngleOuterCone > 0)
      json.update({{"cone", light.mAngleOuterCone * 90 / white},
                   {"softness", 1 - light.mAngleInnerCone / light.mAngleOuterCone}});
  }

  void add_camera(const aiCamera& camera, nlohmann::json& group) {
    const double height = std::tan(camera.mHorizontalFOV) / (camera.mAspect > 0 ? camera.mAspect : 1);
    nlohmann::json& json = group["cameras"].emplace_back(
        nlohmann::json{{"name", camera.mName.C_Str()},
                       {"matrix", aimed(camera.mName, is_fbx_ ? Vec3d{1, 0, 0} : Vec3d{0, 0, -1}, {0, 1, 0})}});
    const auto lens = lenses_.find(camera.mName.C_Str());
    json.update(
        lens != lenses_.end()
            ? lens->second
            : nlohmann::json{{"perspective", {{"yfov", 2 * std::atan(height)}, {"aspectRatio", camera.mAspect}}}});
  }

  Parent& parent_;
  bool is_fbx_, is_first_ = true;
  Assimp::Importer importer_;
  const aiScene* scene_ = nullptr;
  Transform root_;
  const aiAnimation* animation_ = nullptr;
  double ticks_ = 0;
  std::vector<PosedNode> nodes_;  ///< Each after its parent.
  std::map<std::string_view, size_t> by_name_;
  std::map<std::string, nlohmann::json> lenses_;
  Description description_;
};

void serve_assimp(Pipe& pipe) {
  Parent parent(pipe);
  const Path path = pipe.receive_text();
  pipe.receive_text();  // these formats have no variants
  const auto keeps_axes = pipe.receive<bool>();
  Moment moment = pipe.receive<Moment>();
  AssimpModel model(path, keeps_axes, parent);
  outlive_thread();
  for (;; moment = pipe.receive<Moment>()) model.describe(moment).send(pipe);
}

const HelperJob assimp_job("assimp", serve_assimp);

}  // namespace
}  // namespace sundog::stage
