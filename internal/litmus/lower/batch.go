package lower

// Starting an MLIR tool costs more than most programs do, so many go through one process, by --split-input-file.
// A batch that crashes is bisected.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A command is one of the MLIR tools with its arguments.
type command struct {
	tools *toolchain.Toolchain
	tool  toolchain.Component
	args  []string
}

func newCommand(tools *toolchain.Toolchain, tool toolchain.Component, args ...string) command {
	return command{tools: tools, tool: tool, args: args}
}

// A toolResult is what a command made of one input.
type toolResult struct {
	worker.Output
	failure *worker.Failure
	// rejectedInBatch is set if the input was rejected among others, so that it has no diagnostics of its own.
	rejectedInBatch bool
}

func (r toolResult) ok() bool { return r.failure == nil && r.Status == 0 && !r.rejectedInBatch }

// timeLimit is hundreds of times what a release build takes, and short enough for a hunt to meet a hang and go on.
func timeLimit(input []byte) time.Duration {
	return 30*time.Second + time.Duration(len(input))*100*time.Microsecond
}

func (c command) run(ctx context.Context, input []byte, moreArgs ...string) (toolResult, error) {
	tool := worker.Tool{Stdin: input, Args: slices.Concat(c.args, moreArgs)}
	out, err := c.tools.RunAs(ctx, c.tool, tool, timeLimit(input))
	failure := worker.AsFailure(err)
	if err != nil && failure == nil {
		return toolResult{}, err
	}
	out.Stdout = trimBlankLines(out.Stdout)
	return toolResult{Output: out, failure: failure}, nil
}

// runBatch gives every input a result, with one process if all goes well. An input
// fails only when it has run alone, so its diagnostics are its own.
func (c command) runBatch(ctx context.Context, inputs [][]byte) ([]toolResult, error) {
	results, err := c.runBatchQuietly(ctx, inputs)
	if err != nil {
		return nil, err
	}
	for i, input := range inputs {
		if !results[i].rejectedInBatch {
			continue
		}
		if results[i], err = c.run(ctx, input); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// runBatchQuietly is runBatch for a caller that needs no diagnostics.
func (c command) runBatchQuietly(ctx context.Context, inputs [][]byte) ([]toolResult, error) {
	switch len(inputs) {
	case 0:
		return nil, nil
	case 1: // whose locations then do not mention a split
		alone, err := c.run(ctx, inputs[0])
		return []toolResult{alone}, err
	}
	// No program can hold its own hash, whereas a string may well hold the usual marker.
	marker := fmt.Sprintf("// ----- %x", sha256.Sum256(bytes.Join(inputs, nil)))
	joined := bytes.Join(inputs, []byte(marker+"\n"))
	all, err := c.run(ctx, joined, "--split-input-file="+marker, "--output-split-marker="+marker)
	if err != nil {
		return nil, err
	}
	if results := all.split(marker); len(results) == len(inputs) {
		return results, nil
	}
	size := (len(inputs) + 1) / 2
	// Halving so few costs more processes than running each alone, and a hang would be waited for in each half.
	hung := all.failure != nil && all.failure.Kind == worker.Hang
	if len(inputs) <= 4 || hung {
		size = 1
	}
	var results []toolResult
	for part := range slices.Chunk(inputs, size) {
		more, err := c.runBatchQuietly(ctx, part)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

// split returns the result of each input in a batch, or nil if the output does not show which input failed.
func (r toolResult) split(marker string) []toolResult {
	// After an error the tools go on, and leave that input's place empty.
	outputs := bytes.Split(r.Stdout, []byte(marker))
	if r.failure != nil || !r.ok() && !slices.ContainsFunc(outputs, isBlank) {
		return nil
	}
	results := make([]toolResult, len(outputs))
	for i, output := range outputs {
		if isBlank(output) {
			results[i].rejectedInBatch = true
		} else {
			results[i].Stdout = trimBlankLines(output)
		}
	}
	return results
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// trimBlankLines drops those around an output, which depend on its place in a batch.
func trimBlankLines(text []byte) []byte { return slices.Concat(bytes.TrimSpace(text), []byte("\n")) }
