package validate_test

import (
	"os"
	"testing"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestValidatorNamesTheWrongStageAndPass(t *testing.T) {
	session := toolchaintest.Session(t, needs, reference)
	read := func(path string) validate.Source {
		text := must.Get(os.ReadFile(path))(t)
		generic := must.Get(lower.Generic(t.Context(), session.Toolchain, path, text))(t)
		return validate.Source{Generic: generic, Text: text, Major: reference}
	}
	sources := []validate.Source{
		read("../lower/testdata/canonicalize_drops_seq_cst_update.mlir"),
		read("testdata/store-buffering.mlir"),
		read("testdata/race.mlir"),
	}
	passes := must.Get(pipeline.Parse("cse,canonicalize," + lower.DefaultPipeline))(t)
	config := validate.Config{Config: lower.Config{Passes: passes, Translates: true}, Runs: true}
	validator := validate.New(session, validate.Options{})
	results := must.Get(validator.Validate(t.Context(), config, sources...))(t)

	miscompiled := results[0]
	if f := miscompiled.Failure; f == nil || f.Stage != lower.Lowered || f.Kind != validate.Forbidden {
		t.Fatalf("the miscompiled program has the failure %+v", f)
	}
	if blamed := must.Get(validator.BlamePass(t.Context(), miscompiled))(t); blamed.Blame != "canonicalize" {
		t.Errorf("%s is blamed", blamed.Blame)
	}
	if correct := results[1]; correct.Failure != nil || correct.Inconclusive != "" || !correct.Ran {
		t.Errorf("the correct program has the result %+v", correct)
	}
	if racy := results[2]; racy.SourceIsCorrect() || racy.Failure != nil || racy.Stages != nil {
		t.Errorf("the racy program has the result %+v", racy)
	}
}
