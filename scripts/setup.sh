#!/bin/sh
# Installs the Debian 12 packages that a goal needs and this machine lacks. With --list, names all that it needs.
set -eu

# Each entry is a package and a file that shows it to be there.
llvm=/usr/lib/llvm-22
demo="
clang-22:$llvm/bin/clang
llvm-22:$llvm/bin/opt
lld-22:$llvm/bin/ld.lld
make:/usr/bin/make
mlir-22-tools:$llvm/bin/mlir-opt
libomp-22-dev:$llvm/lib/libomp.so
libc6-dev:/usr/include/stdio.h
libstdc++-12-dev:/usr/include/c++/12/cmath
binutils:/usr/bin/ld"
# No libomp-19-dev: it would remove 22's, which LLVM 19 can borrow.
test="$demo
clang-19:/usr/lib/llvm-19/bin/clang
llvm-19:/usr/lib/llvm-19/bin/opt
mlir-19-tools:/usr/lib/llvm-19/bin/mlir-opt
flang-22:$llvm/bin/flang
gfortran:/usr/bin/gfortran
llvm-22-tools:$llvm/bin/FileCheck
chromium:/usr/bin/chromium
nats-server:/usr/sbin/nats-server
gcc-arm-none-eabi:/usr/bin/arm-none-eabi-gcc
libnewlib-arm-none-eabi:/usr/lib/arm-none-eabi/include/stdio.h
libclang-rt-22-dev:$llvm/lib/clang/22/include/sanitizer/tsan_interface.h
qemu-system-arm:/usr/bin/qemu-system-arm
qemu-user:/usr/bin/qemu-riscv32
cmake:/usr/bin/cmake
ninja-build:/usr/bin/ninja
ccache:/usr/bin/ccache
zlib1g-dev:/usr/share/doc/zlib1g-dev/examples/minigzip.c"
corpus="$demo
zlib1g-dev:/usr/share/doc/zlib1g-dev/examples/minigzip.c
libstb-dev:/usr/include/stb/stb_ds.h
newlib-source:/usr/src/newlib
xz-utils:/usr/bin/xz
csmith:/usr/bin/csmith
libcsmith-dev:/usr/include/csmith/csmith.h"
lint="clang-format-22:/usr/bin/clang-format-22"

list=false
if [ "${1:-}" = --list ]; then
	list=true
	shift
fi
goal=${1:-}
case $goal in
demo) wanted=$demo ;;
test) wanted=$test ;;
corpus) wanted=$corpus ;;
lint) wanted=$lint ;;
*)
	echo "usage: $0 [--list] demo|test|corpus|lint" >&2
	exit 2
	;;
esac

if $list; then
	for entry in $wanted; do echo "${entry%%:*}"; done
	exit
fi

missing=
for entry in $wanted; do
	[ -e "${entry#*:}" ] || missing="$missing ${entry%%:*}"
done
[ -n "$missing" ] || exit 0

if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
	# Other systems keep LLVM elsewhere, and the goal itself fails on what it cannot find.
	echo "This is not Debian 12, so nothing is installed. Carrying on; if a tool is missing," >&2
	echo "install your system's equivalent of:$missing" >&2
	exit 0
fi

sudo=
if [ "$(id -u)" -ne 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo. As root, run: $0 $goal" >&2
		exit 1
	fi
	sudo=sudo
fi

echo "Installing${sudo:+ with sudo}:$missing"
$sudo apt-get update -qq
# Slim images drop /usr/share/doc, even from packages that they have, and the
# tests compile zlib's examples.
# shellcheck disable=SC2086 # the list is meant to be split
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q --yes --no-install-recommends \
	--reinstall -o 'Dpkg::Options::=--path-include=/usr/share/doc/zlib1g-dev/*' $missing
