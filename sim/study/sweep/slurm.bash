# Submit the shards and their merge with:  bash THIS_FILE [SBATCH_OPTION]...
# Resume shards 3 and 7 and merge again:   bash THIS_FILE --array=3,7
# `sbatch THIS_FILE` does the same, if the cluster lets a job submit another.

# Queues the merge for when every task of job $1 has ended, well or not; it names those that did
# not. Merges into one database share a name, and so run one at a time.
submit_merge() {
  sbatch "${@:2}" --parsable --job-name="$merge_name" --array=0 --cpus-per-task=1 \
    --dependency="afterany:$1,singleton" "$0" merge
}

run_shard() {
  cd "$folder"
  mkdir -p "$database.shards"
  exec "$tilerank" sweep "$sweep" --db "$database.shards/$1-of-$shards.db" \
    --shard "$1/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}"
}

if [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  array=$(sbatch "$@" --parsable "$0" shard)
  merge=$(submit_merge "${array%%;*}" "$@")
  echo "submitted the shards as job ${array%%;*} and their merge as job ${merge%%;*}"
elif [[ ${1:-} == merge ]]; then
  cd "$folder"
  exec "$tilerank" merge "$database" "$database.shards"/*-of-"$shards".db --complete
else
  if [[ $# == 0 && $SLURM_ARRAY_TASK_ID == "${SLURM_ARRAY_TASK_MIN:-}" ]]; then
    submit_merge "$SLURM_ARRAY_JOB_ID" --partition="$SLURM_JOB_PARTITION" ||
      echo "could not submit the merge; run tilerank merge when the shards have ended" >&2
  fi
  run_shard "$SLURM_ARRAY_TASK_ID"
fi
