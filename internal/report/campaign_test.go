package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/must"
)

const hostile = "-<kbd>\"'&]]>{0}[a](b)$(exit 1)\x1b é"

// hostileCampaign has a new finding, an accepted one and a warning.
func hostileCampaign() campaign.Snapshot {
	record := func(id string) campaign.Record {
		return campaign.Record{
			Finding:  campaign.Finding{ID: id, Kind: "crash", Title: hostile, Blame: hostile, Path: hostile},
			Location: campaign.Location{File: "src/a b#é.c", Line: 7}, Details: hostile, Replay: "pwd",
		}
	}
	s := campaign.Snapshot{
		Status: campaign.Status{
			Command: "kernel fuzz",
			State:   campaign.Finished,
			Answer:  hostile,
			Skipped: []campaign.Skip{{What: hostile, Reason: hostile}},
		},
		Campaign: hostile,
		Findings: []campaign.Record{record("old"), record("new")},
		Warnings: []campaign.Record{record("slight")},
	}
	s.Accept([]string{"old"})
	return s
}

func TestSARIFIsValid(t *testing.T) {
	for _, s := range []campaign.Snapshot{{}, hostileCampaign()} {
		text, err := SARIF(s, "v1")
		must.OK(t, err)
		log, err := sarif.FromBytes(text)
		must.OK(t, err)
		must.OK(t, log.Validate()) // against the standard's schema
		if len(s.Findings) == 0 {
			if !bytes.Contains(text, []byte(`"results": []`)) { // none would mean that the tool did not run
				t.Errorf("a clean campaign gave %s", text)
			}
			continue
		}
		var got []string
		for _, r := range log.Runs[0].Results {
			place := r.Locations[0].PhysicalLocation
			where := fmt.Sprintf("%s:%d", *place.ArtifactLocation.URI, *place.Region.StartLine)
			got = append(got, fmt.Sprint(r.PartialFingerprints["irsift/v1"], " ", r.Level, " ", where))
			if !strings.Contains(*r.Message.Text, `{{0}}[a\](b)`) {
				t.Errorf("the message has a placeholder or a link: %s", *r.Message.Text)
			}
		}
		const place = " src/a%20b%23%C3%A9.c:7"
		if want := []string{"new error" + place, "slight warning" + place}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		notes := log.Runs[0].Invocations[0].ToolExecutionNotifications
		if len(notes) != 2 {
			t.Fatalf("want two notifications in %s", text)
		}
		if !strings.HasPrefix(*notes[0].Message.Text, "Skipped ") ||
			!strings.Contains(*notes[1].Message.Text, " as old: ") {
			t.Errorf("the skip and the accepted finding are not the notifications of %s", text)
		}
	}
}

func TestJUnitFailsOnWhatIsNewOrUnfinished(t *testing.T) {
	s := hostileCampaign()
	// With a new finding, a campaign that tested nothing else still has an answer.
	for state, errors := range map[campaign.State]int{campaign.Finished: 0, campaign.Killed: 1, campaign.Untested: 0} {
		s.State = state
		text, err := JUnit(s)
		must.OK(t, err)
		var got junit.Testsuites
		must.OK(t, xml.Unmarshal(text, &got))
		if got.Tests != 5 || got.Failures != 1 || got.Skipped != 2 || got.Errors != errors {
			t.Errorf("a campaign that is %s gave\n%s", state, text)
		}
	}
}

func TestAcceptedFindingsDoNotMakeACampaignTested(t *testing.T) {
	s := hostileCampaign()
	s.State = campaign.Untested
	s.Accept([]string{"old", "new"})
	suites, err := JUnit(s)
	must.OK(t, err)
	log, err := SARIF(s, "v1")
	must.OK(t, err)
	if !bytes.Contains(suites, []byte(`<error message="Nothing could be tested`)) ||
		!bytes.Contains(log, []byte(`"executionSuccessful": false`)) {
		t.Errorf("got %s\nand %s", suites, log)
	}
}

func TestReportsSayWhyACampaignIsUntested(t *testing.T) {
	s := campaign.Snapshot{Status: campaign.Status{State: campaign.Untested, Error: "it needs cuBLAS"}}
	for _, text := range [][]byte{must.Get(JUnit(s))(t), must.Get(SARIF(s, "v1"))(t)} {
		if !bytes.Contains(text, []byte("Not tested in full. It ended after 0s, and it needs cuBLAS.")) {
			t.Errorf("got %s", text)
		}
	}
}

func TestWarningsOfOneKindAndFileAreAlike(t *testing.T) {
	groups := Alike([]campaign.Finding{
		{ID: "first", Kind: "leak", Blame: "a.cu:1"},
		{ID: "kind", Kind: "hang", Blame: "a.cu:1"},
		{ID: "file", Kind: "leak", Blame: "b.cu:1"},
		{ID: "accepted", Kind: "leak", Blame: "a.cu:1", Accepted: true},
		{ID: "line", Kind: "leak", Blame: "a.cu:2"},
	})
	var got string
	for _, group := range groups {
		for _, warning := range group {
			got += warning.ID + " "
		}
		got += "| "
	}
	if want := "first line | kind | file | accepted | "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	var b Body
	b.Heading(hostile)
	b.Subheading(hostile)
	b.Paragraph("%s", hostile)
	b.Collapsed(hostile, func() { b.Code(hostile) })
	b.Table(Table{Columns: []string{hostile}, Rows: [][]Cell{{Text(hostile)}, {Text(hostile).Toned(Bad)}}})
	b.Listing([]SourceLine{{Text: hostile, Notes: []Note{{Text: hostile, Finding: hostile}}}})
	b.Diff([]byte("a\n"), []byte(hostile))
	b.Figure(hostile, HeatMap{Rows: []string{hostile}, Columns: []string{hostile}, Values: [][]float64{{1}}})
	for _, html := range [][]byte{b.HTML(), Page(hostileCampaign())} {
		if bytes.Contains(html, []byte("<kbd")) || !bytes.Contains(html, []byte("&lt;kbd&gt;")) {
			t.Errorf("got %s", html)
		}
	}
}

func TestReplayEntersAnyFolder(t *testing.T) {
	shell := exec.CommandContext(t.Context(), "sh", "-c", Replay(hostileCampaign().Findings[0]))
	shell.Dir = t.TempDir()
	must.OK(t, os.Mkdir(filepath.Join(shell.Dir, hostile), 0o777))
	if out, err := shell.Output(); err != nil || !strings.HasSuffix(string(out), "/"+hostile+"\n") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestPageOfAHugeCampaignStaysSmall(t *testing.T) {
	const units = 100_000
	s := hostileCampaign()
	s.Findings = slices.Repeat(s.Findings[:1], units)
	s.Skipped = slices.Repeat(s.Skipped, units)
	var b Body
	b.Code(strings.Repeat("line\n", units))
	b.Code(strings.Repeat("word ", units))
	b.Listing(make([]SourceLine, units))
	if size := len(Page(s)) + len(b.HTML()); size > 300<<10 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestVerdictClaimsNoMoreThanWasTested(t *testing.T) {
	for state, want := range map[campaign.State]string{
		campaign.Finished: "No findings good",
		campaign.Running:  "No findings so far doubtful",
		campaign.Untested: "Nothing could be tested doubtful",
	} {
		words, tone := Verdict(campaign.Snapshot{Status: campaign.Status{State: state}})
		if words+" "+string(tone) != want {
			t.Errorf("%s: got %s, in the tone %s", state, words, tone)
		}
	}
}
