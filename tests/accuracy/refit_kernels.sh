#!/usr/bin/env bash
# usage: refit_kernels.sh PROGRAM DIR
# Stage 3 of refit.sh: narrow types, attention, experts and their exchange, sparse matmuls, and the
# GEMMs of the remaining chips.
source "$(dirname "$0")/refitting.sh"
fidelity=estimate
aic="github.com/ai-dynamo/aiconfigurator at 095f58a5"
cudnn="github.com/NVIDIA/cudnn-frontend at 3929da2"
flash2="github.com/Dao-AILab/flash-attention"

# each FLAG KEY...: the flag for each key under chip.fitted, as words
each() {
  printf -- "$1=chip.fitted.%s\n" "${@:2}"
}

# edit MACHINE COMMAND...: replaces the file with what the command prints for it
edit() {
  "${@:2}" "$machines/$1.yaml" >"$scratch/$1.yaml"
  mv "$scratch/$1.yaml" "$machines/$1.yaml"
}

# Gives each line of a part of chip.fitted its key, such as cast.launch.
keyed='
  /^[a-z]/ { in_chip = $1 == "chip:" }
  /^    [a-z]/ { part = substr($1, 1, length($1) - 1) }
  { key = in_chip && /^      [a-z]/ ? part "." substr($1, 1, length($1) - 1) : "" }'

# put MACHINE KEY VALUE: unlike --set, it keeps the records, which these values do not bear on
put() {
  edit "$1" awk -v wanted="$2" -v value="$3" "$keyed"' { print key == wanted ? "      " $1 " " value : $0 }'
}

# take_over MACHINE FROM PATTERN: the other machine's values of the keys that match
take_over() {
  awk -v pattern="^($3)" "$keyed"' key ~ pattern { $1 = key; print }' "$machines/$2.yaml" |
    while read -r key value; do put "$1" "$key" "$value"; done
}

# credit MACHINE KEY TEXT: the source of the values under a key of chip.fitted, in place of any
credit() {
  edit "$1" awk -v key="  chip.fitted.$2" -v text="$3" '
    /^[a-z]/ { in_sources = $1 == "sources:" }
    in_sources && !/^    / { stale = index($0, key ":") == 1 || index($0, key ".") == 1 }
    !(in_sources && stale) { print }
    /^sources:/ { print key ": " text }'
}

# rows_of MACHINE FILE: prints the path of a copy of the file with just that machine's rows
rows_of() {
  mkdir -p "$scratch/$1"
  sed -n "1p; /^$1,/p" "$folder/$2.csv" >"$scratch/$1/$2.csv"
  echo "$scratch/$1/$2.csv"
}

# Each file is written out whole. A flat efficiency would stand in for the model of attention, which
# only the MI300X is left to: its kernels are another maker's, and none was measured.
for machine in a100-sxm h100-sxm b200-sxm gb200-nvl72 l40s mi300x; do
  edit "$machine" "$program" machines
  [ "$machine" = mi300x ] ||
    sed -i -E '/^ +(chip\.fitted\.)?attention_(backward_)?efficiency:/d' "$machines/$machine.yaml"
done

mapfile -t fit_gemms < <(each --fit launch gemm; each --keep gemm.burst)

refit_hopper() {
  refit h100-sxm "$folder"/gemm-fp8{,-block}-h100.csv --fit chip.fitted.cast
  refit h100-sxm "$folder"/moe{,-fp8}-h100.csv --fit chip.fitted.experts
  refit h100-sxm "$folder"/dispatch-h100{,-nodes}.csv --fit chip.fitted.dispatch
  # The built-in H200 still has the old fit, so its rows get one on the new.
  local training
  training=$(rows_of h200-sxm attention-training)
  sed "s|^base: .*|base: $machines/h100-sxm.yaml|" "$machines/h200-sxm.yaml" >"$scratch/h200.yaml"
  sed -i "s|^h200-sxm,|$scratch/h200.yaml,|" "$training"
  refit h100-sxm "$folder"/attention{,-mla}-h100.csv "$training" \
    "$(rows_of h100-sxm attention-flash2)" --fit chip.fitted.attention
  credit h100-sxm attention "fitted to $aic, $flash2, and the H200 of $cudnn"

  # FlashAttention-2 is the A100's own kernel, and reaches its whole peak.
  take_over a100-sxm h100-sxm 'cast|experts|dispatch'
  put a100-sxm attention.flash2_rate 16
  refit a100-sxm "$folder/attention-a100.csv" "$(rows_of a100-sxm attention-flash2)" \
    --fit chip.fitted.attention --keep chip.fitted.attention.flash2_rate
  credit a100-sxm attention "fitted to $aic and $flash2"
}

refit_blackwell() {
  refit b200-sxm "$folder"/gemm-fp{8,4}-b200.csv --fit chip.fitted.cast
  refit b200-sxm "$folder"/moe{,-fp8}-b200.csv --fit chip.fitted.experts
  refit b200-sxm "$folder"/attention{,-mla}-b200.csv --fit chip.fitted.attention
  refit b200-sxm "$folder/dispatch-b200.csv" --fit chip.fitted.dispatch \
    --keep chip.fitted.dispatch.link_efficiency

  local fit_training
  mapfile -t fit_training < <(each --fit attention.{for,back}ward_{efficiency,softmax,block} \
    attention.fp8_backward_share)
  take_over gb200-nvl72 b200-sxm 'cast|experts|dispatch|attention'
  refit gb200-nvl72 "$folder/gemm-gb200.csv" "${fit_gemms[@]}"
  refit gb200-nvl72 "$(rows_of gb200-nvl72 attention-training)" "${fit_training[@]}"
  refit gb200-nvl72 "$folder/dispatch-nvl72.csv" --fit chip.fitted.dispatch

  # Only the GB200's training kernels were measured. The last fit only records the B200's error.
  take_over b200-sxm gb200-nvl72 'attention.(forward|backward|fp8)'
  refit b200-sxm "$folder"/attention{,-mla}-b200.csv --keep chip
  credit b200-sxm attention "fitted to $aic; for training, as on gb200-nvl72"
  credit gb200-nvl72 attention "for training, fitted to $cudnn; else as on b200-sxm"
}

refit_others() {
  # The L40S's L2 is large beside its memory's bandwidth, and keeps X and Y.
  take_over l40s h100-sxm 'cast|experts|dispatch'
  refit l40s "$folder/gemm-l40s.csv" "${fit_gemms[@]}" \
    --set 'chip.fitted.gemm.tiles=16x32, 32x64, 64x64, 128x64, 128x128, 128x256, 256x128, 256x64' \
    --set chip.fitted.gemm.l2_output_share=0.7 --set chip.fitted.gemm.l2_activation_share=1.1 \
    --set chip.fitted.gemm.l2_weight_share=0.22 \
    --set chip.fitted.gemm.math_overhead=0.2 --set 'chip.fitted.gemm.l2_bandwidth=30 GB/s'
  put l40s gemm.sustained_throttle 0.35
  put l40s attention.flash2_rate 16
  for key in experts.{math,narrow}_overhead attention.{forward,backward,serving}_efficiency; do
    put l40s "$key" 0.6
  done

  # The MI300X's GEMMs are all small, so its rate on large ones stays the published one.
  take_over mi300x h100-sxm 'cast|experts|dispatch'
  refit mi300x "$folder/gemm-mi300x.csv" "${fit_gemms[@]}" --keep chip.fitted.gemm.math_overhead \
    --keep chip.fitted.gemm.throttle
  for key in experts.{math,narrow}_overhead; do put mi300x "$key" 0.9; done
}

refit_sparse() {
  # A value of 0 would stay 0.
  edit ipu-bow sed 's/^    sparse: {regroup: [0-9.]*}$/    sparse: {regroup: 1, row: 18}/'
  "$here/best_rates.sh" "$program" "$folder/sparse-ipu-bow.csv" >"$scratch/sparse-ipu-bow.csv"
  refit ipu-bow "$scratch/sparse-ipu-bow.csv" --fit chip.fitted.sparse
}

refit_sparse >"$scratch/sparse.log" &
beside=$!
refit_hopper
refit_blackwell
refit_others
wait $beside
cat "$scratch/sparse.log"
if grep -l "raised by calibrate" "$machines"/*.yaml; then
  echo "a fit has raised a datasheet rate in the files above" >&2
  exit 1
fi

for part in cast experts dispatch; do
  for machine in h100-sxm b200-sxm; do credit $machine $part "fitted to $aic"; done
  for machine in a100-sxm l40s mi300x; do credit $machine $part "assumed, from h100-sxm and this chip's GEMMs"; done
  credit gb200-nvl72 $part "as on b200-sxm"
done
credit gb200-nvl72 dispatch "fitted to $aic; TensorRT-LLM's kernel, taken to hold library.sms"
credit l40s attention "assumed, from this chip's GEMMs"
for machine in gb200-nvl72 l40s; do
  credit $machine launch "fitted to the GEMMs of $aic"
  credit $machine gemm "fitted to the GEMMs of $aic"
done
credit l40s gemm.sustained_throttle "inferred"
credit mi300x launch "fitted to the GEMMs of github.com/ROCm/xla at d02afb4f"
credit mi300x gemm "fitted to the GEMMs of github.com/ROCm/xla at d02afb4f, but for math_overhead, from the best in github.com/stas00/ml-engineering"
