#!/usr/bin/env bash
# layers.sh SOURCE_DIR: checks that includes point one way.
set -euo pipefail
cd "$1"
declare -A may_use=(
  [core]='core'
  [bvh]='core|bvh'
  [materials]='core|materials'
  [volume]='core|volume'
  [scene]='core|bvh|materials|volume|scene'
  [assets]='core|bvh|materials|volume|scene|assets'
  [shaders]='core|bvh|materials|volume|scene|shaders'
  [renderer]='core|bvh|materials|volume|scene|shaders|renderer'
)
status=0
# The public header stands alone.
if grep -rnE '^#include ("|<.*\.h)' library/include; then status=1; fi
for layer in "${!may_use[@]}"; do
  includes=$(grep -rn '^#include "' "$layer")
  if grep -Ev "#include \"(${may_use[$layer]})/" <<<"$includes"; then status=1; fi
done
exit $status
