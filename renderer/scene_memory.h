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
      : backend_(backend), own_(backend.make_memory()), only_counts_(only_counts) {
    if (earlier != nullptr) inherited_ = earlier->shared_;
  }

  /// Frees what the new scene has not taken over, once the earlier memory is gone too.
  void drop_inherited() { inherited_.clear(); }
  size_t new_bytes() const { return bytes() - reused_bytes_; }

  void upload(void* to, const void* from, size_t bytes) override {
    if (!only_counts_) own_->upload(to, from, bytes);
  }
  void download(void* to, const void* from, size_t bytes) override { own_->download(to, from, bytes); }

  uint64_t make_sampler(const SamplerRequest& request) override {
    return only_counts_ ? 0 : own_->make_sampler(request);
  }

 protected:
  void* allocate_bytes(size_t bytes) override { return only_counts_ ? nullptr : own_->allocate<std::byte>(bytes).data; }
  bool is_host() const override { return !backend_.is_gpu(); }

  const void* share_bytes(const void* values, size_t bytes) override {
    const std::pair key{values, bytes};
    Block& block = shared_[key];
    if (inherited_.contains(key)) block = inherited_.at(key);
    reused_bytes_ += block.memory ? bytes : 0;
    if (block.memory || only_counts_) return block.data;
    block.memory = backend_.make_memory();
    block.data = block.memory->allocate<std::byte>(bytes).data;
    block.memory->upload(block.data, values, bytes);
    return block.data;
  }

 private:
  struct Block {
    std::shared_ptr<Memory> memory;
    void* data = nullptr;
  };

  Backend& backend_;
  std::unique_ptr<Memory> own_;
  bool only_counts_;
  std::map<std::pair<const void*, size_t>, Block> shared_, inherited_;
  size_t reused_bytes_ = 0;
};

}  // namespace sundog
