package prepare

import (
	"context"
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file is `kernel init`.

// An InitResult sums up `kernel init`.
type InitResult struct {
	Manifest string          `json:"manifest"` // YAML, with a document for each kernel
	Skipped  []campaign.Skip `json:"skipped"`
}

// Init drafts a manifest for the kernels, which follows the drafts and the skips that are given.
func (r Request) Init(
	ctx context.Context, host *toolchain.Host, drafts []string, skipped []campaign.Skip,
) (result InitResult, err error) {
	if err := r.needSources(); err != nil {
		return result, err
	}
	var s Selection
	if len(r.Sources) > 0 {
		if s, err = r.Prepare(ctx, host, nil); err != nil {
			return result, err
		}
	}
	s.Skipped = append(append([]campaign.Skip{}, s.Skipped...), skipped...)
	text, err := s.joinDrafts(drafts)
	return InitResult{Manifest: text, Skipped: s.Skipped}, err
}

// joinDrafts returns those and the kernels' own as one file, which opens with comments on what it leaves out.
func (s Selection) joinDrafts(drafts []string) (string, error) {
	var unsupported strings.Builder
	for _, entry := range s.Entries {
		if entry.Unsupported == nil {
			drafts = append(drafts, entry.Draft)
			continue
		}
		reason := prose.Headline(entry.Unsupported.Reason)
		fmt.Fprintf(&unsupported, "# %s is unsupported: %s\n", entry.Kernel.Name, reason)
	}
	if len(drafts) == 0 {
		return "", errs.Inputf("no kernel can run:\n%s", strings.TrimSpace(unsupported.String()))
	}
	var skipped strings.Builder
	for _, skip := range s.Skipped {
		line := "# Skipped " + skip.What + ": " + prose.Headline(skip.Reason)
		skipped.WriteString(strings.Join(strings.Fields(line), " ") + "\n") // a path may hold a line break
	}
	return skipped.String() + unsupported.String() + strings.Join(drafts, "---\n"), nil
}
