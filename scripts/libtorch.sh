#!/bin/sh
# Installs PyTorch's library for the CPU from conda-forge, for the tests of launchers.
# irsift looks there last, after the active environment.
set -eu

version=2.13
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/torch
[ -e "$prefix/lib/libtorch_cpu.so" ] && exit 0

exec "$(dirname "$0")/conda-forge.sh" "libtorch $version" "$prefix" "libtorch=$version=cpu_generic*"
