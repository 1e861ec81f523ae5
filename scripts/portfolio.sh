#!/bin/sh
# Usage: portfolio.sh IRSIFT CORPUS OUTPUT
# Learns tuning's portfolio from two thirds of the corpus, without its random programs.
# The last third is for trying changes to the search.
set -eu
irsift=$(realpath "$1") output=$(realpath "$3")
cd "$2"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

third() {
	sed -n 's/.*"file": "\([^"]*\)".*/\1/p' compile_commands.json | grep -v ^csmith | awk "NR % 3 == $1"
}

passes() {
	"$irsift" passes "$@" -p . --seed 1 --portfolio "$portfolio" --campaign-dir "$(mktemp -d -p "$work")" || [ $? = 1 ]
}

# The names of the files have no spaces.
# shellcheck disable=SC2046
{
	portfolio=$work/empty.json
	echo '{"version": 1}' >"$portfolio"
	# Bytes take two rounds: what an unguided search found guides a longer one.
	passes tune $(third 0) --objective text --budget 200 --output "$work/first.json"
	passes portfolio $(third 0) --objective text --budget 100 --from "$work/first.json" --output "$work/rough.json"
	portfolio=$work/rough.json
	passes tune $(third 1) --objective text --budget 400 --output "$work/second.json"
	passes portfolio $(third 0) $(third 1) --objective text --budget 400 --from "$work/first.json" --from "$work/second.json" --output "$work/bytes.json"
	portfolio=$work/bytes.json

	passes tune $(third 0) $(third 1) --objective ir --budget 150 --output "$work/ir.json"
	passes portfolio $(third 0) $(third 1) --objective ir --budget 200 --from "$work/ir.json" --output "$output"
}
