package prepare

import (
	"context"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file is `kernel list`.

// List finds the kernels, and which of them are unsupported. It builds none.
func (r Request) List(ctx context.Context, host *toolchain.Host) (Selection, error) {
	s, err := r.selectKernels(ctx, host, nil)
	if err != nil {
		return s, err
	}
	tally := campaign.NewTally("checked", len(s.Entries), "kernel")
	check := func(ctx context.Context, session *toolchain.Session, i int) error {
		defer tally.Add()
		entry := s.Entries[i]
		return entry.noteUnsupported(entry.File.check(ctx, session, entry.Kernel))
	}
	return s, host.Parallel(ctx, r.Jobs, len(s.Entries), check)
}

// A ListResult sums up `kernel list`.
type ListResult struct {
	Kernels   []ListedKernel  `json:"kernels"`
	Launchers []ListedKernel  `json:"launchers"`
	Skipped   []campaign.Skip `json:"skipped"`
	Supported int             `json:"-"` // how many kernels are
}

// A ListedKernel is one kernel of a ListResult.
type ListedKernel struct {
	Name      string        `json:"name"`
	Symbol    string        `json:"symbol"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Args      []ListedParam `json:"args"`
	Supported bool          `json:"supported"`
	Reason    string        `json:"reason,omitempty"` // why it is not
	Signature string        `json:"-"`
}

// A ListedParam is a parameter of a ListedKernel.
type ListedParam struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// ListResult sums up the selection.
func (s Selection) ListResult() ListResult {
	result := ListResult{Skipped: s.Skipped, Supported: len(s.supported())}
	for _, entry := range s.Entries {
		result.Kernels = append(result.Kernels, Listed(&entry.Kernel, entry.Unsupported))
	}
	return result
}

// Listed describes a kernel or a launcher, given why it is unsupported, if it is.
func Listed(k *abi.Kernel, unsupported *abi.UnsupportedError) ListedKernel {
	listed := ListedKernel{
		Name:      k.Name,
		Symbol:    k.Symbol,
		File:      k.File,
		Line:      k.Line,
		Args:      []ListedParam{},
		Supported: unsupported == nil,
		Signature: k.Signature(),
	}
	if unsupported != nil {
		listed.Reason = unsupported.Reason
	}
	for _, param := range k.Params {
		listed.Args = append(listed.Args, ListedParam{Name: param.Name, Type: param.Type.Name})
	}
	return listed
}
