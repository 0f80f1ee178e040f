// What becomes of a helper that crashes, hangs, takes long or is missing.
#include "formats/reader/isolation.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "tests/support/files.h"

namespace sundog {
namespace {

HelperTask fake_task(const std::string& job) {
  return {.job = job, .file = "a.vdb", .patience = std::chrono::seconds(1), .program = "fake-read"};
}

/// Sends `bytes`, which no job reads, and waits for the answer.
std::string outcome(const HelperTask& task, size_t bytes = 0) {
  return error_of([&] {
    run_in_helper(task, [&](Pipe& pipe) {
      pipe.send_bytes(std::string(bytes, 'x').data(), bytes);
      EXPECT_TRUE(pipe.receive<bool>());
    });
  });
}

constexpr size_t more_than_a_socket_holds = 1 << 22;

bool has_children() { return waitpid(-1, nullptr, WNOHANG) >= 0; }

TEST(Helper, ReportsErrorsAndCrashesWhateverTheHostDoesWithChildren) {
  for (const auto disposition : {SIG_IGN, SIG_DFL}) {
    std::signal(SIGCHLD, disposition);
    EXPECT_EQ(outcome(fake_task("answer"), more_than_a_socket_holds), "");
    EXPECT_EQ(outcome(fake_task("refuse"), more_than_a_socket_holds), "refused");
    EXPECT_EQ(outcome(fake_task("abort"), more_than_a_socket_holds),
              "a.vdb: the file is damaged: abort crashed or was stopped");
    EXPECT_EQ(outcome(fake_task("throw")), "a.vdb: the file is damaged: throw crashed or was stopped");
    EXPECT_FALSE(has_children());
  }
}

TEST(Helper, IsStoppedWhenItHangsAndFailsNoOtherFile) {
  const auto start = [](const char* job, size_t bytes) {
    return std::async(std::launch::async, outcome, fake_task(job), bytes);
  };
  std::future<std::string> hung[] = {start("sleep", more_than_a_socket_holds), start("spin", 0), start("reread", 0)};
  EXPECT_EQ(outcome(fake_task("answer")), "");
  for (std::future<std::string>& message : hung)
    EXPECT_THAT(message.get(), mentions("a.vdb: ", "made no progress for"));
  EXPECT_FALSE(has_children());
}

TEST(Helper, MayTakeLongWhileItReadsOrGrows) {
  EXPECT_EQ(outcome(fake_task("read")), "");
  EXPECT_EQ(outcome(fake_task("grow")), "");
}

TEST(Helper, DiesWithItsParent) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // so that the orphan becomes this process's child
  const pid_t parent = fork();
  if (parent == 0) {
    error_of([] {
      run_in_helper(fake_task("sleep"), [](Pipe& pipe) {
        pipe.receive<pid_t>();
        raise(SIGKILL);
      });
    });
    _exit(1);
  }
  for (const pid_t process : {parent, -1}) {
    int status = 0;
    EXPECT_GT(waitpid(process, &status, 0), 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << process;
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

using BrokenHelper = FileTest;

TEST_F(BrokenHelper, IsBlamedInPlaceOfTheFile) {
  HelperTask task = fake_task("answer");
  task.program = "absent-read";
  EXPECT_THAT(outcome(task), mentions("a.vdb: ", "absent-read", "is missing from"));
  task.program = write("script", "#!/bin/sh\nexit 127\n");
  EXPECT_THAT(outcome(task), mentions("a.vdb: cannot start", "script", "Permission denied"));
  permissions(task.program, std::filesystem::perms::owner_all);
  EXPECT_THAT(outcome(task), mentions("a.vdb: ", "script does not start"));
  write("script", "#!/bin/sh\nprintf '\\0\\0\\3\\0\\0\\0old' >&0\n");
  EXPECT_THAT(outcome(task), mentions("a.vdb: ", "is not " + helper_greeting()));
}

}  // namespace
}  // namespace sundog
