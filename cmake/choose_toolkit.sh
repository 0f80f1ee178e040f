#!/usr/bin/env bash
# choose_toolkit.sh FOLDER [portable]: prints the path of an nvcc that suits the driver, or with "portable" all drivers.
# If this machine has none, it installs one from conda-forge into FOLDER. CUDACXX is taken as it is.
set -euo pipefail
folder=$1

# nvidia-smi prints its errors where the answer belongs, and they have version numbers in them.
driver=$({ nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null || true; } |
  sed -En '1s/^([0-9]+)(\.[0-9]+)+$/\1/p')
newest=99
if [[ ${2:-} == portable ]] || ((${driver:-580} < 580)); then newest=12; fi
if ((${driver:-525} < 525)); then
  echo "NVIDIA driver $driver is too old: CUDA 12 needs 525 or later. sundog will render on the CPU." >&2
fi

suits() {
  local major minor
  read -r major minor < <("$1" --version 2>/dev/null | sed -En 's/.*release ([0-9]+)\.([0-9]+).*/\1 \2/p') || return 1
  ((major * 100 + minor >= 1208 && major <= newest))
}

needs="CUDA 12.8 or later"
if ((newest == 12)); then needs="CUDA 12.8 or 12.9, since CUDA 13 needs driver 580"; fi
make_do() {
  suits "$1" || echo "Using $1, but the GPU may not work with it: sundog needs $needs." >&2
  echo "$1"
  exit
}
[[ -z ${CUDACXX:-} ]] || make_do "$CUDACXX"

present=()
# shellcheck disable=SC2086 # the roots are a pattern
for nvcc in ${SUNDOG_LAST_NVCC:+"$SUNDOG_LAST_NVCC"} "$folder"/bin/nvcc "$folder"-*/bin/nvcc "$(command -v nvcc || true)" \
  ${CUDA_ROOTS:-/usr/local/cuda*}/bin/nvcc; do
  [[ -x $nvcc ]] || continue
  if suits "$nvcc"; then make_do "$nvcc"; fi
  present+=("$nvcc")
done

# Without a driver this may be a cluster's login node, and CUDA 12 suits more of the drivers that other nodes have.
release=12.8
if [[ -n $driver ]] && ((newest > 12)); then release=13.0; fi
for client in micromamba mamba conda; do
  command -v $client >/dev/null || continue
  echo "Installing the CUDA Toolkit $release from conda-forge into $folder-$release" >&2
  # Only NVIDIA's parts: the host compiler stays the system's, which its libraries were built with.
  $client create -y -q -p "$folder-$release" --override-channels -c conda-forge \
    cuda-version=$release cuda-nvcc-impl cuda-cudart-static libcurand-dev >&2 && make_do "$folder-$release/bin/nvcc"
  break
done
if ((${#present[@]} > 0)) && [[ ${2:-} != portable ]]; then make_do "${present[0]}"; fi
echo "sundog needs $needs. Install it (https://developer.nvidia.com/cuda-toolkit-archive) or micromamba, and run this again." >&2
exit 1
