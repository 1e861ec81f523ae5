package lto

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Request asks for the object of a program.
type Request struct {
	Bitcode  []byte   // of the whole program, unoptimised
	Machine  []string // llc's flags for the target and the object's layout
	Settings Settings
}

// Compile returns the object. If LLVM crashes, hangs or refuses the settings, the error is a *worker.Failure.
func Compile(ctx context.Context, session *toolchain.Session, r Request, limit time.Duration) ([]byte, error) {
	object, err := compileInWorker.CallIn(ctx, session, measure.WorkerFor(r.Settings.Options), r, limit)
	if errs.IsInput(err) {
		return nil, &worker.Failure{Kind: worker.Crash, Reason: "gave up", Stderr: err.Error()}
	}
	return object, err
}

// TimeLimit is far more than any program of that size needs.
func (r Request) TimeLimit() time.Duration { return measure.TimeLimit(r.Bitcode) }

var compileInWorker = toolchain.Define("passes.lto.compile", func(r Request) ([]byte, error) {
	early := r
	early.Settings = r.Settings.forPipeline()
	bitcode, err := memoised(early, runPipeline)
	if err != nil {
		return nil, err
	}
	late := r
	late.Bitcode = bitcode
	late.Settings = r.Settings.afterPipeline()
	return memoised(late, generate)
})

// results has what the stages made of their inputs. A search changes one stage at a time, and often to no effect.
var results cache.Recent[string, []byte]

func memoised(r Request, stage func(Request, llvm.Module) ([]byte, error)) ([]byte, error) {
	rest := r
	rest.Bitcode = nil
	encoded, err := json.Marshal(rest)
	if err != nil {
		return nil, err
	}
	key := cache.Key(cache.Hash(r.Bitcode), string(encoded))
	if result, known := results.Get(key); known {
		return result, nil
	}
	var result []byte
	err = llvm.WithModule(r.Bitcode, true, func(module llvm.Module) (err error) {
		result, err = stage(r, module)
		return err
	})
	if err != nil {
		return nil, errs.Inputf("%w", err)
	}
	results.Put(key, result, len(result))
	return result, nil
}

// runPipeline is the first stage, and returns bitcode.
func runPipeline(r Request, module llvm.Module) ([]byte, error) {
	board, err := newSwitchboard(r.Settings, r.Machine...)
	if err != nil {
		return nil, err
	}
	machine, err := llvm.NewMachineFromOptions(module.Triple())
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	for name, f := range r.Settings.Functions {
		if fn := module.Function(name); fn != 0 && f.Inline != "" && mayOverrideInlining(fn) {
			module.Context().AddAttribute(fn, inlineAttributes[f.Inline])
		}
	}
	run := func() error { return module.RunPasses(r.Settings.Pipeline, machine) }
	if len(r.Settings.Functions) == 0 {
		err = run()
	} else {
		err = module.Context().WithGate(board.pipelineGate(), run)
	}
	if err != nil {
		return nil, err
	}
	if allow, wanted := forbidOutlining(module, r.Settings, catalog.IROutliner); wanted {
		err = module.RunPasses("iroutliner", machine)
		allow()
	}
	return module.Bitcode(), err
}

var inlineAttributes = map[Inline]string{Always: "alwaysinline", Never: "noinline"}

// mayOverrideInlining is false if the source has decided, or if the inliner may have reasons other than size.
func mayOverrideInlining(fn llvm.Value) bool {
	if !fn.HasCode() || slices.ContainsFunc([]string{"alwaysinline", "noinline", "optnone"}, fn.HasAttribute) {
		return false
	}
	for _, user := range fn.Users() {
		if user.IsCall() && !compiledAlike(fn, user.Block().Function()) {
			return false
		}
	}
	return true
}

// compiledAlike compares what alwaysinline would make the inliner overlook.
func compiledAlike(a, b llvm.Value) bool {
	for _, name := range []string{"target-cpu", "target-features", "denormal-fp-math"} {
		if a.StringAttribute(name) != b.StringAttribute(name) {
			return false
		}
	}
	for _, name := range []string{"no-builtins", "null_pointer_is_valid", "strictfp", "optnone"} {
		if a.HasAttribute(name) != b.HasAttribute(name) {
			return false
		}
	}
	return true
}

// generate is the other two stages, and returns an object.
func generate(r Request, module llvm.Module) ([]byte, error) {
	settings := withoutUnsafeExperiments(module, r.Settings)
	// The code generator's own run of LSR does not tell the gate which function it is in, so LSR runs before it.
	fixed := append([]string{catalog.DisableLSR}, r.Machine...)
	if _, wanted := forbidOutlining(module, settings, catalog.EnableOutliner); wanted {
		fixed = append(fixed, catalog.EnableOutliner)
	}
	board, err := newSwitchboard(settings, fixed...)
	if err != nil {
		return nil, err
	}
	machine, err := llvm.NewMachineFromOptions(module.Triple())
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	builder := module.Context().NewBuilder()
	defer builder.Dispose()
	for _, fn := range module.Functions() {
		if !fn.HasCode() {
			continue
		}
		board.enter(fn.Name())
		addFeatures(module.Context(), fn, board.options)
		if err := runFunctionPasses(fn, settings.Functions[fn.Name()].Passes, board.options, machine); err != nil {
			return nil, err
		}
		reorderBlocks(fn, settings.Functions[fn.Name()].BlockOrder)
		applyRewrites(builder, fn, settings.Functions[fn.Name()].Rewrites)
	}
	if err := module.Verify(); err != nil {
		return nil, err
	}
	board.leave()
	var object []byte
	err = module.Context().WithGate(board.codeGenGate, func() (err error) {
		object, err = machine.Emit(module)
		return err
	})
	return object, err
}

// withoutUnsafeExperiments asks the guard about each function as it is now, with all that was inlined into it.
func withoutUnsafeExperiments(module llvm.Module, settings Settings) Settings {
	safer := map[string]Function{}
	for name, f := range settings.Functions {
		fn := module.Function(name)
		if f.Experimental && fn != 0 && fn.HasCode() && guard.OfFunction(fn).Limit != guard.AnyPass {
			safer[name] = f.WithoutExperiments()
		}
	}
	return settings.With(safer)
}

// forbidOutlining marks the functions that lack an outliner's option, if any has it. Calling allow undoes that.
func forbidOutlining(module llvm.Module, settings Settings, option string) (allow func(), wanted bool) {
	const attribute = "nooutline"
	var others []llvm.Value
	for _, fn := range module.Functions() {
		asks := slices.Contains(settings.Functions[fn.Name()].Options, option)
		if asks && guard.OfFunction(fn).Limit == guard.AnyPass {
			wanted = true
		} else if !fn.HasAttribute(attribute) {
			others = append(others, fn)
		}
	}
	if !wanted {
		return nil, false
	}
	for _, fn := range others {
		module.Context().AddAttribute(fn, attribute)
	}
	return func() {
		for _, fn := range others {
			fn.RemoveAttributes(llvm.OnFunction, attribute)
		}
	}, true
}

func addFeatures(context llvm.Context, fn llvm.Value, options []string) {
	const attribute = "target-features"
	for _, flag := range options {
		if feature, isFeature := strings.CutPrefix(flag, catalog.FeaturePrefix); isFeature {
			context.SetStringAttribute(fn, attribute, fn.StringAttribute(attribute)+","+feature)
		}
	}
}

// reduceStrength is what the code generator would run.
const reduceStrength = "loop(canon-freeze,loop-reduce)"

func runFunctionPasses(fn llvm.Value, passes, options []string, machine llvm.TargetMachine) error {
	mayHaveLoop := len(passes) > 0 || len(fn.Blocks()) > 1
	if mayHaveLoop && !slices.Contains(options, catalog.DisableLSR) {
		passes = append(slices.Clone(passes), reduceStrength)
	}
	if len(passes) == 0 {
		return nil
	}
	return fn.RunPasses(strings.Join(passes, ","), machine)
}
