#!/usr/bin/env bash
# install_packages.sh GROUP...: installs whichever packages of these groups in packages.txt are missing.
set -euo pipefail
groups=$(IFS='|' && echo "$*")
read -rd '' -a packages < <(sed -En "s/^($groups): //p" "$(dirname "$0")/packages.txt") || true

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. The build needs the equivalents of: ${packages[*]}" >&2
  exit 0
fi

# shellcheck source=/dev/null
read -r family release name < <(source "${OS_RELEASE:-/etc/os-release}" && echo "${ID:-} ${VERSION_ID:-99} ${PRETTY_NAME:-}")
if [[ $family == debian && ${release%%.*} -lt 12 || $family == ubuntu && ${release%%.*} -lt 24 ]]; then
  echo "$name is too old: its GCC, CMake and OpenVDB are older than 12, 3.25 and 10, which sundog needs." \
    "Build on Debian 12, Ubuntu 24.04 or later, for example in a container." >&2
  exit 1
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if (($(id -u) != 0)); then
  command -v sudo >/dev/null || { echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2 && exit 1; }
  as_root=(sudo)
fi
echo "Installing${as_root:+ with sudo}: ${missing[*]}" >&2
# One unreachable source should not stop the others from being used.
"${as_root[@]}" apt-get update -qq >&2 || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
