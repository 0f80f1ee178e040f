#!/usr/bin/env bash
# kernels.sh NVCC SOURCE_DIR: checks that the kernels' PTX has no call at all, which rules out virtual calls, function
# pointers, recursion and allocation. (The build itself fails if ptxas cannot determine a stack size.)
set -euo pipefail
nvcc=$1 source=$2
ptx=$(mktemp)
trap 'rm -f "$ptx"' EXIT
for file in "$source"/renderer/*.cu; do
  "$nvcc" -std=c++20 -DNDEBUG --use_fast_math --fmad=false -I"$source" -ptx "$file" -o "$ptx"
  echo "$file: $(grep -c '\.entry' "$ptx") kernels"
  grep -q '\.entry' "$ptx"
  if grep -En '^\s*(@\S+\s+)?call\b|\.func\b|\balloca\b' "$ptx"; then exit 1; fi
done
