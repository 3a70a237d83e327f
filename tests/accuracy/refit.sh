#!/usr/bin/env bash
# usage: refit.sh PROGRAM DIR
# Refits the measured machines in data/machines, in place and from their present values, to the
# files in DIR that docs/accuracy.md lists. Rebuild afterwards: the machines are built in.
set -euo pipefail
program=${1:?usage: refit.sh PROGRAM DIR} folder=${2:?usage: refit.sh PROGRAM DIR}
machines=$(dirname "$0")/../../data/machines

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# refit MACHINE ARGUMENT...
refit() {
  echo "== $1"
  "$program" calibrate "${@:2}" --machine "$machines/$1.yaml" -o "$machines/$1.yaml"
}

# Most GEMMs are short, and would shorten the burst at the cost of the few long ones.
keep_burst=(--keep chip.fitted.gemm.burst)

"$program" import "$folder/logs/h100-1-node.log" >"$scratch/h100-1-node.csv"
refit h100-sxm "$folder"/{gemm-h100,collectives-h100,collectives-h100-10-nodes}.csv \
  "$scratch/h100-1-node.csv" "${keep_burst[@]}"

# Only the H100's network was measured, so the others take over its fit.
network=()
while IFS=': ' read -r key value; do
  network+=(--set "fabric.network.fitted.$key=$value")
done < <(sed -n '/^- name: network/,/^sources:/s/^    //p' "$machines/h100-sxm.yaml")
for chip in a100 b200; do
  refit "$chip-sxm" "$folder"/{gemm,collectives}-"$chip".csv "${network[@]}" "${keep_burst[@]}"
done

# The published matmuls are few and come from several kinds of H100, so they move only the overlap
# schedules' own costs, and not those that would make up for a slower chip.
refit h100-sxm "$folder/matmul.csv" --only-related --fit chip.fitted.overlap \
  --keep chip.fitted.overlap.copy_efficiency --keep chip.fitted.overlap.fused_overhead \
  --keep chip.fitted.overlap.reread_overhead

refit a100-sxm "$folder/step-megatron-a100.csv" --fit chip.fitted.gemm.sustained_throttle

refit ipu-bow "$folder/gemm-ipu-bow.csv"
"$(dirname "$0")/best_rates.sh" "$program" "$folder/sparse-ipu-bow.csv" >"$scratch/sparse-ipu-bow.csv"
refit ipu-bow "$scratch/sparse-ipu-bow.csv" --fit chip.fitted.sparse
