#!/bin/sh
# Installs CUDA's headers and libdevice from conda-forge, for the current user,
# unless a toolkit is there already. irsift finds them where this puts them.
set -eu

prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/cuda
command -v nvcc >/dev/null && exit 0
for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${CONDA_PREFIX:-}" /usr/local/cuda "$prefix"; do
	for header in "$root"/include/cuda_runtime.h "$root"/targets/*/include/cuda_runtime.h; do
		[ -n "$root" ] && [ -e "$header" ] && exit 0
	done
done

platform=linux-64
[ "$(uname -m)" = aarch64 ] && platform=linux-aarch64
# Only headers are wanted of cuRAND and cuBLAS, whose libraries are gigabytes.
if ! "$(dirname "$0")/conda-forge.sh" "the CUDA 13.0 headers, under NVIDIA's licence," "$prefix" --no-deps \
	cuda-nvcc-tools=13.0 cuda-nvvm-tools=13.0 cuda-nvvm-impl=13.0 "cuda-cudart-dev_$platform=13.0" \
	"cuda-crt-dev_$platform=13.0" "cuda-cccl_$platform=13.0" libcurand-dev=10.4.0 libcublas-dev=13.1; then
	echo "irsift will use its built-in headers, which lack half, bfloat16, cooperative groups and CUB." >&2
fi
