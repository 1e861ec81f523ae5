#!/bin/sh
# Installs the newest LLVM that the tests use, which Debian 12 lacks, from conda-forge.
# It goes where irsift does not look, so that it does not become your default.
set -eu

major=23 version=23.1.3
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/llvm-$major
for root in "$prefix" "/usr/lib/llvm-$major"; do
	[ -x "$root/bin/clang++" ] && exit 0
done

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$conda" ]; then
	echo "The tests need clang and libLLVM of LLVM $major. Install them in /usr/lib/llvm-$major," >&2
	echo "or install micromamba, mamba or conda, with which this script fetches them." >&2
	exit 1
fi

echo "Installing LLVM $version from conda-forge in $prefix"
if ! "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
	"clangxx=$version" "libllvm$major=$version" >/dev/null; then
	rm -rf "$prefix" # half of it would be found next time
	exit 1
fi
