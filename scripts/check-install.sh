#!/bin/sh
# Usage: check-install.sh PACKAGE
# Installs irsift from its package, and then with go install from a fresh clone. With each, it
# runs all three jobs as a newcomer would: not as root, and in an empty folder.
set -eu
package=$(realpath "$1")
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
chmod 755 "$work"

sudo=sudo newcomer=
if [ "$(id -u)" -eq 0 ]; then
	sudo= newcomer="setpriv --reuid nobody --regid nogroup --clear-groups"
fi
if [ -e /usr/bin/irsift ]; then
	echo "irsift is installed already, and this check would remove it" >&2
	exit 1
fi
trap '$sudo dpkg --purge irsift; rm -rf "$work"' EXIT

try() (
	cd "$(mktemp -d -p "$work")"
	chmod 777 .
	# shellcheck disable=SC2086 # the command is meant to be split
	$newcomer env -i HOME="$PWD" PATH="$1:/usr/bin:/bin" sh -exc '
		test "$(command -v irsift)" = "$1/irsift"
		irsift version
		irsift doctor
		irsift demo
		test "$(find . -name report.html | wc -l)" -ge 3' sh "$1"
)

$sudo apt-get install -q --yes --no-install-recommends "$package"
dpkg-deb --contents "$package" | grep -q man1/irsift-kernel-fuzz.1.gz
try /usr/bin
$sudo dpkg --purge irsift

git clone --quiet "file://$checkout" "$work/clone"
GOBIN=$work/bin go -C "$work/clone" install ./cmd/irsift
try "$work/bin"
