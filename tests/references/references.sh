#!/usr/bin/env bash
# references.sh PROGRAMS SHARED DEVICE [NAME...]: renders the rows of SHARED/references/limits.tsv and compares them
# with pbrt-v4's images. PROGRAMS is the folder with sundog and spectral_render.
# Exits 77, which CTest counts as skipped, if the images or the device are not there.
set -euo pipefail
programs=$1 shared=$2 device=$3
shift 3
if [[ ! -f $shared/references/limits.tsv ]]; then
  echo "skipped: $shared has no reference images"
  [[ -z ${SUNDOG_REQUIRE_SHARED:-} ]] && exit 77
  exit 1
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
image=$scratch/image.pfm

# Prints the row's errors under a label, and fails if they are over its limits.
compare() {
  local errors verdict=within
  errors=$(python3 "$shared/references/compare" "$image" "$shared/references/$name.pfm" "$mean" "$block") || verdict=OVER
  printf '%-18s %-44s %s %s%% and %s%%\n' "$1" "$errors" $verdict "$mean" "$block"
  [[ $verdict == within ]]
}

# Renders the row with so many samples, and compares it.
attempt() {
  "$programs/sundog" render "$shared/$scene" --device "$device" --size "$size" --max-depth "$depth" --spp "$1" \
    -q -o "$image" --stats "$scratch/stats.json" || exit 1
  grep -q '"nonfinite_samples": 0' "$scratch/stats.json" || { echo "$name: non-finite samples" && exit 1; }
  compare "$name" && return
  # This row's orange plastic differs between RGB and spectral transport (docs/accuracy.md). Rendered one band of
  # wavelengths at a time, it must meet the same limits.
  [[ $name == coffee ]] &&
    "$programs/spectral_render" "$shared/$scene" "$device" "${size%x*}" "${size#*x}" "$depth" "$1" "$image" &&
    compare "$name, in bands"
}

failures=0 rows=0
while IFS=$'\t' read -r name scene size depth spp mean block; do
  [[ $# == 0 || " $* " == *" $name "* ]] || continue
  [[ " ${SUNDOG_SKIP_REFERENCES:-} " != *" $name "* ]] || { echo "$name: left out" && continue; }
  rows=$((rows + 1))
  # Noise adds to the errors, so the CPU first tries to meet the same limits with a quarter of the samples.
  [[ $device == cpu ]] && attempt $((spp / 4)) && continue
  attempt "$spp" || failures=$((failures + 1))
done < <(tail -n +2 "$shared/references/limits.tsv")
((rows > 0 && failures == 0))
