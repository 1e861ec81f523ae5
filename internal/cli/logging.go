package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/worker"
)

var logLevels = map[string]slog.Level{
	"trace": worker.LevelTrace,
	"debug": slog.LevelDebug,
	"info":  slog.LevelInfo,
	"warn":  slog.LevelWarn,
	"error": slog.LevelError,
}

// A logHandler writes plain lines. Each package may have a level of its own.
type logHandler struct {
	out    io.Writer
	levels map[string]slog.Level // by package; "" is the rest
	attrs  []slog.Attr
}

// setUpLogging takes a list such as "warn,worker=trace".
func setUpLogging(out io.Writer, setting string) error {
	handler := logHandler{out: out, levels: map[string]slog.Level{"": slog.LevelInfo}}
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	for item := range strings.FieldsFuncSeq(strings.ToLower(setting), isSeparator) {
		pkg, name, scoped := strings.Cut(item, "=")
		if !scoped {
			pkg = ""
			name = item
		}
		level, ok := logLevels[name]
		if !ok {
			return fmt.Errorf("unknown log level %q; use trace, debug, info, warn or error", name)
		}
		handler.levels[pkg] = level
	}
	slog.SetDefault(slog.New(handler))
	return nil
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slices.Min(slices.Collect(maps.Values(h.levels)))
}

// levelAt returns the level for the code at pc. A package without a level
// inherits its parent's, so "litmus" covers all the packages under litmus/.
func (h logHandler) levelAt(pc uintptr) slog.Level {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	_, function, _ := strings.Cut(frame.Function, "/internal/")
	path, _, _ := strings.Cut(function, ".")
	level := h.levels[""]
	for pkg := range strings.SplitSeq(path, "/") {
		if own, ok := h.levels[pkg]; ok {
			level = own
		}
	}
	return level
}

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	if record.Level < h.levelAt(record.PC) {
		return nil
	}
	line := record.Message
	for name, level := range logLevels {
		if level == record.Level && level != slog.LevelInfo {
			line = name + ": " + line
		}
	}
	record.AddAttrs(h.attrs...)
	for attr := range record.Attrs {
		line += " " + attr.String()
	}
	_, err := io.WriteString(h.out, line+"\n")
	return err
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h logHandler) WithGroup(string) slog.Handler { return h }
