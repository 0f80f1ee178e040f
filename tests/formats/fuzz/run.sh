#!/usr/bin/env bash
# run.sh BUILD_DIR SECONDS [NAME...]: builds the named fuzzers, or all, and runs each for so long.
# BUILD_DIR is a configured build with tests. It keeps the corpus, the log and any finding under fuzz/NAME.
# Seeds are the files in seeds/NAME, and the small files in the shared data that a fuzzer's "// Seeds:" lines match.
# On a busy machine, raise SUNDOG_FUZZ_TIMEOUT, the seconds for one input. Set SUNDOG_FUZZ_IS_BUILT to skip building.
set -euo pipefail
shopt -s nullglob globstar
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
seconds=$2
names=("${@:3}")
if ((${#names[@]} == 0)); then
  for source in "$here"/*_fuzzer.cpp; do names+=("$(basename "$source" _fuzzer.cpp)"); done
fi
longest=16384

grep -q '^SUNDOG_FUZZ:BOOL=ON' "$build/CMakeCache.txt" || cmake -B "$build" -S "$here/../../.." -DSUNDOG_FUZZ=ON
[[ -v SUNDOG_FUZZ_IS_BUILT ]] || cmake --build "$build" --parallel 1 --target "${names[@]/%/_fuzzer}"
shared=$(sed -n 's/^SUNDOG_SHARED_DIR:[A-Z]*=//p' "$build/CMakeCache.txt")

status=0
for name in "${names[@]}"; do
  folder=$build/fuzz/$name
  mkdir -p "$folder/corpus"
  seeds=("$here/seeds/$name"/*)
  read -ra patterns <<<"$(sed -n 's|^// Seeds: ||p' "$here/${name}_fuzzer.cpp" | tr '\n' ' ')"
  for pattern in "${patterns[@]}"; do
    mapfile -t -O ${#seeds[@]} seeds < <(compgen -G "$shared/$pattern")
  done
  for seed in "${seeds[@]}"; do
    if (($(stat -c %s "$seed") <= longest)); then cp -f "$seed" "$folder/corpus/$(sha1sum <"$seed" | cut -c -40)"; fi
  done
  flags=(-max_total_time="$seconds" -max_len="$longest" -timeout="${SUNDOG_FUZZ_TIMEOUT:-25}" -rss_limit_mb=2048)
  flags+=(-artifact_prefix="$folder/")
  if [[ -f $here/$name.dict ]]; then flags+=(-dict="$here/$name.dict"); fi
  TIMEFORMAT="$name: %0R s, of which %0U s user and %0S s system"
  if time "$build/${name}_fuzzer" "${flags[@]}" "$folder/corpus" 2>"$folder/log"; then
    tail -n 2 "$folder/log"
  else
    tail -n 60 "$folder/log"
    status=1
  fi
done
exit $status
