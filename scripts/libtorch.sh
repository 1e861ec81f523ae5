#!/bin/sh
# Installs PyTorch's library for the CPU from conda-forge, for the tests of launchers.
# irsift looks there last, after the active environment.
set -eu

version=2.13
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/torch
[ -e "$prefix/lib/libtorch_cpu.so" ] && exit 0

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$conda" ]; then
	echo "The tests need libtorch $version. Unpack it in $prefix," >&2
	echo "or install micromamba, mamba or conda, with which this script fetches it." >&2
	exit 1
fi

echo "Installing libtorch $version from conda-forge in $prefix"
if ! "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
	"libtorch=$version=cpu_generic*" >/dev/null; then
	rm -rf "$prefix" # half of it would be found next time
	exit 1
fi
