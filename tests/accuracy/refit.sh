#!/usr/bin/env bash
# usage: refit.sh BUILD DIR
# Refits all that is built in to the whole tables in DIR, which docs/accuracy.md lists. Each stage
# rests on those before it, so the program in the folder BUILD is rebuilt after each. A stage can
# also run alone, as refit_STAGE.sh PROGRAM DIR.
set -euo pipefail
build=${1:?usage: refit.sh BUILD DIR} folder=${2:?usage: refit.sh BUILD DIR}

for stage in gemms networks kernels frameworks; do
  "$(dirname "$0")/refit_$stage.sh" "$build/tilerank" "$folder"
  cmake --build "$build" --target tilerank
done
