#!/usr/bin/env bash
# fetch_usd.sh FOLDER: gets Pixar's OpenUSD for the Python that reads USD files, unless that has it. It never fails.
set -uo pipefail
python=${SUNDOG_PYTHON:-python3}
! PYTHONPATH=$1${PYTHONPATH:+:$PYTHONPATH} "$python" -c 'import sys; del sys.path[0]; import pxr.Tf' 2>/dev/null || exit 0
echo "Getting OpenUSD into $1" >&2
part=$(mktemp -d "$1.XXXXXX")
"$python" -m pip install -q --disable-pip-version-check --no-deps --only-binary :all: --target "$part" usd-core==26.11 >&2 &&
  rm -rf "$1" && chmod 755 "$part" && mv -T "$part" "$1"
rm -rf "$part"
exit 0
