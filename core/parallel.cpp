#include "core/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "core/read_log.h"

namespace sundog {
namespace {

/// A thread that waits for one loop may work on another's pieces, so each piece sets the log and puts it back.
class BorrowedLog {
 public:
  explicit BorrowedLog(ReadLog* log) : own_(std::exchange(ReadLog::current(), log)) {}
  BorrowedLog(const BorrowedLog&) = delete;
  BorrowedLog& operator=(const BorrowedLog&) = delete;
  ~BorrowedLog() { ReadLog::current() = own_; }

 private:
  ReadLog* own_;
};

}  // namespace

void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  if (count <= grain) {
    body(0, count);
    return;
  }
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count, grain),
                    [&body, log = ReadLog::current()](const tbb::blocked_range<size_t>& range) {
                      const BorrowedLog borrowed(log);
                      body(range.begin(), range.end());
                    });
}

void parallel_with_first_error(size_t count, const std::function<void(size_t)>& body) {
  std::atomic<size_t> first = count;
  std::exception_ptr error;
  std::mutex mutex;
  parallel_for(count, [&](size_t i) {
    try {
      if (i < first) body(i);
    } catch (const Error&) {
      const std::scoped_lock lock(mutex);
      if (i > first) return;
      first = i;
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
}

size_t thread_count() { return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism); }

std::shared_ptr<void> limit_threads(size_t count) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, count);
}

}  // namespace sundog
