# What the refit_*.sh scripts share. Each takes PROGRAM DIR, and changes files of data/ in place.
set -euo pipefail
export LC_ALL=C
here=$(realpath "$(dirname "$0")")
usage="usage: ${0##*/} PROGRAM DIR"
program=${1:?$usage} folder=${2:?$usage}
machines=$(realpath "$here/../../data/machines")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# refit MACHINE ARGUMENT...: from its present values
refit() {
  echo "== $1"
  "$program" calibrate "${@:2}" ${fidelity:+--fidelity "$fidelity"} \
    --machine "$machines/$1.yaml" -o "$machines/$1.yaml"
}
