#!/usr/bin/env bash
# bench_volumes.sh SUNDOG PEER SHARED: the volume parts of peers/benchmark.py, on a GPU. PEER is nanovdb-cloud.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ln -s "$(realpath "$(command -v "$2")")" "$scratch/nanovdb-cloud"
PATH=$scratch:$PATH "$(dirname "$0")/peers/benchmark.py" --sundog "$1" --shared "$3" --out "$scratch" --parts volumes grids
