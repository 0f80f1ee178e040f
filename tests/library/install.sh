#!/usr/bin/env bash
# install.sh BUILD CMAKE: installs, moves the prefix, and then uses the program, its completion and the library.
set -euo pipefail
build=$1 cmake=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
failed() { echo "FAILED: $1" >&2 && exit 1; }

for component in program library; do "$cmake" --install "$build" --prefix "$PWD/first" --component $component >/dev/null; done
prefix="$PWD/moved prefix"
mv first "$prefix"

"$cmake" -S "$prefix/share/doc/sundog/examples/orbit" -B orbit -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
"$cmake" --build orbit >/dev/null
"$prefix/bin/sundog" soak builtin:hostile:triangle --device cpu --frames 1 -q
# The program and the library each find a sundog-read, and leave the large libraries to it.
objdump -p "$prefix/bin/sundog" "$prefix"/lib*/libsundog.so | grep -E 'NEEDED.*(openvdb|teem|nifti|draco)' &&
  failed 'only the helper links the libraries that it runs'
"$prefix/bin/sundog" convert builtin:cloud:16 cloud.vdb -q
orbit/orbit cloud.vdb 8 1 >/dev/null
[[ -s orbit-3.png && -s orbit-3.depth.exr ]] || failed 'the example writes its files'
orbit/orbit builtin:cornell 12 2 >/dev/null
"$prefix/bin/sundog" render builtin:cornell --size 12x12 --spp 2 --transparent --aov depth -q -o program.png
cmp orbit-0.png program.png || failed 'the library and the program give the same image'
cmp orbit-0.depth.exr program.depth.exr || failed 'the library and the program give the same depth'
orbit/orbit missing.obj 2>error.log && failed 'a missing file is an error'
grep -q '^orbit: missing.obj' error.log || failed 'an error reaches the program as an exception'

"$cmake" -S "$prefix/share/doc/sundog/examples/flag" -B flag -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
"$cmake" --build flag >/dev/null
flag/flag 12 1
if [[ ! -s flag-2-1.png ]] || cmp -s flag-1-1.png flag-2-1.png; then failed 'the flag waves'; fi

# shellcheck disable=SC1091
source "$prefix/share/bash-completion/completions/sundog"
completes() {
  local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS COMP_CWORD
  read -ra COMP_WORDS <<<"${1}x"
  # shellcheck disable=SC2034
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _sundog || true
  [[ ${COMPREPLY[*]} == "$2" ]] || failed "'$COMP_LINE' at $COMP_POINT completes to '${COMPREPLY[*]}', not '$2'"
}
completes 'sundog ren' render
completes 'sundog render a.obj --den' '--density-scale --denoise'
completes 'sundog render a.obj --tone-map a' 'agx aces'
completes 'sundog render a.obj --aov depth,n' 'depth,normal'
completes 'sundog info a.obj --js' --json

for flag in $("$prefix/bin/sundog" render --help | grep -oE '^  (-.,)?--[a-z-]+' | grep -oE -- '--[a-z-]+'); do
  grep -qF -- "${flag//-/\\-}" "$prefix/share/man/man1/sundog.1" || failed "the man page has $flag"
done
echo passed
