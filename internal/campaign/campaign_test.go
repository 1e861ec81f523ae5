package campaign

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
)

var settings = []Setting{{Name: "--size", Value: "1"}}

// host stands for a toolchain by its fingerprint, since no unit here runs a tool.
func host(fingerprint string) *toolchain.Host {
	tools := &toolchain.Toolchain{Install: &toolchain.Install{Version: "22.1.0"}}
	return &toolchain.Host{Toolchain: tools, Fingerprint: fingerprint}
}

func open(t *testing.T, options Options) *Campaign {
	t.Helper()
	options.Dir = cmp.Or(options.Dir, t.TempDir())
	c, err := Open("job", settings, host("a"), options)
	must.OK(t, err)
	t.Cleanup(func() { must.OK(t, c.Close()) })
	return c
}

func wantInputError(t *testing.T, err error, want string) {
	t.Helper()
	if !errs.IsInput(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an input error with %s", err, want)
	}
}

func TestResumeIsRejectedWithWhatDiffers(t *testing.T) {
	c := open(t, Options{Seed: new(uint64(7))})
	must.OK(t, c.Close())
	for _, other := range []struct {
		job, fingerprint string
		settings         []Setting
		seed             *uint64
		want             string
	}{
		{"job", "a", []Setting{{Name: "--size", Value: "2"}}, nil, `--size was "1" and is now "2"`},
		{"job", "a", []Setting{{Name: "--shape", Value: "1"}}, nil, "--shape is new\n  --size is gone"},
		{"job", "b", settings, nil, `toolchain was "LLVM 22.1.0 (a)" and is now "LLVM 22.1.0 (b)"`},
		{"job", "a", settings, new(uint64(8)), `--seed was "7" and is now "8"`},
		{"other", "b", nil, nil, "command was \"job\" and is now \"other\"\nRestore"},
	} {
		_, err := Open(other.job, other.settings, host(other.fingerprint), Options{Dir: c.Dir, Seed: other.seed})
		wantInputError(t, err, other.want)
	}
	resumed := open(t, Options{Dir: c.Dir})
	if resumed.Seed != 7 || resumed.SeedFor(1, 2) != c.SeedFor(1, 2) || c.SeedFor(1, 2) == c.SeedFor(12) {
		t.Errorf("got seed %d", resumed.Seed)
	}
}

func TestFoldersThatAreRejected(t *testing.T) {
	inUse := open(t, Options{})
	newer := open(t, Options{})
	foreign := t.TempDir()
	must.OK(t, newer.store.exec("PRAGMA user_version = 2"))
	must.OK(t, newer.Close())
	must.OK(t, files.Write(filepath.Join(foreign, "result.json"), nil))
	for dir, want := range map[string]string{
		inUse.Dir:                             "in use by another irsift process",
		newer.Dir:                             "has format 2, and this irsift reads up to 1",
		foreign:                               "holds files but no campaign",
		filepath.Join(foreign, "result.json"): "cannot create the campaign folder",
	} {
		_, err := Open("job", settings, host("a"), Options{Dir: dir})
		wantInputError(t, err, want)
	}
}

func TestOddCharactersInTheFolderName(t *testing.T) {
	c := open(t, Options{Dir: filepath.Join(t.TempDir(), "a b?mode=ro#%20é'\n")})
	blob, err := c.Blobs().Put([]byte("content"))
	must.OK(t, err)
	must.OK(t, c.Close())
	_, err = os.Stat(filepath.Join(c.Dir, storeName))
	must.OK(t, err)
	content, err := open(t, Options{Dir: c.Dir}).Blobs().Get(blob)
	if err != nil || string(content) != "content" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestNewFoldersDiffer(t *testing.T) {
	t.Chdir(t.TempDir())
	first, err := NewFolder("some job")
	must.OK(t, err)
	second, err := NewFolder("some job")
	if err != nil || second == first || !strings.HasPrefix(second, "irsift-out/some-job-") {
		t.Errorf("got %s, then %s, %v", first, second, err)
	}
}

func TestOneFindingForEachCause(t *testing.T) {
	report := func(c *Campaign, cause string, warning bool) {
		evidence := []File{{Name: "input", Content: []byte(cause)}}
		r := Report{Kind: "crash", Title: cause, Cause: []string{cause}, Warning: warning, Files: evidence}
		must.OK(t, c.Report(r))
	}
	c := open(t, Options{})
	report(c, "confirmed", true)
	report(c, "confirmed", false)
	report(c, "confirmed", false)
	report(c, "suspected", true)
	must.OK(t, c.Close())
	c = open(t, Options{Dir: c.Dir})
	report(c, "confirmed", true)
	summary, err := c.Finish(Finished, nil)
	must.OK(t, err)
	if len(summary.Findings) != 1 || len(summary.Warnings) != 1 || summary.Warnings[0].Title != "suspected" {
		t.Fatalf("got %+v", summary)
	}
	evidence, err := os.ReadFile(filepath.Join(summary.Findings[0].Path, "input"))
	if err != nil || string(evidence) != "confirmed" {
		t.Errorf("got %q, %v", evidence, err)
	}
}

func TestALateSettingIsCheckedOnceItIsKnown(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	settle := func(value string) error {
		c, err := Open("job", []Setting{{Name: "the draft", IsLate: true}}, host("a"), options)
		must.OK(t, err)
		defer c.Close()
		return c.Settle(Setting{Name: "the draft", Value: value})
	}
	must.OK(t, settle("1"))
	must.OK(t, settle("1"))
	wantInputError(t, settle("2"), `the draft was "1" and is now "2"`)
}

func TestPreparationCountsUntilTheRoundsHaveTheirLeast(t *testing.T) {
	for loading, want := range map[time.Duration]time.Duration{
		0:                60 * time.Minute,
		20 * time.Minute: 40 * time.Minute,
		2 * time.Hour:    10 * time.Minute,
	} {
		c := open(t, Options{Time: time.Hour, Loading: loading})
		c.CountPreparation(10 * time.Minute)
		if left := time.Until(c.deadline).Round(time.Minute); left != want {
			t.Errorf("after loading for %v, %v are left", loading, left)
		}
		if c.status.Seconds != loading.Seconds() {
			t.Errorf("after loading for %v, the status has %v s", loading, c.status.Seconds)
		}
	}
}
