#!/usr/bin/env bash
# usage: bench.sh BUILD_DIR [ring|contention|folding|sweep|growth|large]...
# Measures the simulator's speed, mostly as ratios within one run, and prints a Markdown table.
# Times are of the whole process by the wall clock, so run it on an idle machine. Each side of a
# ratio is its best of three runs or five, but for SimGrid's long ring, which runs once.
set -euo pipefail
export LC_ALL=C
build=$(realpath "${1:?usage: bench.sh BUILD_DIR [PART]...}")
shift
here=$(dirname "$(realpath "$0")")
readonly program=$build/tilerank peer=$build/bench-simgrid BYTES=$((64 << 20))
readonly ON_A_SWITCH=(--machine ideal --set 'fabric.0.bandwidth=100 GB/s' --json)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

calc() { awk "BEGIN { printf \"$1\", ($2) }"; }

# usage: measure RUNS COMMAND...
# Sets seconds, the least of the runs, and mib. Leaves the output in the file out, and starts each
# run without new.db.
measure() {
  local runs=$1 start took least= gauge=(command time -f %M -o memory)
  shift
  while ((runs--)); do
    rm -f new.db*
    start=${EPOCHREALTIME/./}
    "${gauge[@]}" "$@" >out 2>messages || { cat messages >&2 && exit 1; }
    took=$((${EPOCHREALTIME/./} - start))
    if [[ ! $least ]] || ((took < least)); then least=$took; fi
    gauge=() # it costs a process, so only the first run has it
  done
  seconds=$(calc %.6f "$least / 1e6") mib=$(calc %.1f "$(<memory) / 1024")
}

number_at() { sed -n "s/^  \"$1\": \([^,]*\),\$/\1/p" out; }

simulated_us() { number_at time_us; }

# usage: row WORK FIGURE UNIT [DETAIL]
row() { echo "| $1 | $(calc %.3g "$2")$3 | ${4:-} |"; }

both() { echo "$(calc %.3g "$1") s and $(calc %.3g "$2") s"; }

simgrid() {
  local runs=$1
  shift
  [[ $peer -nt $here/simgrid.cpp ]] || g++ -O2 -std=c++17 "$here/simgrid.cpp" -o "$peer" -lsimgrid
  measure "$runs" "$peer" "$@"
}

time_simgrid_ring() {
  [[ ${peer_ring_s:-} ]] && return
  simgrid 1 1024 ring $BYTES
  peer_ring_s=$seconds peer_ring_us=$(<out) peer_ring_mib=$mib
}

own_ring() {
  measure 3 "$program" sim all_reduce "${ON_A_SWITCH[@]}" --algorithm ring --bytes $BYTES "$@"
}

gap_row() {
  row "its simulated time, off SimGrid's" "100 * sqrt(($1 / $2 - 1) ^ 2)" % "$1 us and $2 us"
}

ring() {
  time_simgrid_ring
  own_ring --ranks 1024 --fold off
  row "ring all-reduce, 1,024 ranks unfolded: speed over SimGrid's" "$peer_ring_s / $seconds" x \
    "$(both "$seconds" "$peer_ring_s")"
  gap_row "$(simulated_us)" "$peer_ring_us"
  row 'its memory' "$mib" ' MiB' "SimGrid: $peer_ring_mib MiB"
}

# Each message is from a half to one and a half of an even share, by a fixed random sequence.
write_traffic() {
  awk -v ranks="$1" -v share=$((BYTES / $1)) 'BEGIN {
    print "src,dst,bytes"
    for (state = 1; pair < ranks * ranks; pair++) {
      state = state * 48271 % 2147483647
      if (int(pair / ranks) != pair % ranks)
        printf "%d,%d,%d\n", pair / ranks, pair % ranks, share * (0.5 + state / 2147483647)
    }
  }' >traffic.csv
}

own_all_to_all() {
  measure 5 "$program" sim all_to_all "${ON_A_SWITCH[@]}" --algorithm direct --ranks "$1" \
    --matrix traffic.csv
}

contention() {
  write_traffic 64
  simgrid 5 64 matrix traffic.csv
  local peer_s=$seconds peer_us
  peer_us=$(<out)
  own_all_to_all 64
  row "uneven all-to-all, 64 ranks: speed over SimGrid's" "$peer_s / $seconds" x \
    "$(both "$seconds" "$peer_s")"
  gap_row "$(simulated_us)" "$peer_us"
  write_traffic 256
  own_all_to_all 256
  row "256 ranks: speed over SimGrid's on 64" "$peer_s / $seconds" x \
    "$(both "$seconds" "$peer_s")"
}

folding() {
  own_ring --ranks 1024 --fold off
  local unfolded_s=$seconds unfolded_us
  unfolded_us=$(simulated_us)
  own_ring --ranks 1024
  row 'folded ring, 1,024 ranks: simulated time less unfolded' "$(simulated_us) - $unfolded_us" \
    ' us'
  own_ring --ranks 131072
  row '131,072 ranks folded: speed over 1,024 unfolded' "$unfolded_s / $seconds" x \
    "$(both "$seconds" "$unfolded_s")"
}

# usage: sweep_steps RUNS BATCHES THREADS; 8,640 rows for each global batch
sweep_steps() {
  cat >steps.yaml <<END
op: step
fidelity: estimate
machine: h100-sxm
model: llama3-70b
ranks: {from: 256, to: 2048, times: 2}
seq: {from: 2048, to: 8192, times: 2}
global_batch: {from: 8192, to: $((8192 * $2)), step: 8192}
microbatch: [1, 2, 4]
tp: {from: 1, to: 8, times: 2}
pp: {from: 1, to: 16, times: 2}
zero: [0, 1]
recompute: all
sequence_parallel: all
END
  measure "$1" "$program" sweep steps.yaml --db new.db --threads "$3"
}

sweep() {
  sweep_steps 5 10 2
  local two_s=$seconds one_s
  sweep_steps 5 10 1
  one_s=$seconds
  mv new.db steps.db
  measure 3 sqlite3 steps.db 'create temp table copy as select * from results'
  row "sweep of $(sqlite3 steps.db 'select count(*) from results') step estimates: time over \
SQLite's copy of the rows" "$one_s / $seconds" x "$(both "$one_s" "$seconds")"
  row 'its speed on two threads' "$one_s / $two_s" x "$(both "$two_s" "$one_s")"
}

sweep_of() { sweep_steps 3 $((2 * $1)) 1 && mv new.db "steps$1.db"; }

report_of() { measure 3 "$program" report "steps$1.db" -o report.html; }

comparison_of() {
  awk -v rows=$((2000 * $1)) 'BEGIN {
    print "op,m,n,k,time_us"
    for (i = 0; i < rows; i++) printf "gemm,%d,%d,4096,%d\n", 64 + i % 2000 * 8, 4096 + i / 2000 * 8, 99 + i % 900
  }' >measured.csv
  measure 3 "$program" compare measured.csv --machine h100-sxm --json
}

# usage: tenfold WORK FUNCTION; sets small_mib too
tenfold() {
  "$2" 1
  local small_s=$seconds
  small_mib=$mib
  "$2" 10
  row "ten times the rows in $1: time" "$seconds / $small_s" x "$(both "$seconds" "$small_s")"
}

growth() {
  tenfold 'a sweep' sweep_of
  row 'its memory' "$mib / $small_mib" x "$mib MiB and $small_mib MiB"
  tenfold 'a report' report_of
  tenfold 'a measurement file' comparison_of
}

# usage: timed WORK ARGUMENT...
timed() {
  measure 3 "$program" "${@:2}" --json
  row "$1" "$seconds" ' s' "$mib MiB"
}

large() {
  local search=(explore --model llama3-70b --global-batch 2048 --seq 8192 --framework megatron)
  timed 'broadcast of 1 GiB on 4,096 H100s' sim broadcast --machine h100-sxm --ranks 4096 --bytes 1GiB
  timed 'tree all-reduce of 64 MiB on 32,768 H100s' \
    sim all_reduce --machine h100-sxm --ranks 32768 --bytes 64MiB --algorithm tree
  timed 'all-to-all of 64 MiB on 4,096 GB200s, 72 to a rack' \
    sim all_to_all --machine gb200-nvl72 --ranks 4096 --ranks-per-node 72 --bytes 64MiB
  timed 'a llama3-8b step on 512 GB200s, with ZeRO 1' \
    sim step --machine gb200-nvl72 --model llama3-8b --seq 4096 --global-batch 512 --ranks 512 --zero 1
  timed 'explore llama3-70b on 576 GB200s' "${search[@]}" --machine gb200-nvl72 --ranks 576
  timed 'explore llama3-70b on 4,096 GB200s' "${search[@]}" --machine gb200-nvl72 --ranks 4096
  measure 3 "$program" explore --model gpt3-175b --machine a100-sxm --ranks 512 --global-batch 1024 \
    --seq 2048 --framework megatron --exhaustive --fidelity estimate --threads 1 --json
  local layouts
  layouts=$(number_at estimated)
  row 'explore --exhaustive on one thread: thousands of layouts a second' "$layouts / $seconds / 1000" '' \
    "$layouts of gpt3-175b on 512 A100s"
}

(($#)) || set -- ring contention folding sweep growth large
echo '| work | measured | from |'
echo '|---|---|---|'
for part; do
  case $part in
  ring | contention | folding | sweep | growth | large) "$part" ;;
  *) echo "bench: no part '$part'" >&2 && exit 2 ;;
  esac
done
