package prepare_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
)

func TestAQueueGivesKernelsInOrderOrSkipsThem(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "three.cu")
	must.OK(t, files.Write(path, []byte(`__global__ void a(int *p) { *p = 1; }
		__global__ void b(int *p) { *p = 2; }
		__global__ void c(int *p) { *p = 3; }`)))
	f := kerneltest.Open(t, path, kerneltest.BuiltIn)
	f.Defers = true
	run := func(limit time.Duration) (names []string, skips []campaign.Skip) {
		selection := must.Get(f.PrepareFor(t.Context(), f.Host, f.Backend, nil))(t)
		options := campaign.Options{Dir: t.TempDir(), Jobs: 2}
		c := must.Get(campaign.Open("test", selection.Settings(), f.Host, options))(t)
		defer c.Close()
		queue := selection.NewQueue(t.Context(), c, limit)
		defer queue.Close()
		entries := must.Get(selection.Start(t.Context(), c))(t)
		for queue.Len() > 0 {
			entries = append(entries, must.Get(queue.Next(t.Context()))(t)...)
		}
		for _, entry := range entries {
			names = append(names, entry.Kernel.Name)
		}
		selection.SkipUnrunnable(c)
		return names, must.Get(c.Finish(campaign.Finished, nil))(t).Skipped
	}

	names, skips := run(time.Nanosecond)
	if len(names) != 1 || len(skips) != 2 || !strings.Contains(skips[0].Reason, "before it was built") {
		t.Errorf("with no time, it runs %v and skips %v", names, skips)
	}
	if names, skips := run(0); !slices.Equal(names, []string{"a", "b", "c"}) || len(skips) > 0 {
		t.Errorf("it runs %v and skips %v", names, skips)
	}
}
