#!/usr/bin/env bash
# usage: refit_frameworks.sh PROGRAM [DIR]
# Stage 4 of refit.sh: the frameworks. DIR is data/measurements if not given. Only `fitted:` and
# `calibration:` change in each file. Each fit starts from neutral values, not from the last fit,
# so that a fold knows little of the models that it leaves out.
set -- "${1:-}" "${2:-$(dirname "$0")/../../data/measurements}"
source "$(dirname "$0")/refitting.sh"
frameworks=$(realpath "$here/../../data/frameworks")

# The top-level key that a line of YAML lies under; none for a blank line or an outer comment.
sectioned='/^([a-z#]|$)/ { section = $1 }'

# section KEY FILE
section() {
  awk -v key="$1:" "$sectioned"' section == key' "$2"
}

# replace KEY FRAMEWORK FILE: gives the framework the file's section, in place of its own or last
replace() {
  section "$1" "$3" >"$scratch/section"
  awk -v key="$1:" -v new="$scratch/section" "$sectioned"'
    function put(line) { while ((getline line <new) > 0) print line; done = 1 }
    section != key { print }
    section == key && !done { put() }
    END { if (!done) { print ""; put() } }' "$frameworks/$2.yaml" >"$scratch/whole"
  cp "$scratch/whole" "$frameworks/$2.yaml"
}

# start FRAMEWORK: a copy of it in the scratch folder, on its base's copy. It keeps only the costs
# that have no neutral value, such as host_launch.
start() {
  echo "== $1"
  awk "$sectioned"'
    section == "fitted:" {
      if (/^  [a-z]/) kept = $1 !~ /(slowdown|jitter|allocator.*):$/
      if (kept && !opened++) print "fitted:"
      if (kept) print
    }
    section != "fitted:" && section != "calibration:"' "$frameworks/$1.yaml" |
    sed 's/^base: .*/&.yaml/' >"$scratch/$1.yaml"
}

# learn FRAMEWORK ARGUMENT...
learn() {
  "$program" calibrate "${@:2}" --only-related --framework "$scratch/$1.yaml" -o "$scratch/$1.yaml"
  replace fitted "$1" "$scratch/$1.yaml"
  replace calibration "$1" "$scratch/$1.yaml"
}

# allocator_of FRAMEWORK: sets `allocator` to the options that start from its allocator
allocator_of() {
  mapfile -t allocator < <(section fitted "$scratch/$1.yaml" | sed -n '/^  allocator:/,$p' |
    grep -oE '[a-z_]+: [0-9][^,}]*' | sed 's/^/--set=fitted.allocator./; s/: /=/')
}

# The B200 node's GEMMs are a quarter slower than others', so only its memory counts. Of the runs
# with experts, one release's are three times as slow as the next's; two costs that would follow
# those alone are kept.
megatron=("$folder"/step-megatron-{dense,experts}.csv)
start megatron
learn megatron "${megatron[@]}" --keep fitted.allocator --keep fitted.host_launch \
  --keep fitted.experts_slowdown
learn megatron "${megatron[@]}" "$folder/step-one-b200-node.csv" --fit fitted.allocator

# No memory of the older Megatron-LM was measured, and the allocator is PyTorch's in both.
allocator_of megatron
start megatron-2022
learn megatron-2022 "$folder"/step-{megatron-a100,zero-bubble}.csv "${allocator[@]}" \
  --keep fitted.allocator

# All its measured memory is near 80 GiB, which cannot tell a constant from a share.
start torchtitan
learn torchtitan "$folder/step-torchtitan.csv" "${allocator[@]}" --keep fitted.allocator.bytes

start torchtitan-eager
learn torchtitan-eager "$folder/step-torchtitan.csv" --keep fitted.allocator.bytes

echo "== colossal: no run of it was measured, so its costs stay assumed, with no interval"
