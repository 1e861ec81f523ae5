#!/bin/sh
# Assembles the corpus of the study and of the built-in model from Debian 12's packages,
# as a folder with a compile_commands.json.
set -eu

[ $# -eq 1 ] || { echo "usage: $0 NEW_FOLDER" >&2; exit 2; }
"$(dirname "$0")/setup.sh" corpus
mkdir "$1"
cd "$1"
mkdir zlib stb newlib csmith

# add FILE FLAGS... enters a file that compiles to at least 250 lines of instructions, below
# which passes have little to do, and at most 4,000, since a few large files would take most of the time.
separator='['
add() {
	file=$1
	shift
	lines=$(clang-22 -w "$@" -O1 -Xclang -disable-llvm-passes -S -emit-llvm "$file" -o - 2>/dev/null | grep -c '^  ') || true
	[ "$lines" -ge 250 ] && [ "$lines" -le 4000 ] || return 0
	printf '%s\n{"directory": ".", "file": "%s", "command": "clang -w %s -c %s"}' "$separator" "$file" "$*" "$file" >>compile_commands.json
	separator=,
}

cp /usr/share/doc/zlib1g-dev/examples/*.[ch] zlib
for file in zlib/*.c; do add "$file"; done

for name in c_lexer divide ds dxt hexwave include perlin rect_pack; do
	printf '#define STB_%s_IMPLEMENTATION\n#include <stdio.h>\n#include <stdlib.h>\n#include <stb/stb_%s.h>\n' \
		"$(echo $name | tr '[:lower:]' '[:upper:]')" $name >stb/$name.c
	add stb/$name.c
done

tar -xf /usr/src/newlib/newlib-*.tar.xz -C newlib --strip-components 2 --wildcards '*/newlib/libc/*' '*/newlib/libm/*'
flags='-std=gnu99 -nostdlibinc -Inewlib/libc/include -Inewlib/libm/common'
export LC_ALL=C # for the order of files
for file in newlib/libc/search/*.c newlib/libc/posix/*.c newlib/libc/time/*.c newlib/libc/string/*.c \
	newlib/libc/stdlib/*.c newlib/libc/stdio/*.c newlib/libc/xdr/*.c newlib/libm/math/[eks]_*.c newlib/libm/common/s_*.c; do
	# shellcheck disable=SC2086 # the flags are meant to be split
	add "$file" $flags
done

for seed in $(seq 1 24); do
	(cd csmith && csmith --seed "$seed" --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 4 \
		--max-expr-complexity 4 --no-safe-math --no-checksum --output "random_$seed.c")
	add "csmith/random_$seed.c" -I/usr/include/csmith
done

printf '\n]\n' >>compile_commands.json
echo "$(grep -c '"file"' compile_commands.json) translation units are in $1"
