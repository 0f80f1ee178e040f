#include "app/serve/link_pace.h"

#include <algorithm>
#include <cmath>

namespace sundog {
namespace {

constexpr size_t max_frames_in_flight = 16;
/// A smaller frame tells the delay, and a larger one the rate.
constexpr size_t small_frame_bytes = 2000;
constexpr double overdue_time = 0.1, memory = 0.75;

}  // namespace

void LinkPace::note_sent(double now, size_t bytes) { in_flight_.push_back({now, bytes, in_flight_.empty()}); }

bool LinkPace::note_acknowledged(double now, double held) {
  if (in_flight_.empty()) return false;
  const auto [sent_at, bytes, was_alone] = in_flight_.front();
  in_flight_.pop_front();
  const double arrived_at = now - held, taken = now - sent_at;  // `held` may be too long, so the delay goes without it
  if (round_trip_ == 0 || taken < round_trip_) {
    round_trip_ = taken;
  } else if (bytes < small_frame_bytes && was_alone) {
    round_trip_ = std::lerp(round_trip_, std::min(taken, 2 * round_trip_), 0.1);
  }
  if (bytes >= small_frame_bytes) {
    bytes_ = memory * bytes_ + static_cast<double>(bytes);
    seconds_ = memory * seconds_ + std::max(arrived_at - std::max(sent_at + round_trip_, last_arrived_at_), 1e-4);
  }
  last_arrived_at_ = arrived_at;
  return true;
}

double LinkPace::next_send_time(double now) const {
  if (in_flight_.empty()) return now;
  if (round_trip_ == 0 || in_flight_.size() == max_frames_in_flight) return INFINITY;
  double free_at = last_arrived_at_ - round_trip_;
  for (const Frame& frame : in_flight_) {
    free_at = std::max(free_at, frame.sent_at) + static_cast<double>(frame.bytes) / bytes_per_second();
    if (now > free_at + round_trip_ + overdue_time) return INFINITY;
  }
  return free_at;
}

}  // namespace sundog
