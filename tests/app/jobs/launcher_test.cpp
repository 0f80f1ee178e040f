#include "app/jobs/launcher.h"

#include "tests/support/files.h"

namespace sundog {
namespace {

using LauncherEnvironment = std::map<std::string, std::string>;

/// "index/count on gpu".
std::string rank_in(const LauncherEnvironment& variables) {
  const Rank rank =
      find_rank([&](const char* name) { return variables.contains(name) ? variables.at(name).c_str() : nullptr; });
  return fmt::format("{}/{} on {}", rank.index, rank.count, rank.gpu);
}

LauncherEnvironment array_task(int id, int first, int last, int step, int count) {
  return {{"SLURM_ARRAY_TASK_ID", std::to_string(id)},
          {"SLURM_ARRAY_TASK_MIN", std::to_string(first)},
          {"SLURM_ARRAY_TASK_MAX", std::to_string(last)},
          {"SLURM_ARRAY_TASK_STEP", std::to_string(step)},
          {"SLURM_ARRAY_TASK_COUNT", std::to_string(count)},
          {"ENVIRONMENT", "BATCH"},
          {"SLURM_PROCID", "0"},
          {"SLURM_NTASKS", "2"}};
}

TEST(Launcher, ReadsEachLaunchersRank) {
  EXPECT_EQ(rank_in({}), "0/1 on 0");
  EXPECT_EQ(rank_in({{"SLURM_PROCID", "5"}, {"SLURM_NTASKS", "8"}, {"SLURM_LOCALID", "1"}}), "5/8 on 1");
  EXPECT_EQ(rank_in({{"SLURM_PROCID", "1"}, {"SLURM_NTASKS", "8"}, {"SLURM_STEP_NUM_TASKS", "2"}, {"PMIX_RANK", "1"}}),
            "1/2 on 1");
  EXPECT_EQ(rank_in({{"PMI_RANK", "6"}, {"PMI_SIZE", "7"}, {"MPI_LOCALRANKID", "2"}}), "6/7 on 2");
  // mpirun within a Slurm job, whose variables count its daemons.
  EXPECT_EQ(rank_in({{"OMPI_COMM_WORLD_RANK", "6"},
                     {"OMPI_COMM_WORLD_SIZE", "8"},
                     {"OMPI_COMM_WORLD_LOCAL_RANK", "2"},
                     {"SLURM_PROCID", "1"},
                     {"SLURM_STEP_NUM_TASKS", "2"}}),
            "6/8 on 2");
}

TEST(Launcher, NumbersTheTasksOfAnArray) {
  EXPECT_EQ(rank_in(array_task(1, 1, 4, 1, 4)), "0/4 on 0");
  EXPECT_EQ(rank_in(array_task(16, 10, 19, 3, 4)), "2/4 on 2");
  LauncherEnvironment both = array_task(3, 1, 3, 1, 3);
  both["SLURM_PROCID"] = both["SLURM_LOCALID"] = "1";
  both["SLURM_STEP_NUM_TASKS"] = "2";
  EXPECT_EQ(rank_in(both), "5/6 on 5");
}

TEST(Launcher, RefusesWhatWouldLeaveWorkUndone) {
  EXPECT_THAT(error_of([] { rank_in(array_task(3, 1, 7, 1, 3)); }), mentions("not one range"));
  EXPECT_THAT(error_of([] { rank_in({{"PMIX_RANK", "1"}}); }), mentions("$PMIX_RANK/N"));
  EXPECT_THAT(error_of([] { rank_in({{"PMI_RANK", "4"}, {"PMI_SIZE", "4"}}); }), mentions("PMI_SIZE is only 4"));
  EXPECT_THAT(error_of([] { rank_in({{"PMI_RANK", "x"}, {"PMI_SIZE", "4"}}); }), mentions("whole number"));
}

TEST(Launcher, GivesRanksNamesOfTheirOwn) {
  EXPECT_EQ(shard_file("a/b.film", {3, 12}, true), "a/b.03-of-12.film");
  EXPECT_EQ(shard_file("b.film", {3, 12}, false), "b.film");
  EXPECT_EQ(shard_file("b_###.film", {3, 12}, false), "b_003.film");
}

}  // namespace
}  // namespace sundog
