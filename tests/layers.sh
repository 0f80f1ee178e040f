#!/usr/bin/env bash
# layers.sh SOURCE_DIR: checks that includes point one way, in every folder.
#
#   core <- bvh, materials, volume <- scene <- shaders <- renderer <- session <- app
#                                     scene <- formats, assets     <- session <- library <- python
set -euo pipefail
cd "$1"
scene='core bvh materials volume scene'
session="$scene shaders renderer formats assets session"
# Each folder may also include from itself.
declare -A may_use=(
  [core]='' [bvh]=core [materials]=core [volume]=core [scene]=$scene
  [formats]=$scene [assets]=$scene [shaders]=$scene [renderer]="$scene shaders" [session]=$session
  [app]=$session [library]="$session sundog" [python]=sundog [examples]=sundog [cmake]=''
  [benchmarks]="$session sundog" [tests]="$session sundog library app"
)
status=0
complain() { [[ -z $2 ]] || { printf '%s:\n%s\n' "$1" "$2" && status=1; }; }
# search PATTERN FOLDER: in C++ and CUDA files.
search() { grep -rnE --include='*.'{h,hpp,cpp,cu,cuh} "$@" || true; }

include='#\s*include\s*'
folders=$(IFS='|' && echo "${!may_use[*]}")
for folder in *; do
  [[ -d $folder && $folder != build* && ! -e $folder/CMakeCache.txt ]] || continue
  if [[ ! -v may_use[$folder] ]]; then
    complain "$folder has no place among the layers" "$(search -l '' "$folder")"
    continue
  fi
  # A quoted path starts at the root. Brackets are for libraries, and for the installed headers in sundog/.
  allowed="$folder ${may_use[$folder]}"
  allowed=${allowed% }
  complain "$folder may include only from: $allowed" \
    "$(search "^\s*$include(\"|<($folders|sundog|\.\.)/)" "$folder" | grep -Ev "${include}[\"<](${allowed// /|})/")"
  complain 'A path goes through ..' "$(search "^\s*${include}[\"<].*\.\./" "$folder")"
  complain 'Only app/cli may know CLI11' "$(search '<CLI/|\bCLI::|namespace CLI\b' "$folder" | grep -v '^app/cli/')"
done
complain 'The installed headers may include only each other and the standard library' \
  "$(search "^\s*$include" library/include | grep -Ev "$include(<[a-z_]+>|[\"<]sundog/)")"
exit $status
