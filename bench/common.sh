# shellcheck shell=bash
# Shared by the benchmarks: builds them, puts them on PATH and enters a scratch folder.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

install_packages build demo test
build_in build -DRTFIT_TESTS=ON
PATH=$PWD/build:$PWD/build/bench/bin:$PWD/build/programs:$PATH
export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 2

# The median of the numbers on standard input.
median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# seconds COMMAND...: its wall time, with its output discarded. A failure ends the benchmark.
seconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>errors || { cat errors >&2 && kill $$; }
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}
