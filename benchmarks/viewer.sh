#!/usr/bin/env bash
# viewer.sh SUNDOG INPUT...: orbits each input at 1920x1080 and depth 8 on the current display, which needs to be
# that large, and prints the viewer's --stats.
set -euo pipefail
stats=$(mktemp)
trap 'rm -f "$stats"' EXIT
for input in "${@:2}"; do
  launched=$(date +%s%N)
  "$1" view "$input" --device cuda --size 1920x1080 --max-depth 8 --no-panels --stats "$stats" 2>/dev/null &
  until window=$(xdotool search --name ' - sundog$'); do kill -0 $!; done
  echo "$input: the scene is in the window $((($(date +%s%N) - launched) / 1000000)) ms after the launch"
  moves=()
  for step in {1..1200}; do  # to and fro, by about 16 degrees each way
    phase=$((step % 200))
    moves+=(mousemove $((860 + 2 * (phase < 100 ? phase : 200 - phase))) 540 sleep 0.004)
  done
  xdotool windowfocus --sync "$window" sleep 1 mousemove 960 540 mousedown 1 "${moves[@]}" mouseup 1 key ctrl+q
  wait
  echo "$input $(tr -d ' \n' <"$stats")"
done
