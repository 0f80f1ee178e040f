#!/usr/bin/env bash
# denoising.sh BUILD FOLDER INPUT [FLAG...]: fails unless 16 samples, denoised, have a lower relative mean squared error
# than 256 raw ones. Images that FOLDER has already are used as they are, so they can come from several machines.
set -euo pipefail
build=$1 folder=$2
scene=("${@:3}")
mkdir -p "$folder"
render() { [[ -e $folder/$1.exr ]] || "$build/sundog" render "${scene[@]}" -o "$folder/$1.exr" "${@:2}"; }

render reference --spp "${REFERENCE_SPP:-16384}" --seed 1
render raw-256 --spp 256
render denoised-16 --spp 16 --denoise
"$build/bench_image_error" "$folder"/{reference,raw-256,denoised-16}.exr |
  awk '{ print; error[NR] = $2 } END { exit !(NR == 2 && error[2] < error[1]) }'
