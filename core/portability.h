// The only header that knows which processor it is compiled for.
//
// Both compilers run with contraction off, so an expression rounds the same way in every kernel that inlines it.
// Where a fused multiply-add is wanted, write madd().
#pragma once

#include <atomic>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/check_log.h"

#ifdef __CUDACC__
#define SUNDOG_HD __host__ __device__ __forceinline__
#else
#define SUNDOG_HD inline
#endif

#ifdef __CUDA_ARCH__
#define SUNDOG_UNROLL _Pragma("unroll")
#define SUNDOG_NO_UNROLL _Pragma("unroll 1")
#else
#define SUNDOG_UNROLL
#define SUNDOG_NO_UNROLL
#endif

namespace sundog {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

#ifdef SUNDOG_CHECKED
constexpr bool is_checked_build = true;
#else
constexpr bool is_checked_build = false;
#endif

/// What one thread of the checked build is working on.
struct CheckContext {
  CheckLog* log;
  uint32_t pixel;
};

/// On the CPU, ends the entry that failed a check.
struct CheckFailed {};

/// The most threads that a block has.
constexpr uint32_t max_block_size = 128;

/// Eight bytes that the GPU keeps in two registers.
struct Bytes8 {
  uint32_t low = 0, high = 0;
};

/// A number that is not negative, in two parts.
struct WholeAndFraction {
  uint32_t whole;
  float fraction;
};

/// The largest float below 8.
constexpr float below_eight = 0x1.fffffep2f;

/// What biased_byte() adds to a byte.
constexpr float byte_bias = 32768.0f;

#ifdef __CUDA_ARCH__

SUNDOG_HD uint32_t float_bits(float value) { return __float_as_uint(value); }
SUNDOG_HD float bits_float(uint32_t bits) { return __uint_as_float(bits); }
SUNDOG_HD int count_bits(uint32_t bits) { return __popc(bits); }
SUNDOG_HD int highest_bit(uint32_t bits) { return 31 - __clz(static_cast<int>(bits)); }
SUNDOG_HD uint32_t reverse_bits(uint32_t bits) { return __brev(bits); }
SUNDOG_HD float min(float a, float b) { return fminf(a, b); }
SUNDOG_HD float max(float a, float b) { return fmaxf(a, b); }
SUNDOG_HD float inverse_sqrt(float value) { return rsqrtf(value); }
/// Rounded as on the host.
SUNDOG_HD float exact_inverse_sqrt(float value) { return __frcp_rn(__fsqrt_rn(value)); }
SUNDOG_HD int64_t round_to_int64(float value) { return __float2ll_rn(value); }

/// Which eighth of the unit interval `position` is in, or is nearest to, and where. Adding 2^23 with rounding down
/// leaves the whole part in the mantissa, without a slow conversion.
SUNDOG_HD WholeAndFraction split_in_eighths(float position) {
  const float unit = __saturatef(position), shifted = __fmaf_rd(unit, below_eight, 0x1p23f);
  return {__float_as_uint(shifted) - 0x4b000000, fmaf(unit, below_eight, 0x1p23f - shifted)};
}

/// byte_bias plus byte `index`, built in the mantissa because integer-to-float conversion runs at an eighth of the
/// rate. The two forms are equal and use different pipes, so a caller alternates them.
template <bool OtherPipe>
SUNDOG_HD float biased_byte(Bytes8 bytes, int index) {
  constexpr uint32_t bias_bits = 0x47000000;
  const uint32_t word = index < 4 ? bytes.low : bytes.high;
  if (!OtherPipe) return __uint_as_float(__byte_perm(word, bias_bits, 0x7404 | (index & 3) << 4));
  const uint32_t weights = index & 1 ? 0x01000000 : 0x00000100;
  return __uint_as_float(index & 2 ? __dp2a_hi(weights, word, bias_bits) : __dp2a_lo(weights, word, bias_bits));
}

/// The largest of three values and zero. Floats order like integers here, and Hopper has a three-way integer maximum.
SUNDOG_HD float max3_or_zero(float a, float b, float c) {
  return __int_as_float(__vimax3_s32_relu(__float_as_int(a), __float_as_int(b), __float_as_int(c)));
}

/// The smallest of three values if none is negative, otherwise one of the negative ones.
SUNDOG_HD float min3_or_negative(float a, float b, float c) {
  return __int_as_float(__vimin3_s32(__float_as_int(a), __float_as_int(b), __float_as_int(c)));
}

/// Bit i is the sign of values[i].
SUNDOG_HD uint32_t sign_mask(const float (&values)[8]) {
  uint32_t mask = 0;
  SUNDOG_UNROLL
  for (int i = 7; i >= 0; --i) mask = __funnelshift_l(__float_as_uint(values[i]), mask, 1);
  return mask;
}

/// Loads a record that no running kernel writes, 16 bytes at a time.
template <class T>
SUNDOG_HD T load_constant(const T& record) {
  static_assert(alignof(T) >= 16);
  uint4 words[sizeof(T) / 16];
  SUNDOG_UNROLL
  for (size_t i = 0; i < sizeof(T) / 16; ++i) words[i] = __ldg(reinterpret_cast<const uint4*>(&record) + i);
  T copy;
  memcpy(&copy, words, sizeof(T));
  return copy;
}

/// For a record of 16 bytes that streams past: the caches drop it first, and keep the scene.
template <class T>
SUNDOG_HD T load_once(const T& record) {
  static_assert(alignof(T) == 16 && sizeof(T) == 16);
  const uint4 words = __ldcs(reinterpret_cast<const uint4*>(&record));
  T copy;
  memcpy(&copy, &words, sizeof(T));
  return copy;
}

template <class T>
SUNDOG_HD void store_once(T& place, const T& record) {
  static_assert(alignof(T) == 16 && sizeof(T) == 16);
  uint4 words;
  memcpy(&words, &record, sizeof(T));
  __stcs(reinterpret_cast<uint4*>(&place), words);
}

/// Red, green, blue and alpha from the texture unit, unless there is no sampler: see Memory::make_sampler().
SUNDOG_HD bool read_sampler(uint64_t sampler, float u, float v, float (&channels)[4]) {
  if (sampler == 0) return false;
  const float4 value = tex2D<float4>(sampler, u, v);
  memcpy(channels, &value, sizeof(value));
  return true;
}

SUNDOG_HD void atomic_add(int64_t& sum, int64_t value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&sum), static_cast<unsigned long long>(value));
}

/// Takes the next slot of a queue. The compiler turns this into one atomic for the whole warp.
SUNDOG_HD uint32_t take_slot(uint32_t& count) { return atomicAdd(&count, 1U); }

/// Swaps `value` into `place`. The thread that finds another's value there also sees all that the other had written.
SUNDOG_HD uint32_t hand_over(uint32_t& place, uint32_t value) {
  __threadfence();
  const uint32_t found = atomicExch(&place, value);
  __threadfence();
  return found;
}

SUNDOG_HD void atomic_min(uint64_t& least, uint64_t value) {
  atomicMin(reinterpret_cast<unsigned long long*>(&least), value);
}
SUNDOG_HD void atomic_max(uint32_t& most, uint32_t value) {
  if (value > most) atomicMax(&most, value);
}

SUNDOG_HD CheckContext& check_context() {
  __shared__ CheckContext contexts[max_block_size];
  return contexts[threadIdx.x];
}

/// Unlike a trap, this leaves the GPU usable, so the frame can be finished and saved.
[[noreturn]] SUNDOG_HD void abandon_entry() {
  asm volatile("exit;");
  __builtin_unreachable();
}

#else

SUNDOG_HD uint32_t float_bits(float value) { return std::bit_cast<uint32_t>(value); }
SUNDOG_HD float bits_float(uint32_t bits) { return std::bit_cast<float>(bits); }
SUNDOG_HD int count_bits(uint32_t bits) { return std::popcount(bits); }
SUNDOG_HD int highest_bit(uint32_t bits) { return 31 - std::countl_zero(bits); }

SUNDOG_HD uint32_t reverse_bits(uint32_t bits) {
  bits = __builtin_bswap32(bits);
  bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

// Like the GPU's, these return `b` when `a` is NaN.
SUNDOG_HD float min(float a, float b) { return a < b ? a : b; }
SUNDOG_HD float max(float a, float b) { return a > b ? a : b; }
SUNDOG_HD float inverse_sqrt(float value) { return 1 / std::sqrt(value); }
SUNDOG_HD float exact_inverse_sqrt(float value) { return inverse_sqrt(value); }
SUNDOG_HD int64_t round_to_int64(float value) { return std::llrint(value); }

SUNDOG_HD WholeAndFraction split_in_eighths(float position) {
  const float scaled = min(max(position, 0.0f), 1.0f) * below_eight;
  const auto whole = static_cast<int32_t>(scaled);
  return {static_cast<uint32_t>(whole), scaled - static_cast<float>(whole)};
}

template <bool OtherPipe>
SUNDOG_HD float biased_byte(Bytes8 bytes, int index) {
  const uint32_t word = index < 4 ? bytes.low : bytes.high;
  return bits_float(float_bits(byte_bias) | (word >> (index & 3) * 8 & 0xff) << 8);
}

SUNDOG_HD float max3_or_zero(float a, float b, float c) { return max(max(a, b), max(c, 0.0f)); }
SUNDOG_HD float min3_or_negative(float a, float b, float c) { return min(min(a, b), c); }

SUNDOG_HD uint32_t sign_mask(const float (&values)[8]) {
  uint32_t mask = 0;
  for (int i = 0; i < 8; ++i) mask |= float_bits(values[i]) >> 31 << i;
  return mask;
}

template <class T>
SUNDOG_HD const T& load_constant(const T& record) {
  return record;  // NOLINT(bugprone-return-const-ref-from-parameter): records live in the scene, not in temporaries
}

template <class T>
SUNDOG_HD T load_once(const T& record) {
  return record;
}

template <class T>
SUNDOG_HD void store_once(T& place, const T& record) {
  place = record;
}

SUNDOG_HD bool read_sampler(uint64_t /*sampler*/, float /*u*/, float /*v*/, float (& /*channels*/)[4]) { return false; }

SUNDOG_HD void atomic_add(int64_t& sum, int64_t value) {
  std::atomic_ref<int64_t>(sum).fetch_add(value, std::memory_order_relaxed);
}

/// Each CPU thread owns its queues.
SUNDOG_HD uint32_t take_slot(uint32_t& count) { return count++; }

SUNDOG_HD uint32_t hand_over(uint32_t& place, uint32_t value) {
  return std::atomic_ref<uint32_t>(place).exchange(value, std::memory_order_acq_rel);
}

template <class T, class Replaces>
void atomic_replace(T& place, T value, Replaces replaces) {
  const std::atomic_ref<T> shared(place);
  for (T seen = shared.load(); replaces(value, seen) && !shared.compare_exchange_weak(seen, value);) {
  }
}

SUNDOG_HD void atomic_min(uint64_t& least, uint64_t value) {
  atomic_replace(least, value, [](uint64_t a, uint64_t b) { return a < b; });
}
SUNDOG_HD void atomic_max(uint32_t& most, uint32_t value) {
  atomic_replace(most, value, [](uint32_t a, uint32_t b) { return a > b; });
}

SUNDOG_HD CheckContext& check_context() {
  thread_local CheckContext context{};
  return context;
}

[[noreturn]] SUNDOG_HD void abandon_entry() { throw CheckFailed{}; }

#endif

SUNDOG_HD void begin_checks(CheckLog* log, uint32_t pixel) {
  if constexpr (is_checked_build) check_context() = {log, pixel};
}

/// The checked build logs a failure and ends the thread's entry. Elsewhere this is an assertion.
SUNDOG_HD void check([[maybe_unused]] bool holds, Check kind, uint32_t value = 0) {
  if constexpr (is_checked_build) {
    if (holds) return;
    const CheckContext& context = check_context();
    atomic_min(context.log->failure,
               uint64_t{context.pixel} << check_pixel_shift | static_cast<uint64_t>(kind) << check_kind_shift | value);
    abandon_entry();
  } else {
    assert(holds);
  }
}

/// Counts the steps of a loop that must end. Outside the checked build it does nothing.
class StepCount {
 public:
  SUNDOG_HD void step(uint64_t limit) {
    if constexpr (is_checked_build) {
      ++steps_;
      check(steps_ <= limit, Check::Stall, steps_);
    }
  }

 private:
  uint32_t steps_ = 0;
};

/// An array in the memory of whichever processor runs the code.
template <class T>
struct Span {
  T* data = nullptr;
  size_t size = 0;

  SUNDOG_HD T& operator[](size_t index) const {
    check(index < size, Check::Index, static_cast<uint32_t>(index));
    return data[index];
  }
  SUNDOG_HD bool empty() const { return size == 0; }

  template <class Constant>
    requires std::is_same_v<Constant, const T>
  SUNDOG_HD operator Span<Constant>() const {
    return {data, size};
  }
};

}  // namespace sundog
