// When to send a client its next frame, and how large that may be. Times are in seconds.
#pragma once

#include <cstddef>
#include <deque>

namespace sundog {

/// The link is taken for a queue of some rate behind a fixed delay, and both are measured from acknowledgements, as in
/// BBR (Cardwell et al. 2016). A frame goes once that queue should be empty. So frames fill a long link, but none waits
/// in it.
class LinkPace {
 public:
  void note_sent(double now, size_t bytes);
  /// Of the oldest frame; false if there is none. The time for which the client `held` it is not the link's, so a slow
  /// client gets fewer frames, and not worse ones.
  bool note_acknowledged(double now, double held);

  /// Infinite while an acknowledgement is overdue.
  double next_send_time(double now) const;
  double bytes_per_second() const { return bytes_ / seconds_; }
  double round_trip() const { return round_trip_; }

 private:
  struct Frame {
    double sent_at;
    size_t bytes;
    bool was_alone;
  };

  std::deque<Frame> in_flight_;
  double round_trip_ = 0, last_arrived_at_ = 0;
  double bytes_ = 1e4, seconds_ = 1e-2;  ///< Fading sums, which start from a guess of 8 Mbit/s.
};

}  // namespace sundog
