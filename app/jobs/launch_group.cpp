#include "app/jobs/launch_group.h"

#include <fcntl.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "app/jobs/launcher.h"
#include "app/jobs/stop_signals.h"
#include "app/messages.h"

namespace sundog {
namespace {

/// A rank that holds no lock may not have started yet, until this long after ours did.
constexpr double launch_skew_seconds = 3;

}  // namespace

LaunchGroup::LaunchGroup(const JobOptions& options, const Path& folder) : options_(options) {
  const std::optional<uint32_t> launch = options.shard ? shared_launch() : std::nullopt;
  if (!launch) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  path_ = folder / fmt::format(".ranks-{}", *launch);
  file_ = open(path_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
  const struct flock whole{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  fcntl(file_, F_SETLK, &whole);
}

LaunchGroup::~LaunchGroup() {
  release();
  if (!path_.empty() && !are_others_at_work()) unlink(path_.c_str());
}

void LaunchGroup::release() {
  if (file_ >= 0) close(std::exchange(file_, -1));
}

/// The file is opened anew each time, since a rank that found itself last may have removed it.
bool LaunchGroup::are_others_at_work() const {
  const int file = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool is_held = fcntl(file, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
  close(file);
  return is_held;
}

ExitStatus LaunchGroup::leave_with(ExitStatus status) {
  release();
  if (path_.empty() || status != ExitStatus::Failed) return status;
  tell(options_, "Waiting for the other ranks, which the launcher would end if this one exited now.");
  while (stop_signal() == 0 && (since_joining_.seconds() < launch_skew_seconds || are_others_at_work()))
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  return stop_status(status);
}

}  // namespace sundog
