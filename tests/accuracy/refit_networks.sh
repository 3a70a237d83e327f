#!/usr/bin/env bash
# usage: refit_networks.sh PROGRAM DIR
# Stage 2 of refit.sh: the collectives, and the collective matmuls that rest on them.
source "$(dirname "$0")/refitting.sh"

# network_of MACHINE PATTERN: sets `network` to the options that copy those of its network's fitted
# values whose keys match, and hold them.
network_of() {
  network=()
  while IFS=': ' read -r key value; do
    network+=(--set "fabric.1.fitted.$key=$value" --keep "fabric.1.fitted.$key")
  done < <(sed -n '/^- name: network/,/^sources:/s/^    //p' "$machines/$1.yaml" | grep -E "^($2):")
}

# One node comes first, so that a network's rows cannot bend it. No large tree was measured.
keep_tree=(--keep fabric.1.fitted.tree_efficiency)
refit a100-sxm "$folder/collectives-a100.csv"
refit a100-sxm "$folder/collectives-a100-2-nodes.csv" "${keep_tree[@]}"

# The H100's network was measured from 32 MiB up, so it takes the A100's costs of a small message.
"$program" import "$folder/logs/h100-1-node.log" >"$scratch/h100-1-node.csv"
network_of a100-sxm 'handshake|gap'
refit h100-sxm "$folder/collectives-h100.csv" "$scratch/h100-1-node.csv"
refit h100-sxm "$folder"/collectives-h100-10-nodes{,-2-each}.csv "${network[@]}" "${keep_tree[@]}"

# No Blackwell network was measured.
network_of h100-sxm '.*'
refit b200-sxm "$folder/collectives-b200.csv" "${network[@]}"
refit gb200-nvl72 "$folder/collectives-nvl72.csv" "${network[@]}"

# These rows start at 8 MiB, and cannot tell what a small collective costs.
keep_launches=(--keep=library.fitted.{launch,p2p_launch,p2p_staging})
refit mi300x "$folder/collectives-mi300x.csv" "$folder/collectives-mi300x-2-nodes.csv" \
  "${keep_launches[@]}" "${keep_tree[@]}"

# The published matmuls are few and come from several kinds of H100, so they move only the overlap
# schedules' own costs, and not those that would make up for a slower chip.
refit h100-sxm "$folder/matmul.csv" --only-related --fit chip.fitted.overlap \
  --keep chip.fitted.overlap.copy_efficiency --keep chip.fitted.overlap.fused_overhead \
  --keep chip.fitted.overlap.reread_overhead
