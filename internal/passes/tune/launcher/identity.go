package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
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

// A Clang is what one says of itself.
type Clang struct{ Version, Target, Dir string }

var banner = regexp.MustCompile(`(?m)^(.*clang version .*)\nTarget: (.*)\n.*\nInstalledDir: (.*)$`)

// ask runs a line's compiler with -v. One that is no clang is bad input.
func ask(ctx context.Context, line command.Line, args ...string) (Clang, worker.Output, error) {
	tool := worker.Tool{Path: line.Executable(), Dir: line.Dir, Args: append([]string{"-v"}, args...), MayBeWrapped: true}
	out, err := worker.Run(ctx, tool, worker.Limits{Time: 5 * time.Minute})
	if match := banner.FindStringSubmatch(out.Stderr); match != nil {
		return Clang{match[1], match[2], match[3]}, out, err
	}
	return Clang{}, out, cmp.Or(err, errs.Inputf("%s is no clang", line.Compiler))
}

// ClangOf describes the compiler of a line.
func ClangOf(ctx context.Context, line command.Line) (Clang, error) {
	clang, _, err := ask(ctx, line)
	return clang, err
}

var errBrokenSource = errors.New("cannot be preprocessed")

// Identify preprocesses the line's source.
func Identify(ctx context.Context, line command.Line) (id Identity, clang Clang, err error) {
	text, err := files.Input{Path: line.Path()}.Read()
	if err != nil {
		return id, clang, err
	}
	args := slices.Concat(line.Flags, []string{"-Oz", "-w", "-E", "-P", "-x", line.Language, files.Input{Path: line.Source}.Operand()})
	for _, macro := range []string{"__FILE__", "__BASE_FILE__", "__DATE__", "__TIME__", "__TIMESTAMP__"} {
		args = append(args, "-D"+macro+`=""`)
	}
	clang, out, err := ask(ctx, line, args...)
	if err == nil && out.Status != 0 {
		err = errs.Inputf("%s %w", line.Source, errBrokenSource)
	}
	words := func(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") } // whatever ends the lines
	return Identity{clang.Version, clang.Target, command.CodeFlags(line.Flags), cache.Key(words(text), words(out.Stdout))[:16]}, clang, err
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
