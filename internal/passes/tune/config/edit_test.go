package config

import (
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/pipeline"
)

func parse(t *testing.T, phrases string) (edits Edits) {
	t.Helper()
	for phrase := range strings.FieldsFuncSeq(phrases, func(r rune) bool { return r == ',' }) {
		var edit Edit
		must.OK(t, edit.UnmarshalText([]byte(strings.TrimSpace(phrase))))
		edits = edits.With(edit)
	}
	return edits
}

func TestEditsBecomePipelines(t *testing.T) {
	const clangs = "coro-early,cgscc(devirt<4>(inline," +
		"function<no-rerun>(gvn<>,loop-mssa(licm<allowspeculation>),gvn<>)))"
	base, err := pipeline.Parse(clangs)
	must.OK(t, err)
	var passes []catalog.Tunable
	spellings := map[string]string{
		"gvn":    "function(gvn)",
		"licm":   "function(loop-mssa(licm))",
		"inline": "cgscc(inline)",
		"ipsccp": "ipsccp",
	}
	for name, spelt := range spellings {
		passes = append(passes, catalog.Pass{Name: name, Pipeline: spelt}.Tunable())
	}
	space, err := NewSpace(base, passes)
	must.OK(t, err)
	inInliner := func(passes string) string {
		return "coro-early,cgscc(devirt<4>(inline,function<no-rerun>(" + passes + ")))"
	}
	for phrases, want := range map[string]string{
		"":                                  clangs,
		"add ipsccp at end":                 clangs + ",ipsccp",
		"add gvn<no-pre> at start":          "function(gvn<no-pre>)," + clangs,
		"drop licm#1, drop gvn#2":           inInliner("gvn<>"),
		"add gvn after licm#1, drop licm#1": inInliner("gvn<>,gvn,gvn<>"),
		"set no-allowspeculation on licm#1": inInliner("gvn<>,loop-mssa(licm<no-allowspeculation>),gvn<>"),
		// The later of two edits that contradict one another holds.
		"drop gvn#1, set no-pre on gvn#1, drop licm#1": inInliner("gvn<no-pre>,gvn<>"),
		// A module's pass splits the adaptors around its place.
		"drop licm#1, add ipsccp after gvn#1": inInliner("gvn<>") +
			",ipsccp,cgscc(devirt<4>(function<no-rerun>(gvn<>)))",
		// What another LLVM or another set had is left out, and passes outside the set always run.
		"add sink at end, drop gvn#3, set novel on gvn#1, drop coro-early#1": clangs,
	} {
		if got := space.Config(space.Fit(parse(t, phrases))).Pipeline; got != want {
			t.Errorf("%s:\n got %s\nwant %s", phrases, got, want)
		}
	}
}

func FuzzEdit(f *testing.F) {
	seeds := []string{
		"add gvn<no-pre> after licm#2", "drop licm#1", "set no-pre on gvn#1", "add gvn on end",
		"drop x after y", "add", "",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var edit Edit
		if err := edit.UnmarshalText([]byte(text)); err == nil && edit.String() != text {
			t.Errorf("%q was read as %q", text, edit)
		}
	})
}
