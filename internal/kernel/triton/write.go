package triton

// This file writes for the user: a draft of a manifest, and a reproducer.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// Manifest turns the draft for a variant into one for its function.
func (v Variant) Manifest(draft string) string {
	var text strings.Builder
	for line := range strings.Lines(draft) {
		key, rest, _ := strings.Cut(line, ": ")
		i := slices.IndexFunc(v.Params, func(p Param) bool { return p.Name == strings.Trim(key, ` "`) })
		switch {
		case key == "kernel":
			fmt.Fprintf(&text, "kernel: %s\n", v.Function)
		case key == "block":
			fmt.Fprintf(&text, "num_warps: %s\n", v.Options[0].Constant)
		case line == "args:\n":
			text.WriteString("args:  # the types and the constants are guesses too\n")
			for _, p := range v.Params {
				if p.isConstant() {
					fmt.Fprintf(&text, "  %s: %s\n", p.Name, strconv.Quote(p.Constant))
				}
			}
		case i >= 0 && strings.HasPrefix(key, " "):
			typed := strings.Replace(rest, "{", "{type: "+v.Params[i].Type+", ", 1)
			fmt.Fprintf(&text, "%s: %s", key, strings.Replace(typed, ", }", "}", 1))
		default:
			text.WriteString(line)
		}
	}
	return text.String()
}

const reproHead = `# Launches the case on a GPU. Run it as:
#   PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer python repro.py
import runpy

import torch
import triton
import triton.language as tl


def tensor(dtype, size, offset=0, content=""):
    """Takes bytes. The content repeats to fill the memory."""
    memory = torch.empty(size, dtype=torch.uint8, device="cuda")
    if content:
        pattern = torch.tensor(list(bytes.fromhex(content)), dtype=torch.uint8, device="cuda")
        memory.copy_(pattern.repeat(size // len(pattern) + 1)[:size])
    return memory[offset:].view(dtype)


`

// Repro returns a script that launches a case.
func (v Variant) Repro(path string, contract *manifest.Contract, c *testcase.Case) string {
	var text strings.Builder
	text.WriteString(reproHead)
	fmt.Fprintf(&text, "kernel = runpy.run_path(%s)[%q]\n", strconv.Quote(path), v.Function)
	text.WriteString("while not isinstance(kernel, triton.JITFunction):\n    kernel = kernel.fn\n\narguments = {}\n")
	for _, p := range slices.Concat(v.Params, v.Options) {
		value := pythonOf(p.Constant)
		if i := slices.IndexFunc(contract.Slots, func(s manifest.Slot) bool { return s.Name == p.Name }); i >= 0 {
			value = p.valueIn(c, contract.Slots[i])
		}
		fmt.Fprintf(&text, "arguments[%q] = %s\n", p.Name, value)
	}
	grid := c.Dims(contract.Grid)
	fmt.Fprintf(&text, "kernel[%d, %d, %d](**arguments)\ntorch.cuda.synchronize()\n", grid[0], grid[1], grid[2])
	return text.String()
}

// pythonOf reads a constant as value_of in helper.py does.
func pythonOf(constant string) string {
	words := map[string]string{"true": "True", "false": "False", "null": "None"}
	isWord := name().FindString(constant) == constant && !strings.HasPrefix(constant, "tl.")
	switch {
	case words[constant] != "":
		return words[constant]
	case isWord && !slices.Contains([]string{"True", "False", "None"}, constant):
		return strconv.Quote(constant)
	default:
		return constant
	}
}

func (p Param) valueIn(c *testcase.Case, slot manifest.Slot) string {
	b := slot.Buffer
	switch {
	case b == nil && slot.Type.IsFloat():
		return fmt.Sprintf(`float("%v")`, slot.Type.Real(c.Values[slot.Var]))
	case b == nil && p.Type == "bool":
		return fmt.Sprintf("bool(%d)", c.Values[slot.Var])
	case b == nil:
		return fmt.Sprint(c.Values[slot.Var])
	case c.Values[b.Null] != 0:
		return "None"
	case c.Values[b.Aliased] != 0:
		return fmt.Sprintf("arguments[%q]", b.Alias.Name)
	default:
		content := c.Contents[b.Index].Data
		return fmt.Sprintf(`tensor(torch.%s, %d, %d, "%x")`, p.Type, c.Bytes(b), c.Values[b.Offset], content)
	}
}
