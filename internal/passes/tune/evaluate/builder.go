package evaluate

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An Object is an object file that the real tools made, and its size.
type Object struct {
	measure.Object
	Code []byte
	Cost int
}

// Measure reads an object file. Only the objective IR needs the optimised bitcode that it was generated from.
func (o Objective) Measure(ctx context.Context, session *toolchain.Session, code, bitcode []byte) (Object, error) {
	object, err := measure.ReadObject(code)
	if err != nil {
		return Object{}, err
	}
	var state measure.State
	if o == IR {
		state, err = measure.ApplyOne(ctx, session, bitcode, "", measure.Want{})
	}
	return Object{Object: object, Code: code, Cost: o.cost(object, state.Counts)}, err
}

// A Builder takes one file through the launcher's compile steps, and keeps the object in memory.
// Its flags name the project's folders and files, so a unit of work that has one must run on the user's machine.
type Builder struct {
	Bitcode      campaign.Blob `json:"front"` // from the front end
	Flags        []string      `json:"flags"`
	BasePipeline string        `json:"base"` // clang's own
	Objective    Objective     `json:"objective"`
	// Imports are the baseline's. Another could fail to link, or bring in more bytes than were saved.
	Imports []string `json:"imports"`
}

// A Build is what a Builder made of a Config.
type Build struct {
	compile.Result
	Object Object
	Usable bool // false if a tool failed, or the object has new imports
}

// Build compiles the file.
func (b Builder) Build(ctx context.Context, env *campaign.Env, cfg config.Config) (Build, error) {
	bitcode, err := env.Get(b.Bitcode)
	if err != nil {
		return Build{}, err
	}
	var code []byte
	generate := func(ctx context.Context, optimised []byte, flags []string) (err error) {
		code, err = runClang(ctx, env.Toolchain, optimised, b.clangArgs(flags))
		return err
	}
	result, err := compile.Object(ctx, env.Session, bitcode, cfg, generate)
	if err != nil || result.Failure != nil {
		return Build{Result: result}, err
	}
	object, err := b.Objective.Measure(ctx, env.Session, code, result.Bitcode)
	if err != nil {
		return Build{}, err
	}
	return Build{Result: result, Object: object, Usable: object.Within(b.Imports)}, nil
}

// ShellCommand returns the commands with which a person makes output.o of input.bc, as Build does.
// They use pipes, since clang may be told to work in the project's folder.
func (b Builder) ShellCommand(tools *toolchain.Toolchain, cfg config.Config) string {
	opt := []string{measure.OptCommand(tools), "-passes=" + cfg.Pipeline, "input.bc"}
	clang := append([]string{tools.Path(toolchain.Clang)}, b.clangArgs(compile.CodeGenFlags(cfg))...)
	return fmt.Sprintf("%s |\n  %s >output.o", shell.Join(opt...), shell.Join(clang...))
}

func (b Builder) clangArgs(codeGenFlags []string) []string {
	return slices.Concat(b.Flags, codeGenFlags, []string{"-fno-crash-diagnostics", "-x", "ir", "-", "-o", "-"})
}

var crashMessage = lazy.Regexp(`PLEASE submit a bug report|LLVM ERROR|error in backend`)

// runClang returns clang's output. A crash is a *worker.Failure, and bitcode that clang refuses is bad input.
func runClang(ctx context.Context, tools *toolchain.Toolchain, bitcode []byte, args []string) ([]byte, error) {
	out, err := tools.Run(ctx, toolchain.Clang, bitcode, args...)
	switch {
	case err != nil || out.Status == 0:
		return out.Stdout, err
	case crashMessage().MatchString(out.Stderr):
		return nil, &worker.Failure{Kind: worker.Crash, Reason: "crashed", Stderr: out.Stderr}
	}
	return nil, errs.Inputf("%s", out.Stderr)
}
