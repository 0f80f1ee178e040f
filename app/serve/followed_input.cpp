#include "app/serve/followed_input.h"

#include <poll.h>
#include <unistd.h>

namespace sundog {
namespace {

void tell_leader(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace

bool FollowedInput::poll(ViewerState& session) {
  report_saves(session);
  if (pollfd input{STDIN_FILENO, POLLIN}; ::poll(&input, 1, 0) > 0) {
    std::array<char, 4096> bytes{};
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0) return false;
    unread_.append(bytes.data(), count);
  }
  if (session.scene() == nullptr || session.is_loading()) return true;
  const std::vector<std::string>& wanted = session.document.inputs;
  if (!next_.empty() && wanted == session.scene()->document.inputs) {
    const bool has_failed = wanted.front() == present_;
    if (has_failed) session.replace_input(next_, present_);
    if (!has_failed) present_ = next_;
    next_.clear();
    tell_leader(has_failed ? "failed" : "shown");
  }
  if (const size_t end = unread_.find('\n'); next_.empty() && end != unread_.npos) {
    next_ = unread_.substr(0, end);
    unread_.erase(0, end + 1);
    session.replace_input(present_, next_);
  }
  return true;
}

void FollowedInput::report_saves(ViewerState& session) const {
  for (const std::string& input : std::exchange(session.saved_inputs, {})) {
    if (input == present_ || input == next_) tell_leader("keep " + input);
  }
}

}  // namespace sundog
