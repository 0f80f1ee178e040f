#!/usr/bin/env bash
# kernels.sh FOLDER: checks that the PTX which the build kept there has no call at all. That rules out virtual calls,
# function pointers, recursion and allocation. (The build itself fails if ptxas cannot determine a stack size.)
set -euo pipefail
for ptx in "$1"/*.ptx; do
  echo "$ptx: $(grep -c '\.entry' "$ptx") kernels"
  grep -q '\.entry' "$ptx"
  if grep -En '^\s*(@\S+\s+)?call\b|\.func\b|\balloca\b' "$ptx"; then exit 1; fi
done
