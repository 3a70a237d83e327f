#!/usr/bin/env bash
# usage: refit_gemms.sh PROGRAM DIR
# Stage 1 of refit.sh: the 16-bit GEMMs of the chips that the others borrow from.
source "$(dirname "$0")/refitting.sh"

# Most GEMMs are short, and would shorten the burst at the cost of the few long ones.
for chip in a100 h100 b200; do
  refit "$chip-sxm" "$folder/gemm-$chip.csv" --keep chip.fitted.gemm.burst
done

refit ipu-bow "$folder/gemm-ipu-bow.csv"
