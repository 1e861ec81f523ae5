#!/bin/sh
# Installs the newest LLVM that the tests use, which Debian 12 lacks, from conda-forge.
# It goes where irsift does not look, so that it does not become your default.
set -eu

major=23 version=23.1.3
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/llvm-$major
for root in "$prefix" "/usr/lib/llvm-$major"; do
	[ -x "$root/bin/clang++" ] && exit 0
done

exec "$(dirname "$0")/conda-forge.sh" "LLVM $version" "$prefix" "clangxx=$version" "libllvm$major=$version"
