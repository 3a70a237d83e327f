#!/usr/bin/env bash
# usage: validate.sh PROGRAM DIR
# Prints, as Markdown, the error of the built-in machines and frameworks on each measurement file in
# DIR. The error on rows that they were fitted to stands apart from the error on rows held out.
# Where DIR holds the files that docs/accuracy.md lists, further tables test calibrate itself.
set -euo pipefail
export LC_ALL=C
program=${1:?usage: validate.sh PROGRAM DIR} folder=${2:?usage: validate.sh PROGRAM DIR}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs the program without its notices. Bad input is reported and returns 2; worse ends the script.
quietly() {
  "$program" "$@" 2>"$scratch/messages" && return
  local status=$?
  echo "validate: skipped: $(tail -n 1 "$scratch/messages")" >&2
  ((status == 2)) || exit 1
  return 2
}

# total KEY: of the last comparison, whose totals come first. Empty if it has none.
total() {
  sed -n "/\"by_op\"/q; s/^ *\"$1\": *\([-+.e0-9]*\).*/\1/p" "$scratch/json"
}

# percent KEY [+]
percent() {
  local value
  value=$(total "$1")
  if [[ $value ]]; then printf "%${2:-}.1f%%" "$value"; else printf -- -; fi
}

print_row() {
  printf '| %s ' "$@"
  echo '|'
}

# Steps are estimated, as in their fit. No record knows a sample of a fitted table, nor a table that
# was fitted machine by machine or at the best batch size.
compare_file() {
  local fitted_rows=fitted_rows fitted=fitted_error_pct others=other_rows_error_pct options=()
  [[ ${1##*/} != step-* ]] || options=(--fidelity estimate)
  quietly compare "$1" "${options[@]}" --json >"$scratch/json" || return
  if [[ $1 == *.sample.csv || $1 == */@(attention-flash2|attention-training|sparse-ipu-bow).csv ]]; then
    fitted_rows=rows fitted=mean_error_pct
  elif (($(total fitted_rows) == 0)); then
    others=mean_error_pct
  fi
  print_row "${1##*/}" "$(total rows)" "$(total $fitted_rows)" "$(percent $fitted)" \
    "$(percent cross_validated_error_pct)" "$(percent $others)" "$(percent bias_pct +)" \
    "$(percent p90_error_pct)" "$(percent inside_interval_pct)"
  (($(total impossible_rows) == 0)) ||
    echo "validate: ${1##*/}: $(total impossible_rows) rows cannot run, and are left out" >&2
}

compare_best_rates() {
  "$(dirname "$0")/best_rates.sh" "$program" "$1" >"$scratch/${1##*/}" 2>/dev/null
  compare_file "$scratch/${1##*/}"
}

# transfer LABEL BASE FILE CONDITION [OPTION...]: calibrates BASE on the rows that meet awk's
# CONDITION, and predicts the others. The options correct the base.
transfer() {
  local before
  awk -F, "NR == 1 || $4" "$3" >"$scratch/seen.csv"
  awk -F, "NR == 1 || !($4)" "$3" >"$scratch/unseen.csv"
  quietly machines "$2" "${@:5}" >"$scratch/base.yaml"
  quietly calibrate "$scratch/seen.csv" --machine "$scratch/base.yaml" -o "$scratch/new.yaml" >/dev/null
  quietly compare "$scratch/unseen.csv" --machine "$scratch/base.yaml" --json >"$scratch/json"
  before=$(percent mean_error_pct)
  quietly compare "$scratch/unseen.csv" --machine "$scratch/new.yaml" --json >"$scratch/json"
  print_row "$1" "$2" $(($(wc -l <"$scratch/seen.csv") - 1)) "$(total rows)" "$before" \
    "$(percent mean_error_pct)" "$(percent inside_interval_pct)"
}

# import_logs OP:LOG...
import_logs() {
  for log; do
    quietly import "$folder/logs/${log#*:}.log" --op "${log%:*}"
  done | awk 'NR == 1 || !/^op,/' >"$scratch/imported.csv"
}

print_calibration_heading() {
  echo
  print_row data base 'rows fitted' 'rows predicted' before after 'in interval'
  echo '|---|---|--:|--:|--:|--:|--:|'
}

test_calibration() {
  print_calibration_heading
  transfer 'B200 GEMMs' h100-sxm "$folder/gemm-b200.csv" 'NR % 180 == 0'
  transfer 'B200 GEMMs' h100-sxm "$folder/gemm-b200.csv" 'NR % 18 == 0'
  transfer 'A100 collectives' h100-sxm "$folder/collectives-a100.csv" 'NR % 8 == 0'
  import_logs all_reduce:a100-old-allreduce all_gather:a100-old-allgather \
    reduce_scatter:a100-old-reducescatter all_to_all:a100-old-alltoall \
    broadcast:a100-old-broadcast reduce:a100-old-reduce
  transfer '8 A100 in one process' a100-sxm "$scratch/imported.csv" 'NR % 2 == 0'
  import_logs all_reduce:a100-2-nodes-mpirun
  transfer '16 A100 over EFA' a100-sxm "$scratch/imported.csv" 'NR % 2 == 0'
  transfer '16 H100 over EFA' h100-sxm "$folder/collectives-aws-p5.csv" 'NR % 2 == 0'
  transfer 'NVL72: 4 to 18 ranks, then 32 to 72' h100-sxm "$folder/collectives-nvl72.csv" \
    '$4 <= 18' --set fabric.0.size=72 --set 'fabric.0.bandwidth=900 GB/s'
  sed '1s/$/,fidelity/; 1!s/$/,estimate/' "$folder/collectives-polaris.csv" >"$scratch/polaris.csv"
  transfer 'Polaris, estimated: 8 and 32 ranks, then 1,024 and 2,160' a100-sxm "$scratch/polaris.csv" \
    '$3 <= 32' --set fabric.0.size=4 --set fabric.1.ranks_per_port=2 --set library.rings=2
  transfer '650 W H100: GEMMs, then ag_matmul' h100-sxm "$folder/matmul-h100-650w.csv" '/^gemm,/'
}

# on_framework NAME FILE: prints the rows, each with this framework
on_framework() {
  awk -F, -v OFS=, -v name="$1" '
    NR == 1 { for (at = 1; at <= NF && $at != "framework";) at++ }
    { $at = NR == 1 ? "framework" : name; print }' "$2"
}

# learn LABEL BASE FILE SEEN UNSEEN: as transfer, for a framework, with a condition for each side
learn() {
  local before
  awk "NR == 1 || $4" "$3" >"$scratch/seen.csv"
  awk "NR == 1 || $5" "$3" >"$scratch/unseen.csv"
  quietly calibrate "$scratch/seen.csv" --framework "$2" -o "$scratch/new.yaml" >/dev/null
  on_framework "$2" "$scratch/unseen.csv" >"$scratch/asked.csv"
  quietly compare "$scratch/asked.csv" --fidelity estimate --json >"$scratch/json"
  before=$(percent mean_error_pct)
  on_framework "$scratch/new.yaml" "$scratch/unseen.csv" >"$scratch/asked.csv"
  quietly compare "$scratch/asked.csv" --fidelity estimate --json >"$scratch/json"
  print_row "$1" "$2" $(($(wc -l <"$scratch/seen.csv") - 1)) "$(total rows)" "$before" \
    "$(percent mean_error_pct)" "$(percent inside_interval_pct)"
}

test_learning() {
  print_calibration_heading
  learn 'LLM Foundry: three models, then four others' torchtitan-eager \
    "$folder/step-llm-foundry.csv" '/mpt-(760m|3b|13b)/' '!/mpt-(760m|3b|13b)/'
  learn 'a B200 node: one run, then other layouts' megatron "$folder/step-one-b200-node.csv" \
    '/llama3/ && !n++' '/llama3/ && n++'
}

print_row file rows 'fitted rows' fitted cross-validated 'other rows' bias p90 'in interval'
echo '|---|--:|--:|--:|--:|--:|--:|--:|--:|'
compared=false
for file in "$folder"/*.csv; do
  [[ -f $file ]] || continue
  compare=compare_file
  [[ $(head -n 1 "$file") != *best_tflops* ]] || compare=compare_best_rates
  if $compare "$file"; then compared=true; fi
done
if ! $compared; then
  echo "validate: no measurement file (*.csv) in $folder" >&2
  exit 2
fi
if [[ -f $folder/step-llm-foundry.csv && -f $folder/step-one-b200-node.csv ]]; then
  test_learning
fi
if [[ -f $folder/logs/a100-2-nodes-mpirun.log && -f $folder/matmul-h100-650w.csv ]]; then
  test_calibration
fi
