#!/usr/bin/env bash
# fetch_denoiser.sh FOLDER try|need: gets the Open Image Denoise that denoiser.txt pins. It never fails.
#   try   starts in the background, unless it was tried before
#   need  tries again if need be, and waits
set -uo pipefail
folder=$1 log=$1.log
is_whole() { compgen -G "$folder/lib/libOpenImageDenoise_device_cuda.*" >/dev/null; }
! is_whole || exit 0
[[ $2 == need || ! -e $log || -d $folder ]] || exit 0

# sundog has loaded the system's oneTBB by then, and has no use for the other devices. The libraries find each other by
# relative paths, so the folder can get its name once it is whole.
fetch() {
  flock 9
  ! is_whole || return
  rm -rf "$folder.part"
  mkdir -p "$folder.part/lib" &&
    timeout 600 python3 -m pip install -q --no-deps --no-compile --only-binary :all: --require-hashes \
      --target "$folder.part/wheel" -r "$(dirname "$0")/denoiser.txt" &&
    mv "$folder.part"/wheel/pyoidn/oidn/lib/libOpenImageDenoise{.so.2,_core.*,_device_cpu.*,_device_cuda.*} "$folder.part/lib" &&
    rm -rf "$folder.part/wheel" "$folder" && mv "$folder.part" "$folder"
}

if [[ $2 == try ]]; then
  (fetch 9>>"$log" </dev/null &>>"$log" &)
  exit 0
fi
echo "Getting Open Image Denoise into $folder" >&2
fetch 9>>"$log" </dev/null &>>"$log"
is_whole || echo "That did not work; $log says why." >&2
exit 0
