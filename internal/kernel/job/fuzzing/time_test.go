package fuzzing_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
)

type progressFunc func()

func (f progressFunc) Update(float64, string) { f() }

func TestTheDefaultTimeStartsOnceEveryKernelHasRun(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "three.cu")
	must.OK(t, files.Write(path, []byte(`__global__ void a(int *p) { *p = 1; }
		__global__ void b(int *p) { *p = 2; }
		__global__ void c(int *p) { *p = 3; }`)))
	f := kerneltest.Open(t, path, kerneltest.BuiltIn)
	f.Defers = true
	job := f.NewJob(t, 0)
	job.Selection = must.Get(f.PrepareFor(t.Context(), f.Host, f.Backend, nil))(t)
	c := must.Get(campaign.Open("kernel fuzz", job.Settings(), f.Host, campaign.Options{Dir: t.TempDir(), Jobs: 1}))(t)
	defer c.Close()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	c.Progress = progressFunc(func() {
		if c.Timed() {
			stop()
		}
	})
	result, _ := job.Run(ctx, c)
	if len(result.Kernels) != 3 || result.Kernels[2].Cases == 0 {
		t.Errorf("when the time starts, it has run %+v", result.Kernels)
	}
}
