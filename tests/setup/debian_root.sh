#!/usr/bin/env bash
# debian_root.sh RELEASE FOLDER: makes a bare Debian root, such as of trixie, gives it the README's prerequisites, and
# runs ./run and ./run test there in a fresh clone of HEAD. It needs root, debootstrap and micromamba.
set -euo pipefail
release=$1
root=$(realpath -m "$2")
project=$(realpath "$(dirname "$0")/../..")

[[ -e $root/usr/bin/git ]] || debootstrap --variant=minbase --include=ca-certificates,git "$release" "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
install "$(command -v micromamba)" "$root/usr/local/bin/"
# The root reaches the network as this machine does.
cp /etc/hosts /etc/resolv.conf "$root/etc/"
cp -r /usr/local/share/ca-certificates "$root/usr/local/share/"
chroot "$root" update-ca-certificates

rm -rf "$root/sundog"
git clone --quiet "$project" "$root/sundog"
# shellcheck disable=SC2016 # for the inner shell
unshare --mount sh -ec 'mount --rbind /proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" bash -ec "$1"' "$root" \
  'export PATH=/usr/local/bin:/usr/bin:/usr/sbin && unset CUDACXX && cd /sundog && ./run && test -s sundog.png && ./run test'
