// Package toolchain finds, fingerprints and runs the user's LLVM.
//
// An Install is one prefix or build tree. A Finder selects a Toolchain for a job: an install, and
// any components that it borrows from others. A Host adds the fingerprint and the cache, and
// a Session adds the resident worker processes of one goroutine.
package toolchain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/irsift/irsift/internal/prose"
)

// Reference is the major version of LLVM that irsift is developed against.
const Reference = 22

// Needs is what one job asks of a toolchain.
type Needs struct {
	Job        string
	Oldest     int         // major version
	Newest     int         // the latest that the job is tested with; a later one gets a warning
	Own        []Component // what the job tests, and so must come from the chosen install
	Borrowable []Component // what may come from another install
}

// A Toolchain is an install that meets a job's needs, perhaps with components borrowed from others.
type Toolchain struct {
	*Install
	Job string
	// Sources has the install that each of the job's components comes from.
	Sources map[Component]*Install
}

// Path returns where a component that the job asked for is.
func (t *Toolchain) Path(c Component) string { return t.Sources[c].Paths[c] }

// A Finder chooses toolchains among the installs of a machine.
type Finder struct {
	Named  *Install          // the user's choice, or nil
	Others func() []*Install // newest first
}

// NewFinder returns a finder for this machine. An empty dir leaves the choice to it.
func NewFinder(ctx context.Context, dir string) (finder Finder, err error) {
	finder.Others = sync.OnceValue(func() []*Install { return FindInstalls(ctx) })
	if dir != "" {
		finder.Named, err = Inspect(ctx, dir)
	}
	return finder, err
}

// An UnmetError says why a job cannot run, and how to change that.
type UnmetError struct {
	Needs   Needs
	Install *Install    // the nearest miss, or nil if there is no LLVM at all
	Missing []Component // empty if the install is only too old
}

func (e *UnmetError) Error() string {
	const alternative = "Or name another LLVM with --llvm DIR; `irsift doctor` shows what was found."
	return fmt.Sprintf("%s\nOn Debian 12: %s\n%s", e.Problem(), e.Remedy(), alternative)
}

// Problem says what is wrong in one line.
func (e *UnmetError) Problem() string {
	switch {
	case e.Install == nil:
		return fmt.Sprintf("%s needs LLVM %d or newer, and no LLVM was found", e.Needs.Job, e.Needs.Oldest)
	case len(e.Missing) == 0:
		return fmt.Sprintf("%s needs LLVM %d or newer, not %v", e.Needs.Job, e.Needs.Oldest, e.Install)
	default:
		return fmt.Sprintf("%s needs %s, which %v lacks", e.Needs.Job, prose.Join(e.Missing, ", "), e.Install)
	}
}

// Remedy returns the command that installs what is missing.
func (e *UnmetError) Remedy() string {
	major := Reference
	missing := slices.Concat(e.Needs.Own, e.Needs.Borrowable)
	if len(e.Missing) > 0 {
		major = e.Install.Major()
		missing = e.Missing
	}
	var packages []string
	for _, component := range missing {
		packages = append(packages, debianPackage(component, major))
	}
	return "sudo apt-get install " + strings.Join(slices.Compact(packages), " ")
}

func debianPackage(c Component, major int) string {
	switch c {
	case Clang, Flang:
		return fmt.Sprintf("%s-%d", c, major)
	case Opt, LibLLVM:
		return fmt.Sprintf("llvm-%d", major)
	case LibOMP:
		// Debian's libomp packages remove one another, and any install can borrow this one.
		return fmt.Sprintf("libomp-%d-dev", max(major, Reference))
	default:
		return fmt.Sprintf("mlir-%d-tools", major)
	}
}

// Select returns the named install, or else the newest that has what the job
// tests. The error is an *UnmetError.
func (f Finder) Select(needs Needs) (*Toolchain, error) {
	chosen := f.Named
	if chosen == nil {
		installs := f.Others()
		if len(installs) == 0 {
			return nil, &UnmetError{Needs: needs}
		}
		i := slices.IndexFunc(installs, func(in *Install) bool {
			return in.Major() >= needs.Oldest && len(in.lacks(needs.Own)) == 0
		})
		chosen = installs[max(0, i)] // if none will do, the error is about the newest
	}
	if chosen.Major() < needs.Oldest {
		return nil, &UnmetError{Needs: needs, Install: chosen}
	}
	tools := &Toolchain{Install: chosen, Job: needs.Job, Sources: map[Component]*Install{}}
	var missing []Component
	for _, component := range slices.Concat(needs.Own, needs.Borrowable) {
		source := chosen
		if chosen.Paths[component] == "" {
			source = f.lender(component, chosen, needs)
			if source == nil {
				missing = append(missing, component)
			}
		}
		tools.Sources[component] = source
	}
	if len(missing) > 0 {
		return nil, &UnmetError{Needs: needs, Install: chosen, Missing: missing}
	}
	return tools, nil
}

// Candidates returns the named install, or else all of them.
func (f Finder) Candidates() []*Install {
	if f.Named != nil {
		return []*Install{f.Named}
	}
	return f.Others()
}

// All returns a toolchain for each of the candidates that meets the needs.
func (f Finder) All(needs Needs) (all []*Toolchain) {
	for _, install := range f.Candidates() {
		only := Finder{Named: install, Others: f.Others}
		if tools, err := only.Select(needs); err == nil {
			all = append(all, tools)
		}
	}
	return all
}

// lender returns the install of the borrower's own version if that has the
// component, and else the newest that does.
func (f Finder) lender(c Component, borrower *Install, needs Needs) (lender *Install) {
	if !slices.Contains(needs.Borrowable, c) {
		return nil
	}
	for _, in := range f.Others() {
		usable := in.Paths[c] != "" && in.Major() >= needs.Oldest
		if usable && (lender == nil || in.Major() == borrower.Major()) {
			lender = in
		}
	}
	return lender
}
