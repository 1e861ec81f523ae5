package hosted

// This file turns the addresses of a host's call stack into lines of source.

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Symbolizer remembers the frames of each address, which has several where calls were inlined.
type Symbolizer map[host.Address][]abi.Frame

// Frames returns those of a stack that lie in the user's files, the innermost first.
func (s Symbolizer) Frames(ctx context.Context, stack []host.Address, headerDirs files.Dirs) (frames []abi.Frame) {
	unknown := map[string][]host.Address{}
	for _, address := range stack {
		isLibc := strings.HasPrefix(filepath.Base(address.File), "libc.so") // whose lines a machine may have too
		if _, known := s[address]; !known && address.File != "" && !isLibc {
			unknown[address.File] = append(unknown[address.File], address)
		}
	}
	for file, addresses := range unknown {
		s.lookUp(ctx, file, addresses)
	}
	for _, address := range stack {
		frames = append(frames, s[address]...)
	}
	frames = slices.DeleteFunc(frames, func(f abi.Frame) bool { return headerDirs.Has(f.File) })
	// A dispatch macro makes several lambdas on one line, of which the outermost function says all.
	slices.Reverse(frames)
	frames = slices.CompactFunc(frames, func(outer, inner abi.Frame) bool {
		return outer.String() == inner.String() && strings.Contains(inner.Function+outer.Function, lambdaOf)
	})
	slices.Reverse(frames)
	return frames
}

var frameLines = lazy.Regexp(`(?m)^(.*)\n([^?\n].*):([1-9]\d*)( \(discriminator \d+\))?$`)

const lambdaOf = "a lambda of "

var lambdaIn = lazy.Regexp(`^(.+?)\(.*(\{lambda|\$_\d).*`)

// lookUp asks addr2line, which comes with the linker. If that fails, a finding only lacks the frames.
func (s Symbolizer) lookUp(ctx context.Context, file string, addresses []host.Address) {
	args := []string{"--addresses", "--functions", "--inlines", "--exe=" + file}
	for _, address := range addresses {
		args = append(args, fmt.Sprintf("%#x", address.Offset-1)) // which is within the call
		s[address] = nil
	}
	out, err := worker.Run(ctx, worker.Tool{Path: "addr2line", Args: args}, worker.Limits{Time: toolchain.ToolTime})
	answers := strings.Split("\n"+string(out.Stdout), "\n0x")[1:]
	if err != nil || len(answers) != len(addresses) {
		slog.Debug("a call stack cannot be read", "file", file, "error", err, "stderr", out.Stderr)
		return
	}
	for i, answer := range answers {
		for _, match := range frameLines().FindAllStringSubmatch(answer, -1) {
			if strings.Contains(match[1], "__device_stub__") { // which clang makes for a kernel
				continue
			}
			line, _ := strconv.Atoi(match[3]) // they are digits
			function := demangle.Filter(match[1], demangle.NoParams, demangle.NoTemplateParams)
			function = lambdaIn().ReplaceAllString(function, lambdaOf+"$1")
			frame := abi.Frame{Function: function, File: files.Near(files.Canonical(match[2])), Line: line}
			s[addresses[i]] = append(s[addresses[i]], frame)
		}
	}
}
