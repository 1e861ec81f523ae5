#!/bin/sh
# Checks formatting and runs the linters, installing golangci-lint if need be.
set -eu
cd "$(dirname "$0")/.."

version=2.12.2
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/irsift/golangci-lint-$version
tools=$prefix/bin
if [ ! -x "$tools/golangci-lint" ]; then
	echo "Installing golangci-lint $version in $prefix"
	# Building it takes minutes.
	if command -v micromamba >/dev/null; then
		micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --no-deps "golangci-lint=$version"
	else
		GOBIN=$tools go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	fi
fi

unformatted=$(gofmt -l cmd examples internal scripts)
if [ -n "$unformatted" ]; then
	printf 'Run gofmt -w on:\n%s\n' "$unformatted" >&2
	exit 1
fi
find examples internal -name testdata -prune -o \
	\( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh' \) \
	-exec clang-format-22 --dry-run --Werror {} +
find cmd examples internal scripts -name '*.go' -exec go run ./scripts/style {} +
if grep -nE '^(\[[^]]*\] *)*(skip|stop)( |$)' internal/cli/testdata/script/*.txtar; then
	echo "A script may not skip or stop: a missing tool must fail the test." >&2
	exit 1
fi
"$tools/golangci-lint" run ./...
go vet ./...
