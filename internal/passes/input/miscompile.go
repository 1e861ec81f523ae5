package input

import (
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/toolchain"
)

// Linker returns what links the source's code.
func (s Source) Linker() execute.Linker { return execute.Linker{Language: s.Language, Flags: s.Flags} }

// UndefinedBehaviour returns what a sanitiser reports of the program, or "".
func (s Source) UndefinedBehaviour(ctx context.Context, tools *toolchain.Toolchain) string {
	compile := func(flags ...string) ([]byte, error) { return s.Compile(ctx, tools, flags...) }
	return s.Linker().UndefinedBehaviour(ctx, tools, compile)
}

// Miscompile returns the report of a pass that changes what a file does. If a sanitiser has found
// undefined behaviour in the source, the report is a warning about that instead.
func Miscompile(file, pass, effect, undefined string) campaign.Report {
	if undefined != "" {
		return campaign.Report{
			Kind:     "undefined-behaviour",
			Title:    fmt.Sprintf("%s; after %s it %s", undefined, pass, effect),
			Blame:    file,
			Cause:    []string{"passes", files.Near(file)},
			Warning:  true,
			Location: campaign.Location{File: file},
			Details: "A sanitiser finds undefined behaviour in the source, " +
				"which leaves any pass free to change what it does.\n\n",
		}
	}
	return campaign.Report{
		Kind:     "miscompile",
		Title:    fmt.Sprintf("after %s, %s %s", pass, file, effect),
		Blame:    pass,
		Cause:    []string{"passes", pass},
		Location: campaign.Location{File: file},
		Details:  "The pass may be wrong. Undefined behaviour in the source can also be the cause.\n\n",
	}
}
