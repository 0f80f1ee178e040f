#!/usr/bin/env bash
# jobs.sh PROGRAM_DIR DEVICE [SEED]: renders that are killed and resumed, or split and merged, against plain ones.
set -euo pipefail
sundog=$(realpath "$1")/sundog device=$2
RANDOM=${3:-1}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO"; tail -n 20 log' ERR
cd "$scratch"
touch log

# Enough work for a kill to land in the middle of it.
if [[ $device == cpu ]]; then size=32x24 spp=126 views=(--size 24x24 --spp 8); else size=640x360 spp=1022 views=(--spp 256); fi

mkdir -p models/a models/b
for i in 1 2 3; do
  printf 'v 0 0 0\nv %s 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n' "$i" >"models/a/$i.obj"
  sed 's/v 0 2 0/v 1 1 1/' "models/a/$i.obj" >"models/b/$i.obj"
done
echo 'not a model' >models/broken.glb
echo 'nor this' >models/b/broken.glb
render=("$sundog" render builtin:cornell --device "$device" --size "$size" --seed 5 --transparent --aov 'alpha,depth,normal')
batch=("$sundog" batch models --device "$device" "${views[@]}" --views 3 --aov depth)

# ends_with STATUS COMMAND...
ends_with() {
  local status=0
  "${@:2}" 2>>log || status=$?
  [[ $status == "$1" ]]
}
# await PID COMMAND...: until the command succeeds or the process is gone.
await() { until "${@:2}" || ! kill -0 "$1" 2>/dev/null; do sleep 0.002; done; }
pause() { sleep "0.0$((RANDOM % 3))$((RANDOM % 10))"; }
is_newer() { [[ $1 -nt $2 ]]; }
has_new_model() { [[ -n $(find "$1" -name '0*' -newer mark -print -quit 2>/dev/null) ]]; }
worker_of() { grep -ls "^[0-9]* (sundog-worker) [^Z] $1 " /proc/[0-9]*/stat | cut -d/ -f3; }
has_ended() { ! grep -qs '(sundog-worker) [^Z]' "/proc/$1/stat"; }

# four_ranks COMMAND...: as by default, mpirun ends all ranks when one exits with a failure.
four_ranks() {
  if command -v mpirun >/dev/null; then
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
      OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo \
      PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
      mpirun -n 4 "$@" >>log 2>&1
  else
    echo "There is no mpirun here, so Open MPI's variables are set by hand."
    local rank ranks=() worst=0
    for rank in 0 1 2 3; do
      OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=$rank "$@" 2>>log &
      ranks+=($!)
    done
    for rank in "${ranks[@]}"; do wait "$rank" || worst=$?; done
    return $worst
  fi
}

mkdir plain resumed merged
"${render[@]}" --spp "$spp" -o plain/out.exr 2>>log

stopped=0
for signal in KILL TERM KILL KILL TERM KILL; do
  touch mark
  "${render[@]}" --spp "$spp" -o resumed/out.exr --checkpoint resumed/saved --checkpoint-every 0.005 --resume 2>>log &
  await $! is_newer resumed/saved mark
  ((stopped == 0)) || pause
  kill "-$signal" $! 2>/dev/null || true
  wait $! 2>/dev/null || stopped=$((stopped + 1))
done
((stopped > 0))
"${render[@]}" --spp "$spp" -o resumed/out.exr --checkpoint resumed/saved --resume --threads 1 --bvh fast 2>>log
cp resumed/saved before
ends_with 1 "${render[@]}" --spp "$spp" --max-depth 3 --checkpoint resumed/saved --resume -o other.exr
grep -q -- '--max-depth is .* there and 3 here' log
cmp before resumed/saved
rm resumed/saved
diff -r plain resumed
echo "A render that was stopped $stopped times is identical."

four_ranks "${render[@]}" --spp "$spp" -o part.film --shard auto
ends_with 1 "$sundog" merge part.{0,1,1,3}-of-4.film -o merged/out.exr
grep -q 'part 1/4 is doubled' log
grep -q 'part 2/4 is missing' log
"$sundog" merge part.{3,1,0,2}-of-4.film -o merged/out.exr 2>>log
diff -r plain merged
echo "Four ranks, merged, are identical."

mkdir turn turn-resumed
"${render[@]}" --spp $((spp / 8)) --turntable 4 -o turn/f.png 2>>log
turntable=("${render[@]}" --spp $((spp / 8)) --turntable 4 -o turn-resumed/f.png --checkpoint turn.film --resume)
"${turntable[@]}" 2>>log &
await $! test -e turn.film
kill -KILL $! 2>/dev/null || true
wait $! 2>/dev/null || true
"${turntable[@]}" 2>>log
diff -r turn turn-resumed
echo "A turntable that was killed is identical."

ends_with 1 "${batch[@]}" -o whole
[[ $(find whole -name transforms.json | wc -l) == 6 && $(wc -l <whole/errors.jsonl) == 2 ]]
for victim in supervisor worker supervisor supervisor; do
  touch mark
  "${batch[@]}" -o killed 2>>log &
  supervisor=$!
  await $supervisor has_new_model killed
  worker=$(worker_of $supervisor) || true
  if [[ $victim == worker && -n $worker ]]; then
    kill -KILL "$worker" 2>/dev/null || true
    await $supervisor has_ended "$worker"
    pause
  fi
  kill -KILL $supervisor 2>/dev/null || true
  wait $supervisor 2>/dev/null || true
  # No orphan stays.
  [[ -z $worker ]] || timeout 60 bash -c "while grep -qs '(sundog-worker) [^Z]' /proc/$worker/stat; do sleep 0.01; done"
done
ends_with 1 "${batch[@]}" -o killed
diff -r whole killed
# The ranks with a broken model are done long before this one starts.
# shellcheck disable=SC2016
ends_with 1 four_ranks bash -c '((OMPI_COMM_WORLD_RANK != 1)) || sleep 2; exec "$@"' - "${batch[@]}" -o shared --shard auto
diff -r whole shared
echo "A batch that was killed, and one on four ranks, have the same files."
