// A scene's arrays on a device, which the next version of the scene can take over.
#pragma once

#include <map>

#include "renderer/backend.h"

namespace sundog {

/// A shared array with the same address and size as one in `earlier` is not copied again. The earlier scene is still
/// alive and scenes never change, so that is the same array.
class SceneMemory final : public Memory {
 public:
  /// With `only_counts`, nothing is allocated.
  SceneMemory(Backend& backend, const SceneMemory* earlier, bool only_counts)
      : backend_(backend), earlier_(earlier), own_(backend.make_memory()), only_counts_(only_counts) {}

  /// Once the view is made.
  void forget_earlier() { earlier_ = nullptr; }
  size_t new_bytes() const { return bytes() - borrowed_bytes() - reused_bytes_; }

  bool is_host() const override { return !backend_.is_gpu(); }
  void upload(void* to, const void* from, size_t bytes) override {
    if (!only_counts_) own_->upload(to, from, bytes);
  }
  void download(void* to, const void* from, size_t bytes) override { own_->download(to, from, bytes); }

  uint64_t make_sampler(const SamplerRequest& request) override {
    if (only_counts_) return 0;
    Sampler& sampler = inherit(&SceneMemory::samplers_, {request.texels, request.edges[0], request.edges[1]});
    if (!sampler.memory) {
      sampler.memory = backend_.make_memory();
      sampler.handle = sampler.memory->make_sampler(request);
    }
    return sampler.handle;
  }

 protected:
  void* allocate_bytes(size_t bytes) override { return only_counts_ ? nullptr : own_->allocate<std::byte>(bytes).data; }

  const void* share_bytes(const void* values, size_t bytes) override {
    Block<const std::byte>& block = inherit(&SceneMemory::shared_, {values, bytes});
    reused_bytes_ += block.memory ? bytes : 0;
    if (block.memory || only_counts_) return block.values.data;
    block.memory = backend_.make_memory();
    block.values = block.memory->share(Span{static_cast<const std::byte*>(values), bytes});
    return block.values.data;
  }

 private:
  struct Sampler {
    std::shared_ptr<Memory> memory;
    uint64_t handle = 0;
  };

  template <class Map>
  typename Map::mapped_type& inherit(Map SceneMemory::* map, const typename Map::key_type& key) {
    auto& own = (this->*map)[key];
    if (earlier_ != nullptr && (earlier_->*map).contains(key)) own = (earlier_->*map).at(key);
    return own;
  }

  Backend& backend_;
  const SceneMemory* earlier_;
  std::unique_ptr<Memory> own_;
  bool only_counts_;
  std::map<std::pair<const void*, size_t>, Block<const std::byte>> shared_;
  std::map<std::tuple<const void*, SamplerRequest::Edge, SamplerRequest::Edge>, Sampler> samplers_;
  size_t reused_bytes_ = 0;
};

}  // namespace sundog
