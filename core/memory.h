// Where the arrays behind kernel views live.
#pragma once

#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

#include "core/portability.h"

namespace sundog {

/// An image of linear RGBA bytes, in a block of its own, for a GPU's texture units.
struct SamplerRequest {
  enum class Edge : uint8_t { Repeat, Clamp, Black, Mirror };

  const uint32_t* texels;
  int width, height;
  Edge edges[2];
};

class Memory;

/// An array with the memory that owns it.
template <class T>
struct Block {
  std::shared_ptr<Memory> memory;
  Span<T> values;

  std::vector<T> read() const;
};

/// Owns blocks in one processor's memory and frees them together.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// Filled with zero bytes.
  template <class T>
  Span<T> allocate(size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16);
    bytes_ += count * sizeof(T);
    return {count == 0 ? nullptr : static_cast<T*>(allocate_bytes(count * sizeof(T))), count};
  }

  template <class T>
  Span<T> copy(const std::vector<T>& values) {
    const Span<T> block = allocate<T>(values.size());
    if (!values.empty()) upload(block.data, values.data(), values.size() * sizeof(T));
    return block;
  }

  /// As copy(), but the CPU reads `values` where they are, so they must outlive the view.
  template <class T>
  Span<const T> share(const std::vector<T>& values) {
    return share(Span<const T>{values.data(), values.size()});
  }
  template <class T>
  Span<const T> share(Span<const T> values) {
    bytes_ += values.size * sizeof(T);
    if (is_host() || values.empty()) return values;
    return {static_cast<const T*>(share_bytes(values.data, values.size * sizeof(T))), values.size};
  }

  /// The block itself, which this memory then keeps alive, or a copy if it is on the other kind of processor.
  template <class T>
  Span<const T> borrow(const Block<T>& block) {
    if (block.values.empty()) return {};
    if (block.memory->is_host() != is_host()) {
      const Span<T> own = allocate<T>(block.values.size);
      if (own.data != nullptr && is_host()) block.memory->download(own.data, block.values.data, own.size * sizeof(T));
      if (own.data != nullptr && !is_host()) upload(own.data, block.values.data, own.size * sizeof(T));
      return own;
    }
    bytes_ += block.values.size * sizeof(T);
    borrowed_bytes_ += block.values.size * sizeof(T);
    borrowed_.push_back(block.memory);
    return block.values;
  }

  template <class T>
  std::vector<T> read(Span<T> block) {
    std::vector<T> values(block.size);
    if (!block.empty()) download(values.data(), block.data, block.size * sizeof(T));
    return values;
  }

  size_t bytes() const { return bytes_; }
  /// The part of those that was there already.
  size_t borrowed_bytes() const { return borrowed_bytes_; }

  virtual bool is_host() const = 0;
  /// `from` is in host memory, or in this processor's.
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;
  /// As download(), for values that are finished. It neither waits for the processor's other work nor holds that up.
  virtual void fetch(void* to, const void* from, size_t bytes) { download(to, from, bytes); }
  virtual void clear(void* block, size_t bytes) {
    if (bytes > 0) upload(block, std::vector<std::byte>(bytes).data(), bytes);
  }

  /// A handle for bilinear reads that lasts as long as this memory, or 0 if the processor has none for that image.
  virtual uint64_t make_sampler(const SamplerRequest& /*request*/) { return 0; }

 protected:
  virtual void* allocate_bytes(size_t bytes) = 0;
  virtual const void* share_bytes(const void* values, size_t bytes) {
    void* const block = allocate_bytes(bytes);
    upload(block, values, bytes);
    return block;
  }

 private:
  size_t bytes_ = 0, borrowed_bytes_ = 0;
  std::vector<std::shared_ptr<Memory>> borrowed_;
};

template <class T>
std::vector<T> Block<T>::read() const {
  return values.empty() ? std::vector<T>() : memory->read(values);
}

class HostMemory final : public Memory {
 public:
  bool is_host() const override { return true; }
  void upload(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }

 protected:
  void* allocate_bytes(size_t bytes) override { return blocks_.emplace_back(bytes).data(); }

 private:
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16);
  std::vector<std::vector<std::byte>> blocks_;
};

/// Allocates nothing: adds up what a real Memory would need.
class MemoryEstimate final : public Memory {
 public:
  bool is_host() const override { return false; }
  void upload(void* /*to*/, const void* /*from*/, size_t /*bytes*/) override {}
  void download(void* /*to*/, const void* /*from*/, size_t /*bytes*/) override {}

 protected:
  void* allocate_bytes(size_t /*bytes*/) override { return nullptr; }
};

}  // namespace sundog
