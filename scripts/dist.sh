#!/bin/sh
# Usage: dist.sh FOLDER ARCHITECTURE...
# Builds a tarball and a Debian package for each of Go's architectures, such as amd64 and arm64.
set -eu
umask 022
mkdir -p "$1"
dist=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go build -buildvcs=auto -o "$work/irsift" ./cmd/irsift
# Go names a commit v0.0.0-DATE-HASH. For Debian, a tilde is what comes before a release.
version=$("$work/irsift" version | sed 's/^irsift \([^,]*\),.*/\1/; s/^(devel)/v0.0.0-unknown/; s/^v//; s/-/~/g')

prefix=$work/root/usr
share=$prefix/share
mkdir -p "$prefix/bin" "$share/man/man1" "$share/doc/irsift" "$share/irsift/examples"
go run ./scripts/manpages "$share/man/man1" "$version"
gzip -9n "$share"/man/man1/*
for completion in bash:bash-completion/completions/irsift zsh:zsh/vendor-completions/_irsift fish:fish/vendor_completions.d/irsift.fish; do
	"$work/irsift" completion "${completion%:*}" | install -D -m 644 /dev/stdin "$share/${completion#*:}"
done
cp -r README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs "$share/doc/irsift"
cp LICENSE "$share/doc/irsift/copyright"
scripts/notices.sh >"$share/doc/irsift/THIRD-PARTY-NOTICES"
cp -r examples/*/ "$share/irsift/examples"
rm -rf "$share/irsift/examples/firmware/build"
ln -s ../../irsift/examples "$share/doc/irsift/examples" # for the manual's links
chmod -R u=rwX,go=rX "$work/root"

mkdir "$work/root/DEBIAN"
for architecture; do
	GOOS=linux GOARCH=$architecture go build -buildvcs=auto -ldflags=-s -o "$prefix/bin/irsift" ./cmd/irsift
	name=irsift_${version}_linux_$architecture
	tar -czf "$dist/$name.tar.gz" --owner 0 --group 0 --sort name -C "$prefix" --transform "s,^,$name/,S" bin share

	cat >"$work/root/DEBIAN/control" <<-END
		Package: irsift
		Version: $version
		Architecture: $architecture
		Maintainer: The irsift project
		Installed-Size: $(du -sk "$prefix" | cut -f 1)
		Depends: $(scripts/setup.sh --list demo | paste -sd , | sed 's/,/, /g')
		Section: devel
		Priority: optional
		Description: experiments on LLVM and on the code that it compiles
		 irsift finds miscompilations of OpenMP programs in Fortran, C and MLIR, measures
		 how optimisation passes interact, makes projects smaller than clang -Oz does,
		 and fuzzes unmodified CUDA kernels on a CPU or a GPU.
	END
	dpkg-deb --root-owner-group -Zgzip --build "$work/root" "$dist/irsift_${version}_$architecture.deb"
done
cd "$dist"
sha256sum irsift_* >SHA256SUMS
