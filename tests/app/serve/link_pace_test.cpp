// The pace of frames, on a simulated link.
#include "app/serve/link_pace.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace sundog {
namespace {

/// A queue of some rate behind a delay. The sender would send 60 frames a second, each of 26 ms at the rate it knows.
class SimulatedLink {
 public:
  SimulatedLink() { send(100); }

  /// Returns how long each frame took to be acknowledged.
  std::vector<double> run(double seconds) {
    std::vector<double> delays;
    for (const double end = now_ + seconds; now_ < end; now_ += 1e-3) {
      for (; !arrivals_.empty() && arrivals_.front() + held <= now_; arrivals_.pop_front())
        pace.note_acknowledged(now_, held);
      if (now_ < sent_at_ + 1.0 / 60 || pace.next_send_time(now_) > now_) continue;
      send(static_cast<size_t>(0.026 * pace.bytes_per_second()));
      delays.push_back(arrivals_.back() - now_);
    }
    return delays;
  }

  LinkPace pace;
  double bytes_per_second = 1.25e6, held = 0;

 private:
  void send(size_t bytes) {
    pace.note_sent(sent_at_ = now_, bytes);
    free_at_ = std::max(free_at_, now_) + static_cast<double>(bytes) / bytes_per_second;
    arrivals_.push_back(free_at_ + 0.1);
  }

  double now_ = 0, sent_at_ = 0, free_at_ = 0;
  std::deque<double> arrivals_;
};

TEST(LinkPace, FillsALongLinkAndBuildsNoQueueAsItsRateChanges) {
  SimulatedLink link;
  for (const double rate : {1.25e6, 2e5, 5e6}) {
    link.bytes_per_second = rate;
    link.run(5);
    const std::vector<double> delays = link.run(20);
    EXPECT_GT(delays.size(), 20 * 30) << rate;
    EXPECT_LT(*std::ranges::max_element(delays), 0.1 + 2 * 0.026) << rate;
    EXPECT_NEAR(link.pace.bytes_per_second() / rate, 1, 0.15);
  }
}

TEST(LinkPace, ASlowClientIsNotTakenForASlowLink) {
  SimulatedLink link;
  link.run(1);
  link.held = 0.15;
  link.run(20);
  EXPECT_NEAR(link.pace.bytes_per_second() / link.bytes_per_second, 1, 0.15);
}

TEST(LinkPace, AClientThatFallsSilentGetsNoMore) {
  SimulatedLink link;
  link.run(2);
  link.bytes_per_second = 1;
  EXPECT_LT(link.run(60).size(), 16);
  EXPECT_FALSE(LinkPace().note_acknowledged(0, 0));
}

}  // namespace
}  // namespace sundog
