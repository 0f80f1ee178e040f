#include "app/jobs/launcher.h"

#include "app/messages.h"
#include "core/text.h"

namespace sundog {
namespace {

struct LauncherVariables {
  const char *launcher, *rank, *count, *local_rank;
};

/// mpirun comes first: within a Slurm job, Slurm's variables describe mpirun's daemons. SLURM_NTASKS is also set in the
/// job's own script, which is a single process, so a step's count comes before it.
constexpr LauncherVariables launchers[] = {
    {"Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"MVAPICH", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"PMI", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"PMIx", "PMIX_RANK", "PMIX_SIZE", "PMIX_LOCAL_RANK"},
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}};
constexpr LauncherVariables slurm_tasks = {"srun", "SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"};

class Variables {
 public:
  explicit Variables(const VariableLookup& lookup) : lookup_(lookup) {}

  std::string_view text(const char* name) const {
    const char* const value = lookup_(name);
    return value != nullptr ? value : "";
  }

  std::optional<uint32_t> number(const char* name) const {
    if (text(name).empty()) return std::nullopt;
    const auto value = parse_integer(text(name));
    if (!value || *value < 0 || *value > INT32_MAX)
      fail("--shard: {} should be a whole number, and is {}", name, quote(text(name)));
    return static_cast<uint32_t>(*value);
  }

 private:
  const VariableLookup& lookup_;
};

std::optional<Rank> rank_under(const LauncherVariables& names, const Variables& variables) {
  const auto index = variables.number(names.rank), count = variables.number(names.count);
  if (!index || !count) return std::nullopt;
  if (*index >= *count) fail("--shard: {} is {}, but {} is only {}", names.rank, *index, names.count, *count);
  // srun sets PMI's variables too, all but the local rank.
  const auto slurm_local = variables.number("SLURM_PROCID") == index ? variables.number("SLURM_LOCALID") : index;
  return Rank{*index, *count, variables.number(names.local_rank).value_or(slurm_local.value_or(*index)),
              names.launcher};
}

Rank process_rank(const Variables& variables) {
  for (const LauncherVariables& names : launchers) {
    if (const auto rank = rank_under(names, variables)) return *rank;
  }
  if (const auto rank = variables.text("ENVIRONMENT") == "BATCH" ? std::nullopt : rank_under(slurm_tasks, variables))
    return *rank;
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    if (variables.number(name))
      fail("--shard auto: the launcher sets {0}, but not the number of ranks; use --shard ${0}/N", name);
  }
  return {};
}

Rank array_rank(const Variables& variables) {
  const auto id = variables.number("SLURM_ARRAY_TASK_ID");
  if (!id) return {};
  const auto stated = variables.number("SLURM_ARRAY_TASK_COUNT"), last = variables.number("SLURM_ARRAY_TASK_MAX");
  const uint32_t first = variables.number("SLURM_ARRAY_TASK_MIN").value_or(0),
                 step = max(variables.number("SLURM_ARRAY_TASK_STEP").value_or(1), 1U);
  const uint32_t count = stated.value_or(last && *last >= first ? (*last - first) / step + 1 : 0);
  const bool is_even = count > 0 && (!last || first + uint64_t{step} * (count - 1) == *last);
  if (!is_even || *id < first || (*id - first) % step != 0 || (*id - first) / step >= count)
    fail("--shard auto: the job array's tasks are not one range with one step; use --shard $SLURM_ARRAY_TASK_ID/N");
  return {(*id - first) / step, count, 0, "a Slurm array"};
}

const char* own_variable(const char* name) { return std::getenv(name); }

}  // namespace

Rank find_rank(const VariableLookup& lookup) {
  const Variables variables(lookup);
  const Rank process = process_rank(variables), task = array_rank(variables);
  if (uint64_t{task.count} * process.count > INT32_MAX) fail("--shard auto: there are too many ranks");
  const uint32_t first = task.index * process.count;
  const bool has_both = !process.launcher.empty() && !task.launcher.empty();
  return {first + process.index, task.count * process.count, first + process.gpu,
          process.launcher + (has_both ? " in " : "") + task.launcher};
}

std::optional<uint32_t> shared_launch() {
  const VariableLookup lookup = own_variable;
  const Variables variables(lookup);
  if (process_rank(variables).count == 1) return std::nullopt;
  return variables.number("SLURM_ARRAY_TASK_ID").value_or(0);
}

Path shard_file(const Path& path, const Shard& shard, bool must_differ) {
  if (const auto pattern = FramePattern::parse(path)) return pattern->path_of(shard.index);
  std::error_code ignored;
  if (!must_differ || path.empty() || std::filesystem::is_other(path, ignored) || path.native().starts_with("/dev/std"))
    return path;
  const std::string count = std::to_string(shard.count);
  return Path(path).replace_extension(
      fmt::format(".{:0{}}-of-{}{}", shard.index, count.size(), count, path.extension().string()));
}

void take_rank(JobOptions& options) {
  if (!options.shard) return;
  Shard& shard = *options.shard;
  const VariableLookup lookup = own_variable;
  uint32_t gpu = shard.index;
  if (shard.is_automatic) {
    const Rank rank = find_rank(lookup);
    shard.index = rank.index;
    shard.count = rank.count;
    gpu = rank.gpu;
    if (rank.launcher.empty()) {
      say("sundog: warning: --shard auto found no srun, job array or mpirun, so this process does it all");
    } else {
      tell(options, "Shard {}/{}, from {}.", shard.index, shard.count, rank.launcher);
    }
  } else if (const Rank process = process_rank(Variables(lookup)); process.count > 1) {
    gpu = process.gpu;
  }
  if (const auto device = options.flags.find("--device");
      device == options.flags.end() || device->second.find(':') == std::string::npos) {
    options.request.device.gpu_index = static_cast<int>(gpu);
    options.request.device.is_index_modular = true;
  }
  options.stats = shard_file(options.stats, shard, shard.is_automatic);
}

}  // namespace sundog
