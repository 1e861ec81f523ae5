package campaign

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

// Loaded is an input file in the form that its job works on.
type Loaded[T any] struct {
	files.Input
	Name  string // unique among the inputs, and the same from any folder
	Value T
}

// Inputs are a job's files, loaded before its campaign opens so that bad input
// leaves no folder behind.
type Inputs[T any] struct {
	Usable   []Loaded[T]
	Unusable []Skip
	names    files.UniqueNames
}

// Add adds a usable file.
func (in *Inputs[T]) Add(input files.Input, value T) {
	if in.names == nil {
		in.names = files.UniqueNames{}
	}
	name := in.names.Take(filepath.Base(input.Path))
	in.Usable = append(in.Usable, Loaded[T]{Input: input, Name: name, Value: value})
}

// slowLoad is when Load names the file that it waits for, as it does for a compiler that hangs.
const slowLoad = 10 * time.Second

// Load loads the files in parallel. Bad input is logged and set aside, unless
// all of it is bad, which is an error.
func Load[T any](ctx context.Context, host *toolchain.Host, jobs int, list []files.Input,
	load func(context.Context, *toolchain.Session, files.Input) (T, error),
) (inputs Inputs[T], err error) {
	values := make([]T, len(list))
	problems := make([]error, len(list))
	tally := NewTally("read", len(list), "file")
	err = host.Parallel(ctx, jobs, len(list), func(ctx context.Context, session *toolchain.Session, i int) error {
		notice := time.AfterFunc(slowLoad, func() {
			slog.Info(fmt.Sprintf("still reading %s, file %d of %d", list[i].Path, i+1, len(list)))
		})
		defer notice.Stop()
		defer tally.Add()
		problems[i] = list[i].CheckSize()
		if problems[i] == nil {
			values[i], problems[i] = load(ctx, session, list[i])
		}
		if errs.IsInput(problems[i]) {
			return nil
		}
		return problems[i]
	})
	if err != nil {
		return inputs, err
	}
	for i, input := range list {
		if problems[i] == nil {
			inputs.Add(input, values[i])
		} else {
			reason := strings.TrimLeft(strings.TrimPrefix(problems[i].Error(), input.Path), ": ")
			inputs.Unusable = append(inputs.Unusable, Skip{What: input.Path, Reason: reason, Count: 1})
		}
	}
	if len(inputs.Usable) == 0 {
		return inputs, errors.Join(problems...)
	}
	for _, problem := range problems {
		if problem != nil {
			slog.Warn("skipping a file: " + problem.Error())
		}
	}
	return inputs, nil
}

// Settings identifies the usable files, in order, by name and by a hash of their content.
func (in Inputs[T]) Settings(hash func(T) string) (settings []Setting) {
	for _, file := range in.Usable {
		settings = append(settings, Setting{Name: contentOf + file.Name, Value: hash(file.Value)[:12]})
	}
	return settings
}

// SkipUnusable counts the files that were set aside.
func (in Inputs[T]) SkipUnusable(c *Campaign) {
	for _, skip := range in.Unusable {
		c.Skip(skip.What, skip.Reason)
	}
}
