#!/usr/bin/env bash
# make_wheels.sh BUILD_DIR [VERSION...]: writes self-contained wheels of a finished build into it, for these versions of
# Python. The one for 3.12 uses the stable ABI, and serves all later ones. A conda client fetches a missing Python.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
versions=("${@:2}")
((${#versions[@]} > 0)) || versions=(3.10 3.11 3.12)
work=$build/wheels
rm -rf "$work"/{raw,repaired}

find_python() {
  local python client
  for python in "python$1" "$work/conda-$1/bin/python" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$1".*/bin/python; do
    "$python" -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null &&
      echo "$python" && return
  done
  for client in micromamba mamba conda; do
    command -v $client >/dev/null || continue
    $client create -y -q -p "$work/conda-$1" --override-channels -c conda-forge "python=$1" >&2
    echo "$work/conda-$1/bin/python" && return
  done
  echo "A wheel for Python $1 needs that Python with its headers, or micromamba." >&2
  return 1
}

for version in "${versions[@]}"; do
  python=$(find_python "$version")
  "$python" -m venv "$work/$version"
  "$work/$version/bin/pip" wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$work/raw" "$root" \
    --config-settings "cmake.define.SUNDOG_PREBUILT=$build"
done
tools=$work/${versions[-1]}/bin
"$tools/pip" install --quiet --disable-pip-version-check auditwheel patchelf wheel
PATH=$tools:$PATH auditwheel repair --wheel-dir "$work/repaired" "$work"/raw/*.whl 2>"$work/log" ||
  { cat "$work/log" >&2 && exit 1; }

# The libraries go with their licences. auditwheel has listed their packages.
for wheel in "$work"/repaired/*.whl; do
  rm -rf "$work/unpacked"
  "$tools/wheel" unpack --dest "$work/unpacked" "$wheel" >/dev/null
  info=("$work"/unpacked/*/*.dist-info)
  grep -o 'pkg:deb/[^@]*' "${info[0]}/sboms/auditwheel.cdx.json" | sed 's|.*/||; s/%2B/+/g' | sort -u |
    xargs -I{} cp /usr/share/doc/{}/copyright "${info[0]}/licenses/{}"
  "$tools/wheel" pack --dest-dir "$build" "$work"/unpacked/* >/dev/null
done
du -h "$build"/*.whl
