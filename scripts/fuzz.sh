#!/bin/sh
# Usage: fuzz.sh TIME
# Runs each fuzz test in turn, for that long.
set -eu
cd "$(dirname "$0")/.."

grep -ro --include '*_test.go' '^func Fuzz\w*' internal | while IFS=': ' read -r file _ name; do
	go test "./$(dirname "$file")" -run '^$' -fuzz "^$name\$" -fuzztime "$1"
done
