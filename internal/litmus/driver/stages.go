package driver

// What a program is on its way through the compiler, and which step of that made it.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/toolchain"
)

// What is blamed, besides a front end and a pass.
const (
	Translation = "translation to LLVM IR"
	Optimiser   = "LLVM's passes"
	flangPasses = "flang's passes"
)

const stageName = "irsift-stage.ll"

// emitIR has the front end stop at LLVM IR, with lines for the checker's explanations and no vectors.
func (b *Build) emitIR(ctx context.Context, level Level, flags ...string) (stage lower.Stage, err error) {
	flags = append(flags, b.stageFlags()...)
	_, stage.Problem, err = b.frontEnd(ctx, level, slices.Concat(flags, b.lineFlags())...)
	if stage.Problem != nil && err == nil { // which may be only a defect of debug information
		_, stage.Problem, err = b.frontEnd(ctx, level, flags...)
	}
	if stage.Problem != nil || err != nil {
		return stage, err
	}
	if stage.Text, err = os.ReadFile(b.path(stageName)); err != nil {
		return stage, err
	}
	return stage, lower.ImportIR(ctx, b.tools, []*lower.Stage{&stage})
}

func (b *Build) stageFlags() []string {
	flags := []string{"-S", "-emit-llvm", "-o", b.path(stageName), "-fno-vectorize"}
	if b.Language() != Fortran || b.tools.Major() > 20 {
		flags = append(flags, "-fno-slp-vectorize")
	}
	return flags
}

func (b *Build) lineFlags() []string {
	if b.Language() == Fortran {
		return []string{"-gline-tables-only", "-mmlir", "--mlir-print-debuginfo"}
	}
	return []string{"-gline-tables-only"}
}

// saveMLIR has Flang leave its MLIR beside its output, before its passes and after them, with the source's lines.
var saveMLIR = []string{"-Xflang", "-save-temps=obj", "-mmlir", "--mlir-print-debuginfo"}

func (b *Build) savedMLIR(suffix string) string {
	return b.path(strings.TrimSuffix(b.Name, filepath.Ext(b.Name)) + "-" + suffix + ".mlir")
}

// Unoptimised returns the stages at -O0: Flang's last MLIR, if it has any, and LLVM IR.
func (b *Build) Unoptimised(ctx context.Context) (lower.Stages, error) {
	if b.Language() != Fortran {
		stage, err := b.emitIR(ctx, O0)
		stage.Name = lower.Translated
		stage.Blame = string(toolchain.Clang)
		return lower.Stages{stage}, err
	}
	translated, err := b.emitIR(ctx, O0, saveMLIR...)
	translated.Name = lower.Translated
	translated.Blame = Translation
	if err != nil || !files.Exists(b.savedMLIR("llvmir")) {
		return lower.Stages{translated}, err
	}
	lowered := lower.Stage{Name: lower.Lowered, Blame: string(toolchain.Flang)}
	if lowered.Text, err = os.ReadFile(b.savedMLIR("llvmir")); err != nil {
		return nil, err
	}
	err = lower.ImportFlang(ctx, b.tools, &lowered)
	return lower.Stages{lowered, translated}, err
}

// Optimised returns the stage at -O2.
func (b *Build) Optimised(ctx context.Context, flags ...string) (lower.Stage, error) {
	stage, err := b.emitIR(ctx, O2, flags...)
	stage.Name = lower.Optimised
	stage.Blame = Optimiser
	return stage, err
}

var passBegins = lazy.Regexp(`IR Dump Before \S+ \(([\w-]+)\)`)

// BlameToolFailure narrows the blame for a crash or for invalid IR, by how far Flang gets.
func (b *Build) BlameToolFailure(ctx context.Context, level Level, p *lower.Problem) (string, error) {
	if p.Blame != string(toolchain.Flang) {
		return p.Blame, nil
	}
	before := b.savedMLIR("fir")
	after := b.savedMLIR("llvmir")
	for _, path := range []string{before, after} {
		if err := os.RemoveAll(path); err != nil {
			return "", err
		}
	}
	flags := append([]string{"-S", "-emit-llvm", "-o", b.path(stageName)}, saveMLIR...)
	diagnostics, again, err := b.frontEnd(ctx, level, append(flags, "-mmlir", "--mlir-print-ir-before-all")...)
	passes := passBegins().FindAllStringSubmatch(diagnostics, -1)
	switch {
	case err != nil:
		return "", err
	case again == nil:
		return "code generation", nil
	case files.Exists(after) && !strings.Contains(diagnostics, passesFailed): // which saves it all the same
		return Translation, nil
	case !files.Exists(before):
		return p.Blame, nil
	case passes == nil:
		return flangPasses, nil
	}
	return "flang's " + passes[len(passes)-1][1], nil
}

var bisectLine = lazy.Regexp(`BISECT: running pass \((\d+)\) (.+?) on `)

func bisectFlags(limit int) []string {
	return []string{"-mllvm", fmt.Sprint("-opt-bisect-limit=", limit)}
}

// BisectStage returns the first of LLVM's passes with which the stage at -O2 is wrong, or "" if that needs none.
func (b *Build) BisectStage(ctx context.Context, isWrong func(lower.Stage) (bool, error)) (string, error) {
	return b.bisect(ctx, b.stageFlags(), func(flags []string) (bool, error) {
		stage, err := b.Optimised(ctx, flags...)
		if stage.Problem != nil || err != nil {
			return false, err
		}
		return isWrong(stage)
	})
}

// BisectExecutable is BisectStage for the executable at -O2.
func (b *Build) BisectExecutable(ctx context.Context, fails func(Executable) (bool, error)) (string, error) {
	return b.bisect(ctx, []string{"-c", "-o", b.path("program.o")}, func(flags []string) (bool, error) {
		executable, problem, err := b.Link(ctx, O2, flags...)
		if problem != nil || err != nil {
			return false, err
		}
		return fails(executable)
	})
}

// bisect needs the flags that make the output, since they decide which passes run, and so their numbers.
func (b *Build) bisect(ctx context.Context, output []string, fails func(flags []string) (bool, error)) (string, error) {
	diagnostics, _, err := b.frontEnd(ctx, O2, append(bisectFlags(-1), output...)...)
	names := map[int]string{}
	good, bad := -1, 0
	for _, match := range bisectLine().FindAllStringSubmatch(diagnostics, -1) {
		bad, _ = strconv.Atoi(match[1]) // they are digits
		names[bad] = match[2]
	}
	for bad-good > 1 && err == nil {
		middle := (good + bad) / 2
		if good < 0 { // often enough, the front end is at fault
			middle = 0
		}
		var failed bool
		if failed, err = fails(bisectFlags(middle)); failed {
			bad = middle
		} else {
			good = middle
		}
	}
	if bad > 0 && names[bad] == "" { // in the part of a long list that was not kept
		return Optimiser, err
	}
	return names[bad], err
}
