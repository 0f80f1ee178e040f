#include "renderer/checks/self_test.h"

#include <sys/mman.h>

#include <algorithm>

#include "bvh/bvh.h"
#include "bvh/full_depth_tree.h"
#include "bvh/validate.h"
#include "core/prefix_sum.h"
#include "renderer/ray_batch.h"

namespace sundog {
namespace {

constexpr uint64_t four_gibibytes = uint64_t{1} << 32;

/// Each is known without doing the sum.
void require_offsets(Backend& backend, TestJob job, const std::vector<IndexCase>& known) {
  const std::unique_ptr<Memory> memory = backend.make_memory();
  std::vector<IndexCase> cases = known;
  for (IndexCase& entry : cases) entry.offset = entry.quotient = 0;
  job.indices = memory->copy(cases);
  backend.run_test(job, static_cast<uint32_t>(cases.size()));
  cases = memory->read(job.indices);
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto [base, stride, count, offset, quotient] = known[i];
    if (cases[i].offset != offset)
      fail("index {} + {} * {} reaches byte {}, not {}", base, stride, count, cases[i].offset, offset);
    if (cases[i].quotient != quotient) fail("{} / {} gives {}, not {}", offset, stride, cases[i].quotient, quotient);
  }
}

std::string test_index_arithmetic(Backend& backend) {
  uint8_t unread = 0;
  require_offsets(backend, {.kind = TestJob::Kind::Index, .bytes = {&unread, uint64_t{1} << 62}},
                  {{1 << 19, 2, 1, 524290, 262145},
                   {0x7fffffff, 1, 1, 0x80000000, 0x80000000},
                   {0xffffffff, 1, 1, 0x100000000, 0x100000000},
                   {728, 729, 6000000, 4374000728, 6000000},
                   {0, 0x10000, 0x10000, 0x100000000, 0x10000},
                   {0x123400000005, 2073600, 16777215, 54803780623365, 26429292}});
  return {};
}

/// Bytes on both sides of 4 GiB are written by the processor, and read back by a copy.
std::string test_far_memory(Backend& backend) {
  constexpr size_t size = four_gibibytes + 4096;
  const std::unique_ptr<Memory> memory = backend.make_memory();
  std::shared_ptr<void> pages;  // the host's stay untouched, but for three
  uint8_t* bytes = nullptr;
  if (!backend.is_gpu()) {
    void* const mapped =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped != MAP_FAILED) pages = {mapped, [](void* start) { munmap(start, size); }};
    bytes = static_cast<uint8_t*>(pages.get());
  } else if (backend.free_bytes() > size + size / 4) {
    bytes = memory->allocate<uint8_t>(size).data;
  }
  if (bytes == nullptr) return "too little memory is free";
  const std::vector<IndexCase> cases{{0xfffffffe, 1, 1, 0xffffffff, 0xffffffff},
                                     {0, 0x10000, 0x10000, 0x100000000, 0x10000},
                                     {0xffffffff, 1024, 2, 0x1000007ff, 0x400001}};
  require_offsets(backend, {.kind = TestJob::Kind::FarWrite, .bytes = {bytes, size}}, cases);
  for (size_t i = 0; i < cases.size(); ++i) {
    const uint8_t found = memory->read(Span{bytes + cases[i].offset, 1}).front();
    if (found != i + 1) fail("byte {} holds {}, not the {} that was written", cases[i].offset, found, i + 1);
  }
  return {};
}

/// The known answers are those published with Random123.
std::string test_philox(Backend& backend) {
  const std::vector<PhiloxCase> published{
      {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
       {0xa4093822, 0x299f31d0},
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
  std::vector<PhiloxCase> known = published;
  for (uint32_t i = 0; i < 253; ++i)
    known.push_back({{0, hash(i), i, ~i}, {hash(i, 1U), 0}, PhiloxStream(hash(i, 1U), ~i, i, hash(i)).next()});
  std::vector<PhiloxCase> cases = known;
  for (PhiloxCase& entry : cases) entry.bits = {};
  const std::unique_ptr<Memory> memory = backend.make_memory();
  const TestJob job{.kind = TestJob::Kind::Philox, .philox = memory->copy(cases)};
  backend.run_test(job, static_cast<uint32_t>(cases.size()));
  cases = memory->read(job.philox);
  for (size_t i = 0; i < cases.size(); ++i) {
    const RandomBits a = cases[i].bits, b = known[i].bits;
    if (a.a != b.a || a.b != b.b || a.c != b.c || a.d != b.d)
      fail("block {} is {:08x} {:08x} {:08x} {:08x}, not {:08x} {:08x} {:08x} {:08x}", i, a.a, a.b, a.c, a.d, b.a, b.b,
           b.c, b.d);
  }
  return {};
}

/// The scan that lays out trees, and the compaction that fills queues, over flags of which the last of every
/// `spacing` is set.
std::string test_compaction(Backend& backend, uint32_t count, uint32_t spacing) {
  std::vector<uint8_t> flags(count);
  for (uint32_t i = spacing - 1; i < count; i += spacing) flags[i] = 1;
  const std::vector<uint64_t> sums = prefix_sums(flags);
  for (uint32_t i = 0; i <= count; ++i) {
    if (sums[i] != i / spacing) fail("the scan counts {} flags before flag {}, not {}", sums[i], i, i / spacing);
  }
  const std::unique_ptr<Memory> memory = backend.make_memory();
  const TestJob job{
      .kind = TestJob::Kind::Compact, .bytes = memory->copy(flags), .slots = memory->allocate<uint32_t>(count + 1)};
  backend.run_test(job, count);
  const std::vector<uint32_t> slots = memory->read(job.slots);
  if (slots[0] != count / spacing) fail("compaction keeps {} entries, not {}", slots[0], count / spacing);
  for (uint32_t slot = 1; slot <= slots[0]; ++slot) {
    if (slots[slot] >= count || flags[slots[slot]] == 0)
      fail("compaction keeps entry {}, which is not set or is kept twice", slots[slot]);
    flags[slots[slot]] = 0;
  }
  return {};
}

/// Ray n runs along +z through x = n, where it meets primitive n at z = 2. The last one meets nothing.
std::string require_hits(Backend& backend, const Bvh& bvh, uint32_t primitives) {
  std::vector<Ray> rays(primitives + 1);
  for (uint32_t n = 0; n <= primitives; ++n)
    rays[n] = {.origin = {static_cast<float>(n), 0, 0}, .direction = {0, 0, 1}};
  const std::unique_ptr<Memory> memory = backend.make_memory();
  const SceneView scene{.surfaces = bvh.view(*memory)};
  RayBatch batch(backend, primitives + 1);
  batch.set_rays(rays);
  batch.trace(Stage::Trace, scene);
  batch.trace(Stage::TraceShadows, scene);
  const std::vector<Leaf> leaves = bvh.store->leaves.block().read();
  const std::vector<Hit> hits = batch.closest();
  const std::vector<uint8_t> blocked = batch.any();
  for (uint32_t n = 0; n <= primitives; ++n) {
    const bool is_right = n == primitives ? !hits[n].found()
                                          : hits[n].leaf < leaves.size() && leaves[hits[n].leaf].number() == n &&
                                                std::abs(hits[n].t - 2) < 1e-5f;
    if (!is_right)
      fail("ray {} ends at {:g} on leaf {}, not {}", n, hits[n].t, static_cast<int32_t>(hits[n].leaf),
           n < primitives ? "at 2 on its triangle" : "in the open");
    if ((blocked[n] != 0) != (n < primitives))
      fail("shadow ray {} is {}", n, blocked[n] != 0 ? "blocked by nothing" : "not blocked");
  }
  return {};
}

std::string test_full_depth(Backend& backend, bool is_instanced) {
  const Bvh bvh = full_depth_tree(is_instanced);
  return require_hits(backend, bvh, bvh.trees.front().leaves.count - bvh.instances.count);
}

/// The builder's threads hand results to one another within a launch, which the other kernels never do.
std::string test_tree_builder(Backend& backend) {
  const uint32_t count = backend.is_gpu() ? 100'000 : 2000;
  BvhInput input;
  for (uint32_t n = 0; n < count; ++n) {
    const float x = static_cast<float>(n), reach = 1 + 50 * to_unit(hash(n));
    input.world.push_back(triangle_leaf({x - 0.4f, -1, 2}, {x + 0.4f, -1, 2}, {x, reach, 2}, n, 0, 0));
  }
  Bvh bvh{.store = backend.make_tree_store()};
  std::optional<StoredTree> tree = bvh.store->cluster(input.world);
  if (!tree) fail("the builder gives up on a row of triangles");
  bvh.trees.push_back(std::move(*tree));
  if (const std::optional<std::string> flaw = find_flaw(bvh)) fail("{}", *flaw);
  return require_hits(backend, bvh, count);
}

}  // namespace

std::vector<SelfTest> processor_tests(Thoroughness thoroughness) {
  const bool is_full = thoroughness == Thoroughness::Full;
  const uint32_t flags = is_full ? 8'000'000 : 8192;
  std::vector<SelfTest> tests{
      {"64-bit index arithmetic", test_index_arithmetic},
      {"Philox", test_philox},
      {fmt::format("scan and compaction, 32 of {} flags", flags),
       [flags](Backend& backend) { return test_compaction(backend, flags, flags / 32); }},
      {fmt::format("scan and compaction, all {} flags", flags),
       [flags](Backend& backend) { return test_compaction(backend, flags, 1); }},
      {"traversal of one leaf", [](Backend& backend) { return require_hits(backend, one_leaf_tree(), 1); }},
      {"traversal at full depth", [](Backend& backend) { return test_full_depth(backend, false); }}};
  if (!is_full) return tests;
  tests.push_back(
      {"traversal at full depth, instanced", [](Backend& backend) { return test_full_depth(backend, true); }});
  tests.push_back({"building a tree", test_tree_builder});
  tests.insert(tests.begin() + 1, {"offsets past 4 GiB", test_far_memory});
  return tests;
}

void require_sound_processor(Backend& backend) {
  for (const SelfTest& test : processor_tests(Thoroughness::Quick)) {
    try {
      test.run(backend);
    } catch (const OutOfDeviceMemory&) {
      throw;
    } catch (const Error& error) {
      fail("{} fails the self-test of {}: {}. Update the NVIDIA driver; `sundog selftest` tells more", backend.name(),
           test.name, error.what());
    }
  }
}

}  // namespace sundog
