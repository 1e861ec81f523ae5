package lower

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

// An answer is what a command made of one input.
type answer struct {
	worker.Output
	failure *worker.Failure
	// unexplained is set if the input was refused in a batch, whose diagnostics are not its own.
	unexplained bool
}

func (a answer) ok() bool { return a.failure == nil && a.Status == 0 && !a.unexplained }

// timeLimit is hundreds of times what a release build takes, and short enough for a hunt to come upon a hang and go on.
func timeLimit(input []byte) time.Duration {
	return 30*time.Second + time.Duration(len(input))*100*time.Microsecond
}

func (c command) run(ctx context.Context, input []byte, more ...string) (answer, error) {
	out, err := c.tools.RunAs(ctx, c.tool, worker.Tool{Stdin: input, Args: slices.Concat(c.args, more)}, timeLimit(input))
	failure := worker.AsFailure(err)
	if err != nil && failure == nil {
		return answer{}, err
	}
	out.Stdout = tidy(out.Stdout)
	return answer{Output: out, failure: failure}, nil
}

// runBatch answers every input, with one process if all goes well. An input
// fails only when it has run alone, so its diagnostics are its own.
func (c command) runBatch(ctx context.Context, inputs [][]byte) ([]answer, error) {
	answers, err := c.sift(ctx, inputs)
	for i := 0; i < len(answers) && err == nil; i++ {
		if answers[i].unexplained {
			answers[i], err = c.run(ctx, inputs[i])
		}
	}
	return answers, err
}

// sift is runBatch, but leaves refusals unexplained.
func (c command) sift(ctx context.Context, inputs [][]byte) (answers []answer, err error) {
	if len(inputs) == 0 {
		return nil, nil
	} else if len(inputs) == 1 { // whose locations then do not speak of a split
		alone, err := c.run(ctx, inputs[0])
		return []answer{alone}, err
	}
	// No program can hold its own hash, whereas a string may well hold the usual marker.
	marker := fmt.Sprintf("// ----- %x", sha256.Sum256(bytes.Join(inputs, nil)))
	all, err := c.run(ctx, bytes.Join(inputs, []byte(marker+"\n")), "--split-input-file="+marker, "--output-split-marker="+marker)
	if err != nil {
		return nil, err
	}
	// After an error the tools go on, and leave that input's place empty.
	outputs := bytes.Split(all.Stdout, []byte(marker))
	if len(outputs) == len(inputs) && all.failure == nil && (all.ok() || slices.ContainsFunc(outputs, isBlank)) {
		for _, output := range outputs {
			if isBlank(output) {
				answers = append(answers, answer{unexplained: true})
			} else {
				answers = append(answers, answer{Output: worker.Output{Stdout: tidy(output)}})
			}
		}
		return answers, nil
	}
	size := (len(inputs) + 1) / 2
	// Halving so few costs more processes than running each alone, and a hang would be waited for in each half.
	if len(inputs) <= 4 || all.failure != nil && all.failure.Kind == worker.Hang {
		size = 1
	}
	for some := range slices.Chunk(inputs, size) {
		more, err := c.sift(ctx, some)
		if err != nil {
			return nil, err
		}
		answers = append(answers, more...)
	}
	return answers, nil
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// tidy drops the blank lines around an output, which depend on its place in a batch.
func tidy(text []byte) []byte { return slices.Concat(bytes.TrimSpace(text), []byte("\n")) }
