#!/bin/sh
# Prints the licences of all that is linked into irsift. A module that has none is an error.
set -eu
cd "$(dirname "$0")/.."

notice() {
	licences=$(find "$2" -maxdepth "$3" -type f \( -iname '*licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' -o -path '*/licenses/ftl.txt' \) ! -name '*.go' | sort)
	[ -n "$licences" ] || { echo "$1 has no licence in $2" >&2 && exit 1; }
	echo "$licences" | while read -r file; do
		printf '\n======== %s: %s ========\n\n' "$1" "${file#"$2"/}"
		cat "$file"
	done
}

echo "irsift contains the software below, under these licences."
echo "Its figures are laid out with code from the FreeType Project, under the FreeType Licence."
notice "Go $(go env GOVERSION)" "$(go env GOROOT)" 1
modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/irsift)
echo "$modules" | sort -u | while read -r module dir; do
	notice "$module" "$dir" 2
done
