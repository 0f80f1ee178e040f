#include "renderer/cuda/gpu_tree_builder.h"

#include <mutex>

#include "renderer/backend.h"

namespace sundog {
namespace {

/// One build at a time bounds the scratch memory.
std::mutex gpu_build_mutex;

/// A build needs five times the room of its tree, so a scene may fit where that does not.
class GpuTreeBuilder final : public TreeBuilder {
 public:
  explicit GpuTreeBuilder(int gpu_index) : gpu_index_(gpu_index) {}

  std::optional<Tree> build(std::vector<Leaf>& leaves) override {
    try {
      const std::scoped_lock lock(gpu_build_mutex);
      return build_tree_on_gpu(gpu_index_, leaves);
    } catch (const OutOfDeviceMemory&) {
      return {};
    }
  }

  Tree refit(const WideTree& earlier, const std::vector<Leaf>& leaves) override {
    try {
      const std::scoped_lock lock(gpu_build_mutex);
      return refit_tree_on_gpu(gpu_index_, earlier, leaves);
    } catch (const OutOfDeviceMemory&) {
      return TreeBuilder::refit(earlier, leaves);
    }
  }

 private:
  int gpu_index_;
};

}  // namespace

std::unique_ptr<TreeBuilder> make_gpu_tree_builder(int gpu_index) {
  return std::make_unique<GpuTreeBuilder>(gpu_index);
}

}  // namespace sundog
