#!/usr/bin/env bash
# hidden_gpu.sh GPU_GUARD DEVICE_TESTS: with every GPU hidden, tests skip, unless SUNDOG_REQUIRE_GPU is set.
set -euo pipefail
export CUDA_VISIBLE_DEVICES=''

# expect STATUS WORDS COMMAND...
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] || { echo "${*:3} exited with $status, and said: $output" && exit 1; }
}

SUNDOG_REQUIRE_GPU=0 expect 77 'cannot render on the GPU' "$1"
SUNDOG_REQUIRE_GPU=1 expect 1 'SUNDOG_REQUIRE_GPU is set' "$1"
SUNDOG_REQUIRE_GPU=0 expect 0 '[  SKIPPED ]' "$2" '--gtest_filter=On/FastFrames.*/cuda'
SUNDOG_REQUIRE_GPU=1 expect 1 'SUNDOG_REQUIRE_GPU is set' "$2" '--gtest_filter=On/FastFrames.*/cuda'
