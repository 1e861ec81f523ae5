#!/bin/sh
# Installs Triton from conda-forge, for the tests of its kernels.
# irsift looks there last, after the active environment.
set -eu

version=3.6
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/triton
[ -x "$prefix/bin/python" ] && exit 0

exec "$(dirname "$0")/conda-forge.sh" "Triton $version" "$prefix" "triton=$version" python=3.13
