#!/usr/bin/env bash
# viewer.sh SUNDOG MOVE INPUT [FLAGS...]: prints the viewer's --stats for five seconds of movement at 1920x1080 and depth
# 8, on the current display, which needs to be that large. MOVE is `orbit`, or X,Y: the pixel of a part's middle, at
# which it is selected and dragged.
set -euo pipefail
stats=$(mktemp)
trap 'rm -f "$stats"' EXIT
x=960 y=540 choose=()
if [[ $2 != orbit ]]; then
  x=${2%,*} y=${2#*,}
  choose=(click 1 sleep 1)
fi
launched=$(date +%s%N)
"$1" view "${@:3}" --device cuda --size 1920x1080 --max-depth 8 --no-panels --quiet --stats "$stats" &
until window=$(xdotool search --name ' - sundog$'); do kill -0 $!; done
echo "$3: the scene is in the window $((($(date +%s%N) - launched) / 1000000)) ms after the launch"
moves=()
for step in {1..1200}; do  # to and fro, which orbits by about 16 degrees each way
  phase=$(((step + 50) % 200))
  moves+=(mousemove $((x - 100 + 2 * (phase < 100 ? phase : 200 - phase))) "$y" sleep 0.004)
done
xdotool windowfocus --sync "$window" sleep 1 mousemove "$x" "$y" "${choose[@]}" mousedown 1 "${moves[@]}" \
  mousemove $((x + 50)) "$y" mouseup 1 sleep 0.2
title=$(xdotool getwindowname "$window")
xdotool key ctrl+z ctrl+q
wait
[[ $2 == orbit || $title == *'*'* ]] || { echo "Nothing was dragged at $2." >&2 && exit 1; }
echo "${*:2} $(tr -d ' \n' <"$stats")"
