package launchers

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file adds the launchers to `kernel list` and `kernel init`.

// List finds the kernels and the launchers. It builds none.
func (in Input) List(ctx context.Context, host *toolchain.Host, kernels prepare.Request) (prepare.ListResult, error) {
	s, functions, skipped, err := in.find(ctx, host, kernels, 0)
	if err != nil {
		return prepare.ListResult{}, err
	}
	if s != nil {
		kernels.Toolkit = s.Toolkit
	}
	selection, err := withoutHostFiles(kernels).List(ctx, host)
	result := selection.ListResult()
	result.Skipped = append(result.Skipped, skipped...)
	result.Launchers = []prepare.ListedKernel{}
	for _, f := range functions {
		result.Launchers = append(result.Launchers, prepare.Listed(&f.Kernel, abi.AsUnsupported(f.Err())))
	}
	return result, err
}

// Init drafts a manifest for the launchers, and for the kernels that none of them launches. Unless output is empty,
// it writes that to the file, which must be new.
func (in Input) Init(
	ctx context.Context, host *toolchain.Host, kernels prepare.Request, output string,
) (result prepare.InitResult, err error) {
	if _, err := os.Lstat(output); err == nil {
		return result, errs.Inputf("%s exists; remove it, or choose another name", output)
	}
	s, skipped, err := in.Found(ctx, host, kernels, module.IterationLimit(module.DefaultTimeout))
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if s != nil {
		kernels = s.Rest(kernels, nil)
		skipped = s.Skipped
	}
	result, err = kernels.Init(ctx, host, s.Drafts(), skipped)
	if err == nil && output != "" {
		err = files.Write(output, []byte(result.Manifest))
	}
	return result, err
}

// withoutHostFiles leaves out the C and C++ that is named beside CUDA, and that has no device code.
func withoutHostFiles(kernels prepare.Request) prepare.Request {
	isHosts := func(source frontend.Source) bool { return languageOf(source.Path) != frontend.CUDA }
	if others := slices.DeleteFunc(slices.Clone(kernels.Sources), isHosts); len(others) > 0 {
		kernels.Sources = others
	}
	return kernels
}
