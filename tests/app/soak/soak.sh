#!/usr/bin/env bash
# soak.sh PROGRAM_DIR DEVICE: the self-test, and a short seeded soak of the hostile scenes.
set -euo pipefail
sundog=$(realpath "$1")/sundog device=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$sundog" selftest --device "$device"
for command in selftest soak; do
  status=0
  SUNDOG_CHECKED_MODULE=./absent.so "$sundog" $command --device "$device" &>log || status=$?
  [[ $status == 1 ]]
  grep 'cannot load the checked kernels: ./absent.so' log
done
SUNDOG_CHECKED_MODULE=./absent.so "$sundog" render builtin:hostile:triangle --device "$device" --size 2x2 -q -o plain.png
"$sundog" soak --device "$device" --frames 468 --seed 1 --size 24x14 --report report.json --contact-sheet sheet.png
grep -q '"frames": 468,' report.json
grep -q '"faults": 0,' report.json
for counted in rays brute_force_rays dense_walk_rays compared_frames returns_to_first_pose edits deepest_stack \
  path march opacity mip iso voxels slice bricks orbit axis pole diagonal grazing distance; do
  grep -Eq "\"$counted\": [1-9]" report.json
done
test -s sheet.png
