package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/worker"
)

// An Identity is all that a pipeline was tuned and checked for. It stays the same
// in another checkout, on another day, and with other warnings or debug information.
type Identity struct {
	Compiler string `json:"compiler"`
	Target   string `json:"target"`
	Flags    string `json:"flags"`
	Source   string `json:"source"` // a hash of its text, before and after preprocessing
}

// A Clang is what `clang -v` says of itself.
type Clang struct{ Version, Target, Dir string }

var banner = lazy.Regexp(`(?m)^(.*clang version .*)\nTarget: (.*)\n.*\nInstalledDir: (.*)$`)

// runVerbose runs a line's compiler with -v. One that is no clang is bad input.
func runVerbose(ctx context.Context, line command.Line, args ...string) (Clang, worker.Output, error) {
	args = append([]string{"-v"}, args...)
	tool := worker.Tool{Path: line.Executable(), Dir: line.Dir, Args: args, MayBeWrapped: true}
	out, err := worker.Run(ctx, tool, worker.Limits{Time: 5 * time.Minute})
	if match := banner().FindStringSubmatch(out.Stderr); match != nil {
		return Clang{Version: match[1], Target: match[2], Dir: match[3]}, out, err
	}
	return Clang{}, out, cmp.Or(err, errs.Inputf("%s is no clang", line.Compiler))
}

// ClangOf describes the compiler of a line.
func ClangOf(ctx context.Context, line command.Line) (Clang, error) {
	clang, _, err := runVerbose(ctx, line)
	return clang, err
}

var errBrokenSource = errors.New("cannot be preprocessed")

// Identify returns the identity of a line, for which it preprocesses the source.
func Identify(ctx context.Context, line command.Line) (id Identity, clang Clang, err error) {
	text, err := files.Input{Path: line.Path()}.Read()
	if err != nil {
		return id, clang, err
	}
	operand := files.Input{Path: line.Source}.Operand()
	args := slices.Concat(line.Flags, []string{"-Oz", "-w", "-E", "-P", "-x", line.Language, operand})
	for _, macro := range []string{"__FILE__", "__BASE_FILE__", "__DATE__", "__TIME__", "__TIMESTAMP__"} {
		args = append(args, "-D"+macro+`=""`)
	}
	clang, out, err := runVerbose(ctx, line, args...)
	if err == nil && out.Status != 0 {
		err = errs.Inputf("%s %w", line.Source, errBrokenSource)
	}
	return Identity{
		Compiler: clang.Version,
		Target:   clang.Target,
		Flags:    command.CodeFlags(line.Flags),
		Source:   cache.Key(collapseSpace(text), collapseSpace(out.Stdout))[:16],
	}, clang, err
}

// collapseSpace makes a text the same whatever ends its lines.
func collapseSpace(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

// closestMismatch says how a compilation differs from the entry that is most like it.
func (id Identity) closestMismatch(entries []Entry) (why string) {
	most := -1
	for _, e := range entries {
		difference, agreeing := id.mismatch(e.Identity)
		if agreeing > most {
			why = difference
			most = agreeing
		}
	}
	return why
}

// mismatch says how a compilation differs from the one tuned, and how many parts of the two agree before that.
func (id Identity) mismatch(tuned Identity) (why string, agreeing int) {
	switch {
	case id.Compiler != tuned.Compiler:
		return fmt.Sprintf("it was tuned for %s, and this is %s", tuned.Compiler, id.Compiler), 0
	case id.Target != tuned.Target:
		return fmt.Sprintf("it was tuned for %s, and this is %s", tuned.Target, id.Target), 1
	case id.Flags != tuned.Flags:
		return fmt.Sprintf("it was tuned with the flags %q, and these are %q", tuned.Flags, id.Flags), 2
	}
	return "its text, a header or a macro has changed since it was tuned", 3
}
