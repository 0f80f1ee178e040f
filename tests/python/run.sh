#!/usr/bin/env bash
# run.sh BUILD_DIR SHARED_DIR [PYTEST ARGS]: makes a wheel of that build, installs it in a virtual environment there, and
# runs the Python tests against it.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
[[ -x $build/venv/bin/pip ]] || python3 -m venv "$build/venv"
install() { "$build/venv/bin/pip" install --quiet --disable-pip-version-check "$@"; }
install --requirement "$root/tests/python/requirements.txt"
install --no-deps --force-reinstall "$root" --config-settings "cmake.define.SUNDOG_PREBUILT=$build"
export SUNDOG_BUILD_DIR=$build SUNDOG_SHARED_DIR=$2
exec "$build/venv/bin/python" -m pytest -q -p no:cacheprovider "$root/tests/python" "${@:3}"
