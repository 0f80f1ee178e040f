#include "formats/gltf/animation.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace sundog::gltf {
namespace {

/// One sampler at one moment, for values of `width` numbers.
class Keyframes {
 public:
  Keyframes(Asset& asset, const JsonNode& sampler, size_t width, double seconds)
      : values_(asset.accessor(sampler.get("output"), 1)), width_(width) {
    const Accessor times = asset.accessor(sampler.get("input"), 1);
    const std::string_view interpolation = sampler["interpolation"].text("LINEAR");
    is_cubic_ = interpolation == "CUBICSPLINE";
    if (!is_cubic_ && interpolation != "LINEAR" && interpolation != "STEP")
      sampler["interpolation"].reject("must be LINEAR, STEP or CUBICSPLINE");
    if (!times || values_.count * values_.width < times.count * width * (is_cubic_ ? 3 : 1))
      sampler.reject("lacks values for its times");
    // Keys are floats, and a frame that falls on one must not land just before it.
    const auto now = static_cast<float>(seconds);
    for (size_t end = times.count; end - before_ > 1;) {
      const size_t middle = std::midpoint(before_, end);
      (times.number(middle) <= now ? before_ : end) = middle;
    }
    after_ = min(before_ + 1, times.count - 1);
    span_ = static_cast<double>(times.number(after_)) - times.number(before_);
    if (span_ > 0 && interpolation != "STEP") share_ = clamp((seconds - times.number(before_)) / span_, 0.0, 1.0);
  }

  double value(size_t part) const {
    if (!is_cubic_) return std::lerp(stored(before_, part), stored(after_, part), share_);
    // Each key is an incoming slope, a value and an outgoing slope.
    const double t = share_, slopes = (1 - t) * stored(3 * before_ + 2, part) - t * stored(3 * after_, part);
    return std::lerp(stored(3 * before_ + 1, part), stored(3 * after_ + 1, part), t * t * (3 - 2 * t)) +
           span_ * t * (1 - t) * slopes;
  }

  Vec3d vector() const { return {value(0), value(1), value(2)}; }

  /// Linear keys turn at a steady rate, the shorter way round.
  Quaternion rotation() const {
    if (is_cubic_) return {value(0), value(1), value(2), value(3)};
    double cosine = 0;
    for (size_t part = 0; part < 4; ++part) cosine += stored(before_, part) * stored(after_, part);
    const double angle = max(std::acos(min(std::abs(cosine), 1.0)), 1e-6);
    const double of_before = std::sin((1 - share_) * angle) / angle,
                 of_after = std::copysign(std::sin(share_ * angle) / angle, cosine);
    Quaternion result{};
    for (size_t part = 0; part < 4; ++part)
      result[part] = of_before * stored(before_, part) + of_after * stored(after_, part);
    return result;
  }

 private:
  double stored(size_t key, size_t part) const {
    const size_t index = key * width_ + part;
    return values_.number(index / values_.width, index % values_.width);
  }

  Accessor values_;
  size_t width_, before_ = 0, after_ = 0;
  double span_ = 0, share_ = 0;
  bool is_cubic_ = false;
};

size_t count_targets(const Asset& asset, const JsonNode& node) {
  const JsonNode primitives = asset.entry("meshes", node["mesh"])["primitives"];
  return primitives.size() > 0 ? primitives.at(0)["targets"].size() : 0;
}

}  // namespace

double duration_of(Asset& asset, const JsonNode& animation) {
  double duration = 0;
  for (const JsonNode& sampler : animation["samplers"].items()) {
    if (const JsonNode last = asset.entry("accessors", sampler.get("input"))["max"]; last.size() > 0) {
      duration = max(duration, last.at(0).number_or(0));
    } else if (const Accessor times = asset.accessor(sampler["input"], 1); times) {
      duration = std::fmax(duration, times.number(times.count - 1));
    }
  }
  return min(duration, 1e9);
}

std::vector<uint32_t> compatible_animations(const Asset& asset) {
  std::vector<uint32_t> chosen;
  std::set<uint64_t> moved;
  for (uint32_t animation = 0; animation < asset["animations"].size(); ++animation) {
    std::set<uint64_t> own;
    for (const JsonNode& channel : asset["animations"].at(animation)["channels"].items()) {
      // A node's weights are apart from its transform.
      if (const JsonNode target = channel["target"]; target["node"])
        own.insert(2 * target["node"].whole() + (target["path"].text() == "weights" ? 1 : 0));
    }
    if (std::ranges::any_of(own, [&moved](uint64_t target) { return moved.contains(target); })) continue;
    moved.merge(own);
    chosen.push_back(animation);
  }
  return chosen;
}

void animate(Asset& asset, const JsonNode& animation, double seconds, std::vector<NodePose>& poses) {
  const JsonNode samplers = animation["samplers"];
  for (const JsonNode& channel : animation["channels"].items()) {
    const JsonNode target = channel.get("target");
    if (!target["node"]) continue;  // it belongs to an extension, which has had its warning
    NodePose& pose = poses[target["node"].index_in(asset["nodes"])];
    const JsonNode sampler = samplers.at(channel.get("sampler").index_in(samplers));
    const std::string_view path = target.get("path").text();
    if (path == "weights") {
      pose.weights.resize(count_targets(asset, asset.entry("nodes", target["node"])));
      const Keyframes keys(asset, sampler, pose.weights.size(), seconds);
      for (size_t i = 0; i < pose.weights.size(); ++i) pose.weights[i] = keys.value(i);
      continue;
    }
    pose.matrix.reset();
    pose.is_animated = true;
    if (path == "rotation") {
      pose.rotation = Keyframes(asset, sampler, 4, seconds).rotation();
    } else if (path == "translation" || path == "scale") {
      (path == "scale" ? pose.scale : pose.translation) = Keyframes(asset, sampler, 3, seconds).vector();
    } else {
      target["path"].reject("must be translation, rotation, scale or weights");
    }
  }
}

}  // namespace sundog::gltf
