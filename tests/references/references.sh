#!/usr/bin/env bash
# references.sh PROGRAMS SHARED ROW DEVICE: renders a row of limits.tsv, and compares it with pbrt-v4's image. A row
# that is not here comes from SHARED/references. PROGRAMS is the folder with sundog and spectral_render.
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

# Prints the row's errors under a label, and fails if they are over its limits.
compare() {
  local errors verdict=within
  errors=$(python3 "$here/compare.py" "$image" "$reference" "$mean" "$block") || verdict=OVER
  printf '%-20s %-44s %s %s%% and %s%%\n' "$1" "$errors" $verdict "$mean" "$block"
  [[ $verdict == within ]]
}

# Renders the row with so many samples, and compares it.
attempt() {
  "$programs/sundog" render "$scene" --device "$device" --size "$size" --max-depth "$depth" --spp "$1" \
    --guiding "$guiding" -q -o "$image" --stats "$scratch/stats.json" || exit 1
  grep -q '"nonfinite_samples": 0' "$scratch/stats.json" || { echo "$name: non-finite samples" && exit 1; }
  compare "$name, $guiding" && return
  # This row's orange plastic differs between RGB and spectral transport (docs/accuracy.md). Rendered one band of
  # wavelengths at a time, it must meet the same limits.
  [[ $name == coffee ]] &&
    "$programs/spectral_render" "$scene" "$device" "${size%x*}" "${size#*x}" "$depth" "$1" "$image" &&
    compare "$name, in bands"
}

# The CPU takes minutes over the shared rows, so it guides only those that are here.
choices=(auto on)
[[ $device != cpu || $scenes == "$here" ]] || choices=(auto)
for guiding in "${choices[@]}"; do
  # Noise adds to the errors, so the CPU first tries to meet the same limits with a quarter of the samples.
  [[ $device == cpu ]] && attempt $((spp / 4)) && continue
  attempt "$spp"
done
