#!/usr/bin/env bash
# choices.sh SOURCE_DIR CMAKE: the choice of toolkit and of GPU architectures, with stand-ins for NVIDIA's programs.
set -euo pipefail
root=$1 cmake=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

program() { mkdir -p "$(dirname "$1")" && printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
expect() { [[ $1 == "$2" ]] || { echo "line ${BASH_LINENO[0]}: got '$1', expected '$2'" && exit 1; }; }
toolkit() { program "$1/bin/nvcc" "echo 'Cuda compilation tools, release $2, V$2.1'"; }
# shellcheck disable=SC2016 # for the stand-in
program bin/nvidia-smi 'printf "$ANSWER\n"'
for name in bash sed mkdir cp; do ln -s "$(command -v $name)" bin/; done
mismatch='Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 550.95'

choose() { env -i PATH="$scratch/bin" CUDA_ROOTS='cuda-*' ANSWER="$1" "$root/cmake/choose_toolkit.sh" own "${@:2}"; }
toolkit cuda-a 12.4
toolkit cuda-b 13.0
expect "$(choose 580.95.05)" cuda-b/bin/nvcc
expect "$(choose "$mismatch")" cuda-b/bin/nvcc
choose 550.54.15 2>&1 | grep 'needs CUDA 12.8 or 12.9'
toolkit download 12.8
# shellcheck disable=SC2016 # for the stand-in
program bin/micromamba 'cp -r download "$5"'
expect "$(choose 535.1)" own-12.8/bin/nvcc
rm -r own-12.8 bin/micromamba
toolkit cuda-c 12.9
expect "$(choose 575.57.08)" cuda-c/bin/nvcc
expect "$(choose 580.95.05 portable)" cuda-c/bin/nvcc

program nvcc 'printf "sm_100\nsm_120\nsm_70\nsm_75\nsm_80\nsm_90\n"'
echo "include(\"$root/cmake/gpu_architectures.cmake\")
sundog_gpu_architectures(found ./nvcc)
message(\"\${found}\")" >architectures.cmake
architectures() { PATH=$scratch/bin:$PATH ANSWER=$1 "$cmake" -P architectures.cmake 2>&1; }
expect "$(architectures '9.0\n8.0\n9.0\n7.0')" '90;80'
expect "$(architectures "$mismatch")" ''
expect "$(architectures 'NVML library version: 8.0')" ''
expect "$(architectures 10.3)" 100-virtual
expect "$(architectures 14.0)" 120-virtual

if command -v apt-get >/dev/null; then
  for release in 'ID=ubuntu VERSION_ID=22.04' 'ID=debian VERSION_ID=11'; do
    echo "$release" >os-release
    if OS_RELEASE=./os-release "$root/cmake/install_packages.sh" none 2>log; then exit 1; fi
    grep 'too old' log
  done
  echo 'ID=ubuntu VERSION_ID=24.04' >os-release
  OS_RELEASE=./os-release "$root/cmake/install_packages.sh" none
fi
