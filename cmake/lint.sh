#!/usr/bin/env bash
# lint.sh BUILD_DIR: runs clang-tidy on all the project's code, from a build with CUDA whose tests have run.
# Release 22 skips the libraries' headers, and so takes a third of the time that 19 does.
set -euo pipefail
build=$1
root=$(dirname "$(realpath "$0")")/..
# clang cannot read GCC's precompiled header.
mkdir -p "$build/lint"
sed 's/-include [^ ]*cmake_pch\.hxx//' "$build/compile_commands.json" >"$build/lint/compile_commands.json"
mapfile -t sources < <(sed -n '/precompiled/d; s/^ *"file": "\(.*\.cpp\|.*\.cxx\)",\?$/\1/p' "$build/compile_commands.json")
# Boost 1.74, under OpenVDB, casts values to enums that cannot hold them, which clang refuses.
old_boost=(--extra-arg=-DBOOST_MPL_AUX_STATIC_CAST_HPP_INCLUDED
  '--extra-arg=-DBOOST_MPL_AUX_STATIC_CAST(T, value)=(__is_enum(T) ? T() : static_cast<T>(value))')
printf '%s\0' "${sources[@]}" "$root/renderer/no_cuda/no_cuda_backend.cpp" |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$build/lint" --config-file="$root/.clang-tidy" \
    --extra-arg=-Wno-error "${old_boost[@]}"

# pip builds the binding, so it is not among those commands.
python=$build/venv/bin/python
nanobind=$("$python" -m nanobind --include_dir)
printf '%s\0' "$root"/python/binding/*.cpp | xargs -0 -I{} -P "$(nproc)" clang-tidy-22 --quiet {} -- -std=c++20 -I"$root" \
  -I"$root/library/include" -isystem "$nanobind" -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')"

# clang cannot read this toolkit's own prelude, so kernels are read as C++ with stand-ins for it and for CUB.
toolkit=$(sed -n 's/^cccl_INCLUDE_DIR:PATH=//p' "$build/CMakeCache.txt")
printf '%s\0' "$root"/renderer/cuda/*.cu "$root"/renderer/checks/build/*.cu "$root"/benchmarks/peers/*.cu | xargs -0 -I{} -P "$(nproc)" clang-tidy-22 --quiet {} -- \
  -x cuda --cuda-host-only -nocudainc -nocudalib -Wno-unknown-cuda-version -std=c++20 -I"$root" -isystem "$root/cmake/lint_stubs" -isystem "$toolkit" -isystem "$toolkit/.." \
  -include "$root/cmake/lint_prelude.h"
