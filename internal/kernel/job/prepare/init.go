package prepare

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file is `kernel init`.

// An InitResult sums up `kernel init`.
type InitResult struct {
	Manifest string          `json:"manifest"` // YAML, with a document for each kernel
	Skipped  []campaign.Skip `json:"skipped"`
}

// Init drafts a manifest for the kernels. Unless output is empty, it writes it to that file, which must be new.
func (r Request) Init(ctx context.Context, host *toolchain.Host, output string) (InitResult, error) {
	if err := r.needSources(); err != nil {
		return InitResult{}, err
	}
	if _, err := os.Lstat(output); err == nil {
		return InitResult{}, errs.Inputf("%s exists; remove it, or choose another name", output)
	}
	s, err := r.Prepare(ctx, host, nil)
	if err != nil {
		return InitResult{}, err
	}
	text, err := s.joinDrafts()
	if err == nil && output != "" {
		err = files.Write(output, []byte(text))
	}
	return InitResult{Manifest: text, Skipped: s.Skipped}, err
}

// joinDrafts returns the drafts as one file, which opens with comments on what it leaves out.
func (s Selection) joinDrafts() (string, error) {
	var drafts []string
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
