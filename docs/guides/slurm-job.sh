#!/usr/bin/env bash
# sbatch slurm-job.sh SCENE MODELS: one image and one data set, shared by an array of two jobs of two ranks each.
# When all have ended: sundog merge part.*.film -o image.exr
# After a time limit or a lost node, submit it again. On a cluster, add --gpus-per-task=1.
#SBATCH --array=1-2
#SBATCH --ntasks=2
#SBATCH --time=10
#SBATCH --requeue
set -euo pipefail

srun sundog render "$1" --size 320x180 --spp 64 --aov depth,normal -o part.film --shard auto --resume
srun sundog batch "$2" -o dataset --size 64x64 --spp 8 --views 4 --shard auto --stats stats.json
