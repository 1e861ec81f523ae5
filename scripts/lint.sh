#!/bin/sh
# Checks formatting and runs the linters, installing golangci-lint if need be.
set -eu
cd "$(dirname "$0")/.."

version=2.15.0
tools=$(go env GOBIN)
tools=${tools:-$(go env GOPATH)/bin}
if [ "$("$tools/golangci-lint" version --short 2>/dev/null)" != "$version" ]; then
	echo "Installing golangci-lint $version in $tools"
	go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi

unformatted=$(gofmt -l cmd examples internal)
if [ -n "$unformatted" ]; then
	printf 'Run gofmt -w on:\n%s\n' "$unformatted" >&2
	exit 1
fi
find examples internal -name testdata -prune -o \
	\( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh' \) \
	-exec clang-format-22 --dry-run --Werror {} +
"$tools/golangci-lint" run ./...
go vet ./...
