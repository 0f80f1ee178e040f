#include "app/jobs/work_queue.h"

#include <algorithm>

#include "core/parallel.h"

namespace sundog {

WorkQueue::WorkQueue(size_t threads, size_t max_bytes) : max_bytes_(max_bytes), max_tasks_(3 * threads) {
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { serve(); });
}

WorkQueue::~WorkQueue() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkQueue::add(size_t bytes, std::function<void()> task) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ == 0 || (unfinished_ < max_tasks_ && bytes_ + bytes <= max_bytes_); });
  bytes_ += bytes;
  ++unfinished_;
  tasks_.emplace_back(bytes, std::move(task));
  changed_.notify_all();
}

void WorkQueue::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ == 0; });
}

void WorkQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    auto [bytes, task] = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    bytes_ -= bytes;
    --unfinished_;
    changed_.notify_all();
  }
}

WorkQueue make_encoding_queue() { return {std::clamp<size_t>(thread_count(), 2, 32), size_t{1} << 30}; }

}  // namespace sundog
