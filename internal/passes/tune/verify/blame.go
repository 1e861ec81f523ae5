package verify

// This file reduces a pipeline that miscompiles or crashes, by removing passes while it still does, and blames one.

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A blame is a pass, and a reduced Config with which it does harm.
type blame struct {
	Pass string `json:"pass"`
	config.Config
}

// reduce blames a stock level, or else an option that the failure needs, or else a pass.
func reduce(failing config.Config, basePipeline string, fails func(config.Config) (bool, error)) (blame, error) {
	if failing.Level != "" {
		return blame{Pass: failing.Level, Config: failing}, nil
	}
	for _, option := range failing.OptionList() {
		fewer := failing
		others := filter(failing.OptionList(), func(other string) bool { return other != option })
		fewer.Options = strings.Join(others, " ")
		failed, err := fails(fewer)
		if err != nil {
			return blame{}, err
		}
		if failed {
			failing = fewer
		}
	}
	if needed := failing.OptionList(); len(needed) > 0 {
		return blame{Pass: needed[0], Config: failing}, nil
	}
	return reducePipeline(failing, basePipeline, fails)
}

// reducePipeline shortens a pipeline for as long as it fails. It blames the first pass left that clang's own lacks:
// often that makes the IR wrong, and a well-tried pass only acts on it. Failing that, it blames the last.
func reducePipeline(
	failing config.Config, basePipeline string, fails func(config.Config) (bool, error),
) (blame, error) {
	passes, err := pipeline.Parse(failing.Pipeline)
	if err != nil {
		return blame{}, err
	}
	base, err := pipeline.Parse(basePipeline)
	if err != nil {
		return blame{}, err
	}
	inBase := map[string]bool{}
	for _, pass := range base.Leaves() {
		inBase[pass.Name] = true
	}
	isAdded := func(pass pipeline.Pass) bool { return !inBase[pass.Name] }
	configWith := func(p pipeline.Pipeline) config.Config {
		cfg := failing
		cfg.Pipeline = p.String()
		return cfg
	}
	stillFails := func(p pipeline.Pipeline) (bool, error) { return fails(configWith(p)) }

	// The added passes go first, so that the blame holds even if the caller's limit on tests is reached later.
	for _, suspect := range filter(passes.Leaves(), isAdded) {
		leaves := passes.Leaves()
		fewer := passes.Keep(func(leaf int) bool { return leaves[leaf].Name != suspect.Name })
		if len(fewer.Leaves()) == len(leaves) { // it went with an earlier run of the same pass
			continue
		}
		failed, err := stillFails(fewer)
		if err != nil {
			return blame{}, err
		}
		if failed {
			passes = fewer
		}
	}
	passes, err = passes.ShortestPrefix(stillFails)
	if err != nil {
		return blame{}, err
	}
	passes, err = passes.Reduce(stillFails)
	if err != nil {
		return blame{}, err
	}
	blamed := passes.Last()
	if added := filter(passes.Leaves(), isAdded); len(added) > 0 {
		blamed = added[0]
	}
	return blame{Pass: blamed.Name, Config: configWith(passes)}, nil
}

// An objectTest reports whether the object that a Config gives misbehaves.
type objectTest func(cfg config.Config, code []byte) (bool, error)

// reduceMiscompile is reduce for a test that takes about so long. Each object is tested once, and only so many are:
// enough for the blame, and more if the test is quick. A Config that gives no usable object does not count as failing.
func reduceMiscompile(
	ctx context.Context, env *campaign.Env, builder evaluate.Builder, failing config.Config,
	testTime time.Duration, misbehaves objectTest,
) (blame, error) {
	maxTests := len(failing.OptionList()) + max(20, int(2*time.Minute/max(testTime, time.Second)))
	tested := map[string]bool{}
	return reduce(failing, builder.BasePipeline, func(cfg config.Config) (bool, error) {
		if cfg.Pipeline == "" {
			return false, nil
		}
		build, err := builder.Build(ctx, env, cfg)
		if err != nil || !build.Usable {
			return false, err
		}
		code := build.Object.Code
		failed, known := tested[string(code)]
		if known || len(tested) >= maxTests {
			return failed, nil
		}
		failed, err = misbehaves(cfg, code)
		tested[string(code)] = failed
		return failed, err
	})
}

// A miscompile is a candidate that changed what a file does.
type miscompile struct {
	blame     blame
	effect    string // follows the file's name
	undefined string // the undefined behaviour that a sanitiser finds in the source, if any
	evidence  []campaign.File
}

func reportMiscompile(c *campaign.Campaign, file *project.File, m miscompile) error {
	report := input.Miscompile(file.Path, m.blame.Pass, m.effect, m.undefined)
	report.Details += "The pipeline was dropped. Reduced, it still does this. " +
		"The commands below make its object, to link in place of the file's own."
	report.Replay = file.Builder.ShellCommand(c.Host.Toolchain, m.blame.Config)
	if m.blame.Level != "" {
		clang := append([]string{c.Host.Path(toolchain.Clang)}, file.Source.Flags...)
		report.Replay = shell.Join(append(clang, m.blame.Level, "-c", files.Canonical(file.Path), "-o", "output.o")...)
	}
	report.Files = slices.Concat(m.evidence, []campaign.File{{Name: "input.bc", Content: file.Bitcode}})
	return c.Report(report)
}
