#!/usr/bin/env bash
# Runs a corpus as a Slurm job array, waits for it, and merges the shards. The nodes must share the working folder.
# Usage: slurm.sh SHARDS FOLDER PATH... [FLAGS OF `foldproof corpus`]. SBATCH_PARTITION and its kin apply.
set -euo pipefail

if [[ ${1:-} == --task ]]; then
    # A task that is requeued goes on from its journal.
    exec foldproof corpus --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --jobs "$SLURM_CPUS_PER_TASK" "${@:2}"
fi

declare -ri shards=$1
declare -r folder=$2
mkdir -p "$folder/shards"
# A report of an earlier run must not stand in for a task that fails.
rm -f "$folder"/shards/report*.json
# The merge gives the verdict, and refuses if a shard has left no report.
sbatch --wait --requeue --job-name foldproof --array "1-$shards" --cpus-per-task "${CPUS:-1}" \
    --output "$folder/shards/task-%a.log" "$0" --task --out "$folder/shards" "${@:3}" || true
foldproof merge "$folder"/shards/report*.json --out "$folder"
