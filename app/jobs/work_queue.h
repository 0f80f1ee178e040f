// Threads that take work off the one that feeds the GPU.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sundog {

/// Its threads may block on files, so they are not oneTBB's.
class WorkQueue {
 public:
  /// Unfinished tasks may hold `max_bytes` together. One is always let in.
  WorkQueue(size_t threads, size_t max_bytes);
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  /// Finishes all tasks.
  ~WorkQueue();

  /// Waits for room. `task` must not throw.
  void add(size_t bytes, std::function<void()> task);
  void wait();

 private:
  void serve();

  size_t max_bytes_, max_tasks_, bytes_ = 0, unfinished_ = 0;
  bool is_closing_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<size_t, std::function<void()>>> tasks_;
  std::vector<std::thread> threads_;
};

/// For denoising and writing images, on all cores.
WorkQueue make_encoding_queue();

}  // namespace sundog
