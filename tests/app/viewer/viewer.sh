#!/usr/bin/env bash
# viewer.sh PROGRAMS DEVICE: drives the viewer's real window with xdotool, and checks what comes of it.
# PROGRAMS is the folder with sundog and sundog-view. It starts Xvfb, unless SUNDOG_DISPLAY names a display to use.
set -euo pipefail
sundog=$(realpath "$1")/sundog device=$2
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"

failed() {
  echo "FAILED: $1"
  cat viewer.log
  exit 1
}

# await WHAT COMMAND...
await() {
  for _ in {1..600}; do
    "${@:2}" && return
    sleep 0.05
  done
  failed "gave up waiting for $1"
}

title_is() { [[ $(xdotool getwindowname "$window") =~ $1 ]]; }
is_converged() { title_is '[^)] - sundog$'; }
find_window() { window=$(xdotool search --onlyvisible --name 'sundog$' 2>/dev/null); }
has_ended() { ! kill -0 "$viewer" 2>/dev/null; }
is_hidden() { ! xdotool search --onlyvisible --name 'sundog$' >/dev/null; }
point_at() { xdotool mousemove --window "$window" "$1" "$2"; }

start_viewer() {
  "$sundog" view "$@" --device "$device" --size 680x420 --ui-scale 1 --stats stats.json >viewer.out 2>viewer.log &
  viewer=$!
  await 'the window' find_window
  xdotool windowfocus --sync "$window"
  await 'the first image' is_converged
}

end_viewer() {
  await 'the viewer to end' has_ended
  wait "$viewer" || failed "the viewer's exit status is $?"
}

# answer KEYS NAME: gives a file dialog a name. The keys before it are a pause, in which it takes the focus.
answer() {
  xdotool key "$1" shift shift shift
  xdotool type "$2"
  xdotool key Return shift shift
}

# Saves the scene as NAME.json, and the finished image as NAME.png.
save() {
  answer ctrl+shift+s "$1.json"
  await "$1.json" title_is "^$1.json"
  await 'the image' is_converged
  answer ctrl+e "$1.png"
  await "$1.png" test -e "$1.png"
}

drag() {
  point_at "$1" "$2"
  xdotool mousedown 1
  for step in 1 2 3 4; do point_at $(($1 + $3 * step / 4)) $(($2 + $4 * step / 4)); done
  xdotool mouseup 1
}

# holds WHAT EXPRESSION: in Python, where scene(NAME) is a saved scene.
holds() {
  python3 -c "
import json, math, sys
scene = lambda name: json.load(open(name + '.json'))
eye = lambda name: scene(name)['camera']['eye']
distance = lambda name: math.dist(eye(name), scene(name)['camera']['target'])
sys.exit(not ($2))" || failed "$1"
}

# same_pixels A.png B.png: from the first chunk of pixels on, since the headers name the inputs.
same_pixels() {
  python3 -c "
import sys
first, second = (open(name, 'rb').read().split(b'IDAT', 1)[1] for name in sys.argv[1:])
sys.exit(first != second)" "$@"
}

renders_the_same() {
  "$sundog" render "$1.json" --device "$device" -q -o headless.png
  same_pixels headless.png "$1.png" || failed "$1.json renders to other pixels than the viewer saved"
}

touch viewer.log
if [[ -n ${SUNDOG_DISPLAY:-} ]]; then
  export DISPLAY=$SUNDOG_DISPLAY
else
  Xvfb -displayfd 3 -screen 0 1280x800x24 -nolisten tcp 3>display 2>xvfb.log &
  await 'Xvfb' test -s display
  DISPLAY=:$(<display)
  export DISPLAY
  openbox --startup "touch $scratch/managed" >/dev/null 2>&1 &
  await 'the window manager' test -e managed
fi

start_viewer builtin:cornell --spp 2 --max-depth 2
save start
drag 100 200 40 0
save orbited
holds 'dragging orbits' 'eye("orbited")[0] < eye("start")[0] - 1 and abs(distance("orbited") - distance("start")) < 1e-9'
xdotool click 4
save dollied
holds 'the wheel dollies' '0.8 < distance("dollied") / distance("orbited") < 0.9'

drag 100 60 0 200
save overturned
holds 'the camera goes over the pole' 'eye("overturned")[2] < 0 and scene("overturned")["camera"]["up"][1] < 0'
holds "the world's up stays" 'scene("overturned")["up"] == [0, 1, 0]'
renders_the_same overturned

# Select the tall box, turn to its material, and drag its red down.
xdotool key 0
save unedited
point_at 120 240
xdotool click 1 key shift shift
point_at 370 166
xdotool click 1 key shift shift
drag 440 406 -60 0
save edited
holds 'a material edit is saved' 'scene("edited")["edits"]["materials"][0]["color"][0] < 0.5'
same_pixels edited.png unedited.png && failed 'a material edit changes the image'
renders_the_same edited
xdotool key ctrl+z
save undone
same_pixels undone.png start.png || failed 'undo brings the first image back'
xdotool key ctrl+y

for size in '900 500' '1 1' '333 777' '40 600' '1001 31' '512 512' '1200 700' '97 89' '701 433'; do
  # shellcheck disable=SC2086
  xdotool windowsize "$window" $size sleep 0.05
done
for _ in 1 2 3; do
  if [[ -e managed ]]; then xdotool windowminimize "$window"; else xdotool windowunmap "$window"; fi
  await 'the window to hide' is_hidden
  if [[ -e managed ]]; then xdotool windowactivate "$window"; else xdotool windowmap "$window"; fi
  await 'the window to return' find_window
done
xdotool windowfocus --sync "$window"
save resized
holds 'the image follows the window' 'scene("resized")["render"]["size"][0] - scene("start")["render"]["size"][0] == 21'
renders_the_same resized

echo 'v 0 0 0
f 1 2 3' >broken.obj
answer ctrl+o broken.obj
await 'the error' grep -q 'error: .*broken.obj' viewer.log
sleep 0.3
xdotool key shift shift Return shift shift ctrl+c
await 'the command line' test -s viewer.out
PATH=$(dirname "$sundog"):$PATH bash -c "$(<viewer.out) --device $device -q -o copied.png"
same_pixels copied.png resized.png || failed 'after a failed load, the copied command line gives the same image'

xdotool key ctrl+z shift ctrl+q shift shift Escape shift shift
await 'an unsaved edit' title_is '\*'
has_ended && failed 'quitting asks before edits are lost'
xdotool key ctrl+q shift shift d
end_viewer
[[ $(grep -c 'through host memory' viewer.log) == $([[ $device == cpu ]] && echo 1 || echo 0) ]] ||
  failed 'the CPU says once that it copies, and a GPU shares its texture'

if [[ $device != cpu ]]; then
  for way in interop copy; do
    flags=()
    [[ $way == copy ]] && flags=(--no-interop)
    start_viewer builtin:showcase --spp 8 --no-panels "${flags[@]}"
    xwd -silent -id "$window" | tail -c $((680 * 420 * 4)) >$way.pixels
    xdotool key ctrl+q
    end_viewer
    holds "the way to the screen is $way" "scene('stats')['interop'] == ('$way' == 'interop')"
  done
  holds 'the screen shows a picture' 'len(set(open("copy.pixels", "rb").read())) > 200'
  cmp -s interop.pixels copy.pixels || failed 'interop and the host copy give the same pixels'
fi
"$sundog" soak --window --device "$device" --frames 26 --size 16x9 --report soak.json >viewer.log 2>&1 ||
  failed 'a soak in the window'
holds 'the soak went through the window' "scene('soak')['interop'] == ('$device' != 'cpu')"
echo 'passed'
