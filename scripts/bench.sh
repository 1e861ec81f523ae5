#!/bin/sh
# Usage: bench.sh [PATTERN]
# Runs the benchmarks, and prints the table that docs/benchmarks.md opens with.
set -eu
cd "$(dirname "$0")/.."
log=$(mktemp)
trap 'rm -f "$log"' EXIT

go test -p 1 -timeout 1h -run '^$' -bench "${1:-.}" ./... >"$log" || { cat "$log" >&2 && exit 1; }
echo '| Benchmark | Figures |'
echo '|---|---|'
# A line has a name, a count, the time of one, and then pairs of a value and its unit.
awk '/^Benchmark.* ns\/op/ {
	sub(/^Benchmark/, "", $1)
	sub(/-[0-9]+$/, "", $1)
	figures = $3 < 1e9 ? sprintf("%.3g ms", $3 / 1e6) : "" # longer ones time their parts themselves
	for (i = 5; i < NF; i += 2)
		figures = figures (figures ? ", " : "") sprintf($i < 1000 ? "%.3g %s" : "%.0f %s", $i, $(i + 1))
	print "| `" $1 "` | " figures " |"
}' "$log"
