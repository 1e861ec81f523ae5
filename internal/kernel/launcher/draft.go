package launcher

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/lazy"
)

// This file drafts a launcher's manifest. A tensor has its own bounds. For a pointer, it finds the least length with
// which a call passes, and which of the integers that grows with.

// A Draft is a guessed manifest.
type Draft struct {
	Text string
	// Runs is unset if a launcher without tensors may need state that only main sets up: no call of it came to its
	// end, or failed for a reason of its own.
	Runs bool
}

// Draft takes a launcher whose manifest says nothing.
func (l *Launcher) Draft(ctx context.Context, driver *Driver) (Draft, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "launcher: %s\n", strconv.Quote(l.Function.Name))
	if l.Function.TakesTensors {
		text.WriteString("# Its own checks are its contract. Under args, say only what they cannot, such as\n" +
			"# the range of a tensor of indices.\n")
		return Draft{Text: text.String(), Runs: true}, nil
	}
	m := measurer{caller: l.newCaller(driver, 0), ctx: ctx}
	m.lengths = map[*manifest.Buffer]int64{}
	round := m.findRoundCase()
	var entries []string
	for _, b := range l.Buffers {
		switch {
		case round == nil || b.Object == 0 || b.Parent != nil || !plainName().MatchString(b.Name):
		case round.Values[b.OnHost] != 0:
			entries = append(entries, b.Name+": {memory: host}")
		case round.IsOversized(b):
			if length := m.measure(round, b); length != "" {
				entries = append(entries, fmt.Sprintf("%s: {length: %s}  # as far as a call reaches", b.Name, length))
			}
		}
	}
	if len(entries) > 0 {
		text.WriteString("args:\n  " + strings.Join(entries, "\n  ") + "\n")
	}
	return Draft{Text: text.String(), Runs: round != nil || m.launchesBadly}, m.err
}

var plainName = lazy.Regexp(`^[\w.]+$`)

// A measurer makes calls with the lengths in its caller. After an error, none finishes.
type measurer struct {
	*caller
	ctx context.Context //nolint:containedctx // it lives for one call of Draft
	err error
	// launchesBadly is set once a call has failed for the size of a launch or of its shared memory.
	launchesBadly bool
}

func (m *measurer) call(c *testcase.Case) (v verdict) {
	v.Ending = host.CallAbandoned
	if c != nil && m.err == nil {
		v, m.err = m.checkCall(m.ctx, Input{Case: c}, m.encode(Input{Case: c}, host.TellAll))
	}
	return v
}

// findRoundCase returns one that finishes with all its integers at a power of two, or nil.
func (m *measurer) findRoundCase() *testcase.Case {
	const mostElements = 1 << 20
	for _, size := range []int64{1024, 256, 128, 64, 32, 8, 2, 1} {
		c := m.mutator.With(m.Canonical, func(values []int64) {
			for _, v := range m.mutator.Integers {
				values[v] = size
			}
		})
		if c == nil || m.mutator.ProductOfIntegers(c) > mostElements {
			continue
		}
		for _, b := range m.mutator.MutableBuffers() {
			c = m.mutator.Rewrite(c, b, zeros)
		}
		v := m.call(c)
		for v.misplaced != nil && c.Values[v.misplaced.OnHost] == 0 {
			c = m.onHost(c, v.misplaced)
			v = m.call(c)
		}
		if v.Ending == host.CallFinished && !v.WasSampled {
			return c
		}
		m.launchesBadly = m.launchesBadly || slices.ContainsFunc(v.failures, isBadLaunch)
	}
	return nil
}

// isBadLaunch leaves out sizes of zero, as variables that main has not set would give.
func isBadLaunch(f Failure) bool {
	if !f.isFault(device.OutOfBounds) {
		return f.Kind == host.IgnoredLaunchError && !f.isEmptyLaunch()
	}
	return f.Allocation == nil && f.Fault.ObjectSize > 0 &&
		f.Problem().Kernel.Variable(f.Fault.Object).Space == abi.DynamicShared
}

// measure returns a buffer's length as a product, or "".
func (m *measurer) measure(round *testcase.Case, b *manifest.Buffer) string {
	defer delete(m.lengths, b)
	fits := func(c *testcase.Case, length int64) bool {
		m.lengths[b] = length
		return m.call(c).Ending == host.CallFinished
	}
	isExact := func(c *testcase.Case, length int64) bool { return fits(c, length) && !fits(c, length-1) }
	length := int64(sort.Search(int(m.ampleLength(round)), func(n int) bool { return fits(round, int64(n)) }))
	if length == 0 {
		return ""
	}
	var factors []string
	constant := length
	for _, v := range m.mutator.Integers {
		doubled := m.mutator.With(round, func(values []int64) { values[v] *= 2 })
		switch {
		case isExact(doubled, length):
		case isExact(doubled, 2*length) && constant%round.Values[v] == 0 && plainName().MatchString(m.Vars[v].Name):
			factors = append(factors, m.Vars[v].Name)
			constant /= round.Values[v]
		default:
			return ""
		}
	}
	if m.isIndexed(round, b, length) {
		return ""
	}
	if constant > 1 || len(factors) == 0 {
		factors = append(factors, fmt.Sprint(constant))
	}
	return strings.Join(factors, " * ")
}

// isIndexed reports whether a call reaches further into a buffer when the others hold more than zeros.
func (m *measurer) isIndexed(round *testcase.Case, b *manifest.Buffer, length int64) bool {
	for _, other := range m.mutator.MutableBuffers() {
		round = m.mutator.Rewrite(round, other, counting)
	}
	m.lengths[b] = length
	return m.call(round).overrun == b
}
