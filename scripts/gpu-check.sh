#!/bin/sh
# Checks irsift on this machine's GPU. It needs NVIDIA's driver, and nvcc for two steps.
# `make gpu-check` builds the folder that it runs in. The results go to the archive named
# by the first argument, and any further arguments are passed to `irsift kernel bench`.
set -u
archive=$(realpath -m "${1:-gpu-check-$(date +%Y%m%d-%H%M%S).tar.gz}")
[ $# -gt 0 ] && shift
if [ -e "$archive" ]; then
	echo "$archive exists; remove it, or name another archive" >&2
	exit 2
fi
cd "$(dirname "$0")" || exit 3
work=$(mktemp -d) || exit 3
results=$work/gpu-check
mkdir -p "$results" "$(dirname "$archive")" || exit 3

# GPUs are often lent for minutes. This leaves time to stop a step and to pack, within eight.
deadline=$(($(date +%s) + 450))
failures=0

say() { echo "$*" | tee -a "$results/summary.txt"; }

fail() {
	say "  FAILED: $*"
	failures=$((failures + 1))
}

pack() {
	tar -czf "$archive" -C "$work" --exclude='campaign.db*' --exclude=repro gpu-check &&
		echo "The results are in $archive"
	rm -rf "$work"
}
trap pack EXIT
trap 'exit 130' HUP INT TERM

# limited SECONDS COMMAND... gives status 124 or 137 if the command outlasts its limit, or the deadline.
limited() {
	limit=$1
	left=$((deadline - $(date +%s)))
	shift
	[ "$left" -gt 0 ] || return 124
	[ "$limit" -le "$left" ] || limit=$left
	timeout --kill-after=5 "$limit" "$@"
}

# explain STATUS LOG says why a step did not finish.
explain() {
	case $1 in
	124 | 137) echo "it ran out of time" ;;
	*) echo "status $1: $(tail -n 3 "$2")" ;;
	esac
}

# fuzz NAME TARGET FLAGS... leaves the JSON in $json and the exit status in $status. It fails if there is no result.
fuzz() {
	name=$1
	target=$2
	json=$results/$name.json
	started=$(date +%s)
	shift 2
	limited 90 ./irsift kernel fuzz "$target" --device cuda --seed 1 --timeout 100ms --json \
		--campaign-dir "$results/$name" "$@" >"$json" 2>"$results/$name.log"
	status=$?
	say "  $name took $(($(date +%s) - started)) s"
	if [ $status -gt 1 ]; then
		fail "$name: $(explain $status "$results/$name.log")"
		return 1
	fi
	# A fault of the device, or a failure that does not repeat, would be one of these.
	skipped=$(grep -E '"reason": "(unsupported: |the case brings down|a failure did not)' "$json")
	[ -z "$skipped" ] || fail "$name skipped something: $skipped"
}

# sum FIELD adds up a number over the kernels' comparisons in $json.
sum() {
	sed -n '/"compared_with_cpu"/,/}/p' "$json" |
		awk -v field="\"$1\":" '$1 == field { n += $2 } END { print n + 0 }'
}

# want_bugs LIST checks that $json has a finding for each "kind file" of the list.
want_bugs() {
	sed -n '/"findings"/,/"warnings"/p' "$json" |
		awk -F'"' '$2 == "kind" { kind = $4 } $2 == "blame" { sub(/:.*/, "", $4); print kind, $4 }' >"$json.found"
	missed=$(grep -vxFf "$json.found" "$1")
	say "  $(grep -cxFf "$json.found" "$1") of $(wc -l <"$1") bugs found"
	[ -z "$missed" ] || fail "not found: $missed"
}

want_silence() {
	if [ $status -eq 0 ] && grep -q '"warnings": \[\]' "$json"; then
		say "  every correct kernel is silent"
	else
		fail "a correct kernel is not silent: $(grep '"title"' "$json")"
	fi
	say "  outputs compared with the CPU's in $(sum cases) cases:" \
		"$(sum differing) differ, and $(sum rounding) only by rounding"
	[ "$(sum cases)" -gt 0 ] && [ "$(sum differing)" -eq 0 ] || fail "outputs differ: $(grep '"example"' "$json")"
}

# check_engine ENGINE RUNS starts from the corpus that the engines before it grew.
check_engine() {
	say "Engine $1, $2 cases of each example:"
	fuzz "bugs-$1" bugs --engine "$1" --runs "$2" --corpus "$results/corpus-of-bugs" && want_bugs bugs.txt
	fuzz "fixes-$1" fixes --engine "$1" --runs "$2" && want_silence
}

check_reproducer() {
	say "A finding's repro.cu:"
	record=$(grep -ls tile_reverse "$results"/bugs-ordered/findings/*/finding.json)
	if ! command -v nvcc >/dev/null; then
		say "  SKIPPED: there is no nvcc"
	elif ! limited 40 nvcc -lineinfo -DKERNEL_SOURCE="\"$PWD/sources/tile_reverse.cu\"" \
		"$(dirname "$record")/repro.cu" -o "$results/repro" 2>"$results/repro.log"; then
		fail "it does not compile: $(tail -n 3 "$results/repro.log")"
	elif limited 20 compute-sanitizer "$results/repro" 2>&1 | tee "$results/repro.log" |
		grep -q 'Invalid __global__ write'; then
		say "  it compiles, and compute-sanitizer sees the same bug"
	else
		say "  it compiles; compute-sanitizer is missing, or did not confirm the bug"
	fi
}

# The tests hold the CPU to these programs' own checks, so a GPU that passes them agrees with it.
check_instructions() {
	say "Tensor cores, asynchronous copies and textures:"
	if ! command -v nvcc >/dev/null || ! nvidia-smi --query-gpu=compute_cap --format=csv | grep -qx 9.0; then
		say "  SKIPPED: this takes nvcc, and a GPU of sm_90"
		return
	fi
	for name in mma wmma hopper others textures; do
		if limited 40 nvcc -w -std=c++17 -gencode arch=compute_90a,code=sm_90a "sources/instructions/$name.cu" \
			-o "$work/$name" >"$results/$name.log" 2>&1 && limited 10 "$work/$name" >"$results/$name.log" 2>&1; then
			say "  $name: $(cat "$results/$name.log")"
		else
			fail "$name.cu: $(tail -n 3 "$results/$name.log")"
		fi
	done
}

# The benchmark comes first, so that a slow or stuck check cannot cost its figures.
say "The benchmark:"
limited 120 ./irsift kernel bench workloads --device cuda --seed 1 --campaign-dir "$results/bench" "$@" \
	>"$results/bench.txt" 2>"$results/bench.log"
status=$?
tee -a "$results/summary.txt" <"$results/bench.txt"
[ $status -eq 0 ] || fail "the benchmark: $(explain $status "$results/bench.log")"
[ $status -ne 3 ] || exit 3 # there is no GPU to use

say "Locks, fences, long loops, recursion and partial warps:"
fuzz idioms idioms --runs 3000 && want_silence
check_engine ordered 5000 # which learns most from few cases
check_engine async 5000
say "The GPU alone, with no CPU to check its cases:"
fuzz alone bugs-alone --runs 3000 --corpus "$results/corpus-of-bugs" && want_bugs bugs-alone.txt
check_reproducer
check_instructions
check_engine sync 1000
check_engine relaunch 500

say "$failures checks failed."
[ $failures -eq 0 ]
