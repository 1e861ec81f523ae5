package tested

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// SampledReason is why a part of a case is skipped.
const SampledReason = "its grid is huge, so only some blocks ran, and its outputs were not compared"

const (
	unknownLengthReason = "not checked: a buffer whose length is unknown gets an ample one; " +
		"give it a length in a manifest"
	unknownTableReason = "not checked: a table of pointers, and what they point to, get guessed lengths; " +
		"give them in a manifest, with `each`"
	guessedLengthReason = "barely checked: the lengths were guessed from how far the kernel reaches, " +
		"so an overrun that it always makes is missed; give them in a manifest"
)

// SkipGuessedLengths tells the campaign which overruns of a kernel or a launcher it cannot see.
func SkipGuessedLengths(c *campaign.Campaign, name string, contract *manifest.Contract, canonical *testcase.Case) {
	var unknownLength, unknownTable, guessedLength []string
	for _, b := range contract.Buffers {
		switch {
		case !b.Assumed || b.Object == 0 || b.AssumedNull || b.Parent != nil && b.Parent.Out:
		case canonical.IsOversized(b):
			unknownLength = append(unknownLength, b.Name)
		case b.UnknownLength:
			unknownTable = append(unknownTable, b.Name)
		case b.Tensor == nil: // a tensor has exactly the length of its shape
			guessedLength = append(guessedLength, b.Name)
		}
	}
	SkipArguments(c, "overruns", name, unknownTable, unknownTableReason)
	SkipArguments(c, "overruns", name, unknownLength, unknownLengthReason)
	SkipArguments(c, "overruns", name, guessedLength, guessedLengthReason)
}

// SkipArguments skips something about some arguments of a kernel or a launcher, if there are any.
func SkipArguments(c *campaign.Campaign, what, name string, arguments []string, reason string) {
	if len(arguments) > 0 {
		c.Skip(fmt.Sprintf("%s of %s (%s)", what, name, strings.Join(arguments, ", ")), reason)
	}
}
