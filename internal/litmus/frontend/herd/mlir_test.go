package herd

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/frontend/herd/herdtest"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var needs = toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt, toolchain.MLIRTranslate}}

// atomics lists the test's atomic instructions as LLVM IR spells them.
func atomics(test *Test) (list []string) {
	names := map[opcode]string{
		opRead: "load", opWrite: "store", opUpdate: "atomicrmw", opCompareSwap: "cmpxchg", opFence: "fence",
	}
	for _, thread := range test.threads {
		for _, in := range thread.code {
			if in.order == checker.Plain || in.opcode == opFence && in.order == checker.SeqCst { // a flush is a call
				continue
			}
			text := names[in.opcode] + " " + llvmOrder(in.order)
			if in.opcode == opCompareSwap {
				text += " " + llvmOrder(in.failure)
			}
			list = append(list, text)
		}
	}
	slices.Sort(list)
	return list
}

var llvmAtomic = regexp.MustCompile(`(?m)^  (?:\S+ = )?(load|store|atomicrmw|cmpxchg|fence)\b` +
	`.*?((?: (?:monotonic|acquire|release|acq_rel|seq_cst))+)`)

func TestMLIRLowersToTheSameAtomics(t *testing.T) {
	tests := append(mutants(t, 1000), mustParse(t, handWritten), mustParse(t, "C nothing\n{}\nP0() {}"))
	for _, m := range semanticCases {
		tests = append(tests, mustParse(t, oneThread(m.body)))
	}
	for i, answer := range herdtest.Answers(t) {
		if i%5 == 0 || os.Getenv("IRSIFT_ANSWERS") != "" {
			tests = append(tests, mustParse(t, answer.Source))
		}
	}
	var programs [][]byte
	for _, test := range tests {
		programs = append(programs, test.MLIR())
	}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		run := func(tool toolchain.Component, input []byte, flag string) []byte {
			out, err := session.Run(t.Context(), tool, input, "--split-input-file", flag)
			if err != nil || out.Status != 0 {
				t.Fatalf("%s: %v\n%s", tool, err, out.Stderr)
			}
			return out.Stdout
		}
		source := bytes.Join(programs, []byte("// -----\n"))
		lowered := run(toolchain.MLIROpt, source, "--pass-pipeline=builtin.module("+lower.DefaultPipeline+")")
		translated := run(toolchain.MLIRTranslate, lowered, "--mlir-to-llvmir")
		modules := strings.Split(string(translated), "; ModuleID")[1:]
		if len(modules) != len(tests) {
			t.Fatalf("%d programs became %d modules", len(tests), len(modules))
		}
		for i, ir := range modules {
			var got []string
			for _, match := range llvmAtomic.FindAllStringSubmatch(ir, -1) {
				got = append(got, match[1]+match[2])
			}
			slices.Sort(got)
			if want := atomics(tests[i]); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q:\n%s", got, want, programs[i])
			}
		}
	})
}
