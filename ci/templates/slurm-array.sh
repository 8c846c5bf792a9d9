#!/usr/bin/env bash
#SBATCH --job-name=clleak
#SBATCH --array=1-4
#SBATCH --gres=gpu:1
#SBATCH --time=4:00:00
#SBATCH --requeue
# Usage: sbatch slurm-array.sh FOLDER [ARGUMENT...]
# Each task runs one shard into FOLDER, which all nodes share, and goes on where it was if it is requeued. The arguments
# go to `clleak run`, in place of `--device gpu`. Join the shards when all have ended:
#
#   array=$(sbatch --parsable slurm-array.sh night)
#   sbatch --dependency="afterany:$array" --wrap "clleak merge night --out night-merged"
set -euo pipefail
folder=${1:?name a folder for the shards}
shift
(($# > 0)) || set -- --device gpu
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec "${CLLEAK:-clleak}" run --profile nightly "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --out "$folder/shard-$shard" --resume
