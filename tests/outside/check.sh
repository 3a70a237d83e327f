#!/usr/bin/env bash
# Uses tilerank from outside the checkout: installed, from the .deb, fetched by another project, and
# through pip. usage: check.sh BUILD_FOLDER PYTHON, where PYTHON has scikit-build-core and pandas
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
python=$(realpath --no-symlinks "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}" 2>&1) && [[ $output == *"$1"* ]] && return
  printf 'outside: no "%s" from %s:\n%s\n' "$1" "${*:2}" "$output" >&2
  exit 1
}

# run_main_job PREFIX
run_main_job() {
  rm -f main.*
  expect "overlap starts to pay" "$1/bin/tilerank" sweep overlap --db main.db
  "$1/bin/tilerank" plot main.db --x m --y speedup --by schedule --where ranks=8 -o main.png 2>/dev/null
  expect PNG head -c 4 main.png
  expect explore cat "$1/share/man/man1/tilerank.1"
}

# run_examples FOLDER [CMAKE OPTION]...
run_examples() {
  cmake -S project -B "$@" >/dev/null
  cmake --build "$1" --parallel "$(nproc)" >/dev/null
  expect "times as fast as serial" "$1/ask"
  expect "days on 8 chips" "$1/explore"
  expect "push: verified true" "$1/schedule"
  expect "new rows, 0 known" "$1/sweep" overlap "$1/results.db"
}

mkdir project
cp "$checkout/tests/outside/CMakeLists.txt" "$checkout"/docs/examples/*.c project

cmake --install "$build" --prefix installed >/dev/null
run_main_job installed
run_examples found -DCMAKE_PREFIX_PATH="$work/installed"
echo "outside: the installed program and CMake package work"

read -ra flags <<<"$(PKG_CONFIG_PATH=$(dirname "$(find installed -name tilerank.pc)") \
  pkg-config --cflags --libs tilerank)"
cc project/ask.c "${flags[@]}" -o ask
LD_LIBRARY_PATH=$(dirname "$(find installed -name libtilerank.so)") expect serial ./ask
echo "outside: pkg-config works"

cpack --config "$build/CPackConfig.cmake" -B package >/dev/null
expect libgsl dpkg-deb --field package/tilerank_*.deb Depends
dpkg-deb --extract package/tilerank_*.deb unpacked
run_main_job unpacked/usr
echo "outside: the .deb works"

# A repository of the files as they are now, so that uncommitted changes are tested too.
mkdir origin
cp -r "$checkout"/{CMakeLists.txt,pyproject.toml,README.md,LICENSE,docs,include,model,sim,data,plots} origin
git -C origin init --quiet --initial-branch main
git -C origin add --all
git -C origin -c user.name=test -c user.email=test@localhost commit --quiet --message "A copy"
run_examples fetched -DTILERANK_GIT="file://$work/origin" -DCMAKE_BUILD_TYPE=Debug
echo "outside: FetchContent works"

"$python" -m pip install --quiet --no-build-isolation --no-index --root-user-action ignore \
  --target site "git+file://$work/origin"
PYTHONPATH=site "$python" -m doctest "$checkout/docs/python.md"
expect SimFields cat site/tilerank/_fields.py site/tilerank/py.typed
echo "outside: pip install works, and so do the examples of docs/python.md"
