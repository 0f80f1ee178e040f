#!/usr/bin/env bash
# fetch_denoiser.sh FOLDER try|need: gets Open Image Denoise from conda-forge, if there is a conda client. It never fails.
#   try   starts in the background, unless it was tried before
#   need  tries again if need be, and waits
set -uo pipefail
folder=$1 log=$1.log
client=$(type -P micromamba mamba conda | head -n 1)
[[ ! -d $folder && -n $client ]] || exit 0
[[ $2 == need || ! -e $log ]] || exit 0

# sundog has loaded the system's libstdc++ and oneTBB by then, so conda's own would go unused. The libraries find each
# other by relative paths, so the folder can get its name once it is whole.
fetch() {
  flock 9
  [[ ! -d $folder ]] || return
  rm -rf "$folder.part"
  timeout 180 "$client" create -y -q -p "$folder.part" --override-channels -c conda-forge --no-deps 'openimagedenoise=2' &&
    mv "$folder.part" "$folder"
}

if [[ $2 == try ]]; then
  (fetch 9>>"$log" </dev/null &>>"$log" &)
  exit 0
fi
echo "Getting Open Image Denoise from conda-forge into $folder" >&2
fetch 9>>"$log" </dev/null &>>"$log"
[[ -d $folder ]] || echo "That did not work; $log says why." >&2
exit 0
