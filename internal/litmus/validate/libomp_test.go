package validate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

var statedTeam = regexp.MustCompile(`(?m)^// Team: (\d+)$`)

// The programs are C, since clang uses parts of libomp that MLIR's lowering does not.
func TestModelOfLibompHasWhatLibompGives(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	session := toolchaintest.Session(t, needs, reference)
	support := must.Get(native.BuildRuntime(t.Context(), session.Host))(t)
	for _, path := range must.Get(filepath.Glob("testdata/libomp/*.c"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := must.Get(os.ReadFile(path))(t)
			team := must.Get(strconv.Atoi(string(statedTeam.FindSubmatch(text)[1])))(t)
			flags := []string{"-fopenmp", "-O1", "-ffp-contract=off", "-S", "-emit-llvm"}
			ir := must.Get(session.Compile(t.Context(), files.Input{Path: path}, "c", flags...))(t)
			imported := must.Get(session.Run(t.Context(), toolchain.MLIRTranslate, ir, "--import-llvm"))(t)
			generic := must.Get(lower.Generic(t.Context(), session.Toolchain, path, imported.Stdout))(t)
			source := validate.Source{Generic: generic, Text: text, Major: reference, Teams: []int{team}}
			set := must.Get(source.Outcomes(t.Context(), checker.RC11))(t)
			if statedOutcomes.Match(text) {
				checkSource(t, path, &validate.Oracle{Source: source, Allowed: set})
			}

			code := must.Get(native.Compile(t.Context(), session, ir))(t)
			batch := native.Batch{Code: code, Team: team, Executions: 500, Timeout: time.Minute}
			for _, histogram := range must.Get(native.Run(t.Context(), session, support, batch))(t) {
				for _, seen := range histogram {
					if !set.Has(seen.Outcome) {
						t.Errorf("libomp gives %v. %v %s", seen.Outcome, set, set.Reason())
					}
				}
			}
		})
	}
}
