#!/usr/bin/env bash
# bench_volumes.sh SUNDOG PEER SHARED: the volume figures of docs/performance.md, on a GPU. PEER is nanovdb-cloud, and
# SHARED has the two public grids and `compare`. Each of sundog's figures is the median of three runs.
set -euo pipefail
sundog=$1 peer=$2 shared=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

field() { tr -d '\n' | sed -E "s/.*\"$1\": *(\[[^]]*\]|[^,}]*).*/\1/"; }

# median KEY ARGUMENTS...: renders to ours.pfm, and prints that figure of --stats.
median() {
  for _ in 1 2 3; do
    "$sundog" render "${@:2}" --device cuda --size 1920x1080 -q -o "$scratch/ours.pfm" --stats "$scratch/stats.json"
    field "$1" <"$scratch/stats.json"
    echo
  done | sort -g | sed -n 2p
}

# beside_peer GRID EXTINCTION PEER_MODE OUR_MODE
beside_peer() {
  local figures target theirs ours
  figures=$("$peer" "$3" "$1" "$2" 1920 1080 16 "$scratch/theirs.pfm")
  target=$(field target <<<"$figures")
  cat >"$scratch/scene.json" <<JSON
{"version": 1,
 "camera": {"eye": ${target%,*}, $(field eye_z <<<"$figures")], "target": $target, "fov": 30, "left_handed": true},
 "render": {"max_depth": 128, "filter": "box"},
 "environment": {"color": 0.1},
 "lights": [{"type": "distant", "direction": [-1, -2, 1], "intensity": 3}],
 "objects": [{"file": "$(realpath "$1")", "medium": {"extinction": $2, "albedo": 0.99, "anisotropy": 0.8}}]}
JSON
  theirs=$(field msamples_s <<<"$figures")
  ours=$(median msamples_s "$scratch/scene.json" --mode "$4" --spp 16)
  printf '%-26s %-8s %7.1f against %7.1f million samples a second: %5.2f times; ' "$(basename "$1")" "$4" "$ours" "$theirs" \
    "$(awk "BEGIN { print $ours / $theirs }")"
  # At 16 samples, noise alone is over the limits.
  "$peer" "$3" "$1" "$2" 320 180 1024 "$scratch/theirs.pfm" >/dev/null
  "$sundog" render "$scratch/scene.json" --mode "$4" --device cuda --size 320x180 --spp 1024 -q -o "$scratch/ours.pfm"
  python3 "$shared/references/compare" "$scratch/ours.pfm" "$scratch/theirs.pfm" || echo 'THE IMAGES DIFFER'
}

for millions in 20 50 100 200; do
  cloud=$scratch/cloud_${millions}M.nvdb
  "$sundog" convert "builtin:cloud:${millions}M" "$cloud" -q
  printf '%s voxels: loaded in %.2f s, ' "$("$sundog" info "$cloud" --json | field active_voxels)" \
    "$(median load_s "$cloud" --mode opacity --spp 1)"
  echo "$(field scene_bytes <"$scratch/stats.json") bytes"
done
for modes in 'path path' 'march opacity'; do
  read -r their_mode our_mode <<<"$modes"
  beside_peer "$shared/data/volumes/wdas_cloud_sixteenth.nvdb" 0.25 "$their_mode" "$our_mode"
  beside_peer "$shared/data/volumes/teapot_cloud.nvdb" 50 "$their_mode" "$our_mode"
  beside_peer "$cloud" 42 "$their_mode" "$our_mode"
done
for input in builtin:cloud:200M "$cloud"; do
  echo "$(basename "$input"), march, one sample a pixel: $(median render_s "$input" --mode march --spp 1) s"
done
