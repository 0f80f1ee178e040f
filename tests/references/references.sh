#!/usr/bin/env bash
# references.sh PROGRAMS SHARED ROW DEVICE: renders a row of limits.tsv, and compares it with pbrt-v4's image. A row
# that is not here comes from SHARED/references. PROGRAMS is the folder with sundog.
set -euo pipefail
programs=$1 shared=$2 name=$3 device=$4
here=$(dirname "$0")
# shellcheck source=tests/support/shared.sh
source "$here/../support/shared.sh"

if row=$(grep "^$name"$'\t' "$here/limits.tsv"); then
  scenes=$here reference=$here/images/$name.pfm
else
  scenes=$shared reference=$shared/references/$name.pfm
  require_shared "$reference"
  row=$(grep "^$name"$'\t' "$shared/references/limits.tsv")
fi
IFS=$'\t' read -r _ scene size depth spp mean block <<<"$row"
scene=$scenes/$scene
[[ $scenes == "$here" ]] || require_shared "$shared/data"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
image=$scratch/image.pfm

# Renders the row with so many samples and these flags, prints its errors, and fails if they are over its limits.
attempt() {
  local errors verdict=within
  "$programs/sundog" render "$scene" --device "$device" --size "$size" --max-depth "$depth" --spp "$@" \
    -q -o "$image" --stats "$scratch/stats.json" || exit 1
  grep -q '"nonfinite_samples": 0' "$scratch/stats.json" || { echo "$name: non-finite samples" && exit 1; }
  errors=$(python3 "$here/compare.py" "$image" "$reference" "$mean" "$block") || verdict=OVER
  printf '%-40s %-44s %s %s%% and %s%%\n' "$name ${*:2}" "$errors" $verdict "$mean" "$block"
  [[ $verdict == within ]]
}

shares=(4 2)
case $name in direct | diffuse | lights | coated | textured | coffee | kitchen) shares=(8 4 2) ;; esac
check() {
  # Noise adds to the errors, so the CPU first tries to meet the same limits with fewer samples.
  for share in "${shares[@]}"; do [[ $device == cpu ]] && attempt $((spp / share)) "$@" && return; done
  attempt "$spp" "$@"
}

# The CPU takes minutes over the shared rows, so it guides only those that are here.
choices=(auto on)
[[ $device != cpu || $scenes == "$here" ]] || choices=(auto)
# This row's orange plastic is another colour in RGB: see docs/accuracy.md.
for guiding in "${choices[@]}"; do [[ $name == coffee ]] || check --guiding "$guiding"; done
mean=1
case $name in instances | veach-mis | veach-ajar) shares=(2) ;; esac  # a quarter is too noisy
[[ $device != cpu ]] || choices=(auto)
for guiding in "${choices[@]}"; do check --guiding "$guiding" --spectral; done
