// Which share of a job this process has, as Slurm or mpirun tells it.
#pragma once

#include "app/options.h"

namespace sundog {

/// A variable's value, or null.
using VariableLookup = std::function<const char*(const char* name)>;

struct Rank {
  uint32_t index = 0, count = 1;
  uint32_t gpu = 0;      ///< To be taken modulo the GPUs that are visible. Ranks on one machine have a run of them.
  std::string launcher;  ///< Empty if there is none.
};

/// Throws if the variables contradict each other, or cannot be turned into a rank.
Rank find_rank(const VariableLookup& lookup);

/// If a launcher started other processes with this one, a number that tells them from the rest of a job array.
std::optional<uint32_t> shared_launch();

/// Gives `--shard auto` its numbers, and the shard its GPU and its own names for the checkpoint and the figures.
void take_rank(JobOptions& options);

/// A place for a number, as in part.##.film, gets the shard's. Otherwise a.film becomes a.2-of-4.film if `must_differ`.
Path shard_file(const Path& path, const Shard& shard, bool must_differ);

}  // namespace sundog
