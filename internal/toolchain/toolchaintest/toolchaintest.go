// Package toolchaintest gives tests the real LLVM. A missing one fails them.
package toolchaintest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// The oldest and the newest major version that are supported, and so tested.
const (
	Oldest = 19
	Newest = 23 // which has only clang and libLLVM
)

var results *cache.Cache

// Main is the TestMain of a package whose tests use this one.
func Main(m *testing.M) {
	worker.ServeIfChild()
	dir, err := os.MkdirTemp("", "irsift-test-")
	if err == nil {
		results, err = cache.Open(filepath.Join(dir, "cache"), cache.DefaultLimit)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// SkipIfQuick leaves a test out of `make test-quick`, because it is slow or needs more than LLVM 22.
// No other skip is allowed: in a full run, a missing tool fails the test.
func SkipIfQuick(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("only `make test` runs this")
	}
}

// Install returns the LLVM of that major version.
func Install(t testing.TB, major int) *toolchain.Install {
	t.Helper()
	if major != toolchain.Reference {
		SkipIfQuick(t)
	}
	for _, in := range toolchain.FindInstalls(t.Context()) {
		if in.Major() == major {
			return in
		}
	}
	// scripts/newest-llvm.sh puts one where irsift does not look, so that it does not become the user's default.
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "share"))
	in, err := toolchain.Inspect(t.Context(), filepath.Join(data, "irsift", fmt.Sprint("llvm-", major)))
	if err != nil {
		t.Fatalf("LLVM %d is not installed; `make test` installs it", major)
	}
	return in
}

// Session returns a session on the LLVM of that major version, for the test's lifetime.
func Session(t testing.TB, needs toolchain.Needs, major int) *toolchain.Session {
	t.Helper()
	finder, err := toolchain.NewFinder(t.Context(), Install(t, major).Prefix)
	if err != nil {
		t.Fatal(err)
	}
	tools, err := finder.Select(needs)
	if err != nil {
		t.Fatal(err)
	}
	host, err := toolchain.NewHost(t.Context(), tools, results)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(host.Close)
	session := host.NewSession()
	t.Cleanup(session.Close)
	return session
}

// EachVersion runs the test on the reference LLVM and on the oldest.
func EachVersion(t *testing.T, needs toolchain.Needs, test func(*testing.T, *toolchain.Session)) {
	t.Helper()
	for _, major := range []int{toolchain.Reference, Oldest} {
		t.Run(fmt.Sprint("LLVM ", major), func(t *testing.T) { test(t, Session(t, needs, major)) })
	}
}
