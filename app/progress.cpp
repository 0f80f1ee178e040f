#include "app/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace sundog {
namespace {

constexpr size_t bar_width = 30;

std::string duration_text(double seconds) {
  const auto whole = static_cast<long long>(std::ceil(std::min(seconds, 1e12)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0), next_update_(is_terminal_ ? 0.1 : 2) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) clear_line();
}

void ProgressBar::clear_line() {
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\033[K", stderr);
}

void ProgressBar::update(double fraction, const std::string& remark) {
  const double elapsed = stopwatch_.seconds();
  if (elapsed < next_update_ || !(fraction > 0 && fraction < 1)) return;
  next_update_ = elapsed + (is_terminal_ ? 0.1 : std::clamp(elapsed, 2.0, 60.0));
  const std::string line =
      fmt::format("[{:-<{}}] {:3.0f}%, {} left{}{}", std::string(static_cast<size_t>(fraction * bar_width), '#'),
                  bar_width, std::floor(100 * fraction), duration_text(elapsed * (1 - fraction) / fraction),
                  remark.empty() ? "" : "; ", remark);
  std::fputs((is_terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
  is_drawn_ = true;
}

}  // namespace sundog
