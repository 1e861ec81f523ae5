package evaluate

import (
	"testing"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

type memoryBlobs map[campaign.Blob][]byte

func (m memoryBlobs) Put(content []byte) (campaign.Blob, error) {
	blob := campaign.Blob(cache.Hash(content))
	m[blob] = content
	return blob, nil
}

func (m memoryBlobs) Get(blob campaign.Blob) ([]byte, error) { return m[blob], nil }

// Only an optimised build drops the call, and so the import.
const source = `void never(void);
int sum(int *v) { int s = 0, no = 0; for (int i = 0; i < 9; i++) s += v[i]; if (no) never(); return s; }`

func TestEstimatorAndBuilderAgreeWithClang(t *testing.T) {
	ctx := t.Context()
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	env := &campaign.Env{Session: session, Blobs: memoryBlobs{}}
	file := files.Input{Path: "sum.c", Builtin: []byte(source)}
	bitcode := must.Get(session.Compile(ctx, file, "c", compile.FrontendFlags...))(t)
	blob := must.Get(env.Put(bitcode))(t)
	base := must.Get(session.Pipeline(ctx, "c", "-Oz"))(t).String()
	code := must.Get(session.Compile(ctx, file, "c", "-Oz", "-c"))(t)
	baseline := must.Get(Text.Measure(ctx, session, code, nil))(t)

	estimator := must.Get(NewEstimator(ctx, env, blob, base, Text))(t)
	builder := Builder{Bitcode: blob, BasePipeline: base, Objective: Text, Imports: baseline.Imports}
	for _, test := range []struct {
		name, pipeline  string
		usable, crashes bool
	}{
		{name: "clang's own", pipeline: base, usable: true},
		{name: "a new import", pipeline: "function(dce)"},
		{name: "a crash", pipeline: "trigger-crash-module", crashes: true},
	} {
		cfg := config.Config{Pipeline: test.pipeline}
		build := must.Get(builder.Build(ctx, env, cfg))(t)
		if build.Usable != test.usable || (build.Crash() != nil) != test.crashes {
			t.Errorf("%s: the build is usable: %v, with the failure %+v", test.name, build.Usable, build.Failure)
		}
		want := Failed
		if test.usable {
			want = baseline.Cost
			if build.Object.Cost != want {
				t.Errorf("%s: built %d bytes, want %d", test.name, build.Object.Cost, want)
			}
		}
		if got := must.Get(estimator.Evaluate(ctx, cfg))(t).Cost; got != want {
			t.Errorf("%s: estimated %d bytes, want %d", test.name, got, want)
		}
	}
	if len(estimator.Crashes) != 1 {
		t.Errorf("the estimator counts the crashes %v", estimator.Crashes)
	}
}
