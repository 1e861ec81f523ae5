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

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$conda" ]; then
	echo "No CUDA toolkit, and no micromamba, mamba or conda to install its headers with." >&2
	echo "irsift will use its built-in headers, which lack half, bfloat16, cooperative groups and CUB." >&2
	exit 0
fi

platform=linux-64
[ "$(uname -m)" = aarch64 ] && platform=linux-aarch64
echo "Installing the CUDA 13.0 headers from conda-forge, under NVIDIA's licence, in $prefix"
# Only headers are wanted of cuRAND and cuBLAS, whose libraries are gigabytes.
if ! "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --no-deps \
	cuda-nvcc-tools=13.0 cuda-nvvm-tools=13.0 cuda-nvvm-impl=13.0 "cuda-cudart-dev_$platform=13.0" \
	"cuda-crt-dev_$platform=13.0" "cuda-cccl_$platform=13.0" libcurand-dev=10.4.0 libcublas-dev=13.1 >/dev/null; then
	rm -rf "$prefix" # half a toolkit would be found next time
	echo "That failed, so irsift will use its built-in headers." >&2
fi
