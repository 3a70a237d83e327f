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

for chip in a100 h100 b200; do
  refit "$chip-sxm" "$folder/gemm-$chip.csv" "${keep_burst[@]}"
done

"$(dirname "$0")/refit_networks.sh" "$program" "$folder"

refit ipu-bow "$folder/gemm-ipu-bow.csv"
"$(dirname "$0")/best_rates.sh" "$program" "$folder/sparse-ipu-bow.csv" >"$scratch/sparse-ipu-bow.csv"
refit ipu-bow "$scratch/sparse-ipu-bow.csv" --fit chip.fitted.sparse
