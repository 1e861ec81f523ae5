#!/bin/sh
# Usage: conda-forge.sh WHAT PREFIX ARGUMENT...
# Installs packages in a new folder.
set -eu

what=$1 prefix=$2
shift 2
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$conda" ]; then
	echo "There is no micromamba, mamba or conda with which to install $what in $prefix." >&2
	exit 1
fi

echo "Installing $what from conda-forge in $prefix"
if ! "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null; then
	rm -rf "$prefix" # half of it would be found next time
	exit 1
fi
