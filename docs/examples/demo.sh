#!/usr/bin/env bash
# A tour of tilerank: demo.sh PROGRAM FOLDER. It leaves its databases and pictures in FOLDER.
set -euo pipefail

if (($# != 2)); then
  echo "usage: $0 PROGRAM FOLDER" >&2
  exit 2
fi
program=$(realpath "$(command -v "$1")")
data=$(realpath "$(dirname "$0")/../../data")
folder=$2
mkdir -p "$folder"
cd "$folder"
rm -f {experts,machines,overlap}.db{,-wal,-shm} # rows of an earlier build would be kept as they are
cp "$data/sweeps/overlap.yaml" "$data/measurements/published.csv" .

heading() {
  if [[ -t 1 ]]; then printf '\n\033[1m%s\033[0m\n' "$1"; else printf '\n%s\n' "$1"; fi
}

# Shows the command as it could be typed in FOLDER, and runs it.
tilerank() {
  echo "\$ tilerank $*"
  "$program" "$@"
}

heading "1. How should Mixtral 8x7B and its experts be split over 64 H100s?"
tilerank explore --model mixtral-8x7b --machine h100-sxm --ranks 64 --global-batch 256 \
  --seq 4096 --framework megatron --db experts.db

heading "2. H100 or B200, and how many, for 2T tokens of Llama 3 8B? The prices are made up."
tilerank explore --model llama3-8b --machine h100-sxm,b200-sxm --ranks 32,128,512 \
  --global-batch 128 --seq 4096 --framework megatron --train-tokens 2T \
  --price h100-sxm=2.5,b200-sxm=4 --mtbf 50000h --checkpoint-time 60s --db machines.db

heading "3. From which size does it pay to overlap a matmul with its collective?"
tilerank sweep overlap.yaml --db overlap.db

heading "4. How close are the predictions to published measurements?"
tilerank compare published.csv --plot parity.png | sed '/^By size/,$d'

heading "5. Pictures and reports"
tilerank plot machines.db --x ranks --y days --by machine --best -o days.png
tilerank plot overlap.db --x m --y time_us --by schedule -o time.png
tilerank plot overlap.db --x m --y speedup --by schedule -o speedup.png
tilerank sim ag_matmul --machine h100-sxm --ranks 8 --m 8192 --n 28672 --k 8192 --schedule ring \
  --timeline timeline.png --trace trace.json | sed -n 1p
tilerank report experts.db -o experts.html
tilerank report machines.db -o machines.html
tilerank report overlap.db -o overlap.html

heading "Now open these, in $folder:"
cat <<'END'
  experts.html   the layouts of step 1: time against memory, and where both go
  machines.html  the choice of step 2, in days and cost, with days.png
  overlap.html   the sweep of step 3, with time.png and speedup.png
  parity.png     the predictions of step 4 against the measurements
  timeline.png   one overlapped matmul; ui.perfetto.dev opens the same as trace.json
END
