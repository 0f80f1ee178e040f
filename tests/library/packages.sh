#!/usr/bin/env bash
# packages.sh REPOSITORY [BUILD]: builds the packages from a clone, deletes the clone, and renders with each of them.
# With BUILD it checks the packages that are there. It installs and removes the .deb, so run it as root on a machine
# that can spare one. With cuobjdump on the PATH it also checks the GPU architectures.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed() { echo "FAILED: $1" >&2 && exit 1; }

if (($# > 1)); then
  cp "$2"/*.deb "$2"/*.tar.gz "$scratch"
else
  git clone -q "file://$(realpath "$1")" "$scratch/clone"
  "$scratch/clone/run" package
  cmake --install "$scratch/clone/build-package" --prefix "$scratch/prefix" >/dev/null
  mv "$scratch"/clone/build-package/*.{deb,tar.gz} "$scratch"
  rm -rf "$scratch/clone"
fi
cd "$scratch"
mkdir elsewhere unpacked
renders() {
  (cd elsewhere && "$1" render builtin:showcase --size 160x90 --spp 4 -o "$2.png") || failed "$2 renders"
  "$1" convert builtin:cloud:16 "elsewhere/$2.vdb" -q || failed "$2 finds its helper"
  for image in elsewhere/*.png; do cmp "$image" "elsewhere/$2.png" || failed "$2 gives the same image"; done
}

[[ ! -d prefix ]] || renders "$PWD/prefix/bin/sundog" prefix

tar -xf ./*.tar.gz -C unpacked --strip-components=1
renders "$PWD/unpacked/bin/sundog" tarball
ldd unpacked/bin/sundog{,-read} unpacked/lib/sundog/sundog-read | grep '=>' | grep -v "$PWD/unpacked" | grep -Ev 'lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so' &&
  failed 'the tarball needs only the C and C++ runtimes'

dpkg-deb --field sundog_*.deb Depends | grep -Ei 'glfw|libx11|libgl1|opengl' && failed 'the program needs no display'
apt-get install -y -qq --no-install-recommends ./*.deb >/dev/null
trap 'dpkg --purge sundog-viewer libsundog-dev sundog >/dev/null; rm -rf "$scratch"' EXIT
renders /usr/bin/sundog deb

if command -v cuobjdump >/dev/null; then
  native=$(cuobjdump --list-elf /usr/bin/sundog | grep -oE 'sm_[0-9]+' | sort -uV | xargs)
  echo "Native code: $native"
  [[ $native == 'sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120' ]] || failed 'every architecture has native code'
  [[ $(cuobjdump --list-ptx /usr/bin/sundog) == *.ptx* ]] || failed 'there is PTX'
else
  echo 'The architectures were not checked: there is no cuobjdump.'
fi
du -h ./*.deb ./*.tar.gz
echo passed
