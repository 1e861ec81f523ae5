#!/bin/sh
# Builds the folder that gpu-check.sh runs in: irsift, and the examples as built targets.
# Usage: pack-gpu-check.sh FOLDER ARCH
set -eu
folder=$(realpath -m "$1")
arch=$2
cd "$(dirname "$0")/.."

mkdir -p "$folder/sources/workloads" "$folder/sources/idioms"
go build -ldflags=-s -o "$folder/irsift" ./cmd/irsift
cp scripts/gpu-check.sh "$folder"
cp examples/kernel/*.cu examples/kernel/*.yaml "$folder/sources"
cp examples/kernel/workloads/* "$folder/sources/workloads"
cp internal/kernel/testdata/correct.* "$folder/sources/idioms"
cp -r internal/kernel/job/program/testdata/instructions "$folder/sources"
cd "$folder"

# build TARGET SOURCE_FOLDER FLAGS... builds the folder's kernels, each with the manifest beside it.
build() {
	target=$1
	sources=$2
	shift 2
	awk 'FNR == 1 && NR > 1 { print "---" } { print }' "$sources"/*.yaml >"$target.yaml"
	./irsift kernel build "$sources"/*.cu --manifest "$target.yaml" --arch "$arch" -o "$target" "$@" >"$target.log"
	if grep -E '\): (unsupported|built for the CPU only)' "$target.log"; then
		exit 1
	fi
	rm "$target.yaml" "$target.log"
}
build bugs sources
build bugs-alone sources --device cuda
build fixes sources -- -DFIXED
build idioms sources/idioms
build workloads sources/workloads

grep -o '^// Bug: [a-z-]*' sources/*.cu | sed -E 's|(.*):// Bug: (.*)|\2 \1|' >bugs.txt
grep -E '^(out-of-bounds|misaligned|assertion|hang) ' bugs.txt >bugs-alone.txt

megabytes=$(du -sm . | cut -f1)
if [ "$megabytes" -ge 60 ]; then
	echo "$folder has $megabytes MB, which is over the limit of 60" >&2
	exit 1
fi
echo "Copy $folder ($megabytes MB) to a machine with a GPU of $arch or later, and run gpu-check.sh in it."
