#!/usr/bin/env bash
# find.sh PROGRAM_DIR DEVICE: wakes each planted bug in turn, and requires the soak or the self-test to find it.
set -euo pipefail
programs=$(realpath "$1") device=$2
export SUNDOG_CHECKED_MODULE=$programs/libsundog-planted.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS TEXT BUG ARGUMENTS...
expect() {
  local status=0
  SUNDOG_PLANTED=$3 "$programs/sundog-planted" "${@:4}" >log 2>&1 || status=$?
  if [[ $status != "$1" ]] || ! grep -Eq "$2" log; then
    cat log
    echo "FAILED: $3, ${*:4}: expected status $1 and /$2/, got $status"
    exit 1
  fi
  echo "$3, $4: $(grep -E -m1 "$2" log)"
}

field() { sed -n "s/^ *\"$1\": \"\\?\\([^\",]*\\).*/\\1/p" "$2" | head -n1; }

# soak_finds BUG KINDS ARGUMENTS...: within 500 frames, with a report, and with a replay file that shows it again.
soak_finds() {
  rm -rf faults
  expect 3 'fault in frame' "$1" soak --device "$device" --frames 500 --report report.json --faults faults "${@:3}"
  [[ $(field faults report.json) == 1 && $(field kind report.json) =~ ^($2)$ ]]
  replay=$(field replay report.json)
  expect 3 'fault in frame' "$1" soak --device "$device" --replay "$replay" --report again.json
  [[ $(field kind again.json) == $(field kind report.json) ]]
}

soak_finds walk cell
[[ -s $(field image report.json) && $(field message again.json) == $(field message report.json) ]]
[[ $(grep -A2 '"pixel"' again.json) == $(grep -A2 '"pixel"' report.json) ]]
expect 3 'outside its grid' walk soak --device cpu --replay "$replay"
expect 0 'No fault in 1 frame' none soak --device "$device" --replay "$replay"
soak_finds child ray builtin:cornell --mode opacity
soak_finds skip walk builtin:hostile:faces --mode bricks
soak_finds stall stall builtin:hostile:faces
soak_finds stray index builtin:cornell
soak_finds nan nonfinite builtin:hostile:tiny
soak_finds negative negative builtin:hostile:triangle
soak_finds dim builds builtin:hostile:triangle
soak_finds leak memory builtin:hostile:triangle
soak_finds crash 'crash|device' builtin:hostile:triangle
expect 3 'FAILED +traversal at full depth, instanced: the traversal stack overflows' none selftest --device "$device"
expect 3 'FAILED +traversal at full depth:' child selftest --device "$device"
expect 3 'FAILED +scan and compaction, 32 of 8000000' sum selftest --device "$device"
expect 3 'FAILED +64-bit index' index selftest --device "$device"

# A replay finds its input from another folder, whatever bytes are in its name.
mkdir elsewhere
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >$'caf\xe9.obj'
soak_finds crash 'crash|device' $'caf\xe9.obj'
(cd elsewhere && expect 3 'fault in frame' crash soak --device "$device" --replay "../$replay" && test -s soak-fault-*.json)

if [[ $device == cpu ]]; then
  soak_finds drift repeat builtin:hostile:triangle
  soak_finds hang hang builtin:hostile:triangle --timeout 2
  expect 0 '; [1-9][0-9]* outliers' slow soak builtin:hostile:triangle --device cpu --frames 200 --mode path --size 4x4
else
  soak_finds none launch builtin:hostile:identical --timeout 0.2
  expect 1 'fails the self-test.*Update the NVIDIA driver' sum render builtin:hostile:triangle --device "$device"
fi
