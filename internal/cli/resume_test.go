package cli

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	litmusrun "github.com/irsift/irsift/internal/litmus/job/run"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// processesWith counts the live processes that have the entry in their environment.
func processesWith(entry string) (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte(entry+"\x00")) {
			count++
		}
	}
	return count
}

// storedUnits returns when each unit was committed, and what came of it.
func storedUnits(t testing.TB, dir string) map[string]string {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "campaign.db"))
	must.OK(t, err)
	defer db.Close()
	rows, err := db.Query("SELECT task || key, elapsed || output FROM units")
	must.OK(t, err)
	defer rows.Close()
	units := map[string]string{}
	for rows.Next() {
		var key, result string
		must.OK(t, rows.Scan(&key, &result))
		units[key] = result
	}
	must.OK(t, rows.Err())
	return units
}

// A campaignRun is a real litmus campaign in its own process.
type campaignRun struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

const resumeRuns = 12 // more than a round, so that there are builds left to do

func startCampaign(t *testing.T, dir string) *campaignRun {
	t.Helper()
	r := &campaignRun{Cmd: exec.CommandContext(t.Context(), "irsift", "litmus", "run", "store_buffering",
		"--iter", fmt.Sprint(resumeRuns), "--reps", "100", "--max-runs", "1", "--team-sizes", "2", "--seed", "1",
		"--campaign-dir", dir, "--json", "--log-level", "trace")}
	r.Env = append(os.Environ(), "IRSIFT_CACHE_DIR=", "CAMPAIGN="+dir)
	r.Stdout = &r.stdout
	r.Stderr = &r.stderr
	must.OK(t, r.Start())
	return r
}

// finish returns the number of runs that the campaign counted, and of programs that it built.
func (r *campaignRun) finish(t *testing.T) (runs, builds int) {
	t.Helper()
	if err := r.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &r.stderr)
	}
	var result litmusrun.Result
	must.OK(t, json.Unmarshal(r.stdout.Bytes(), &result))
	return result.Runs.Total(), strings.Count(r.stderr.String(), "--mlir-to-llvmir")
}

// wantState checks what status and report say of a campaign.
func wantState(t *testing.T, dir string, want campaign.State) {
	t.Helper()
	var status bytes.Buffer
	if run(t.Context(), []string{"status", dir, "--json"}, &status) != exitClean {
		t.Fatal("status failed")
	}
	if run(t.Context(), []string{"report", dir}, io.Discard) != exitClean {
		t.Fatal("report failed")
	}
	var got campaign.Status
	must.OK(t, json.Unmarshal(status.Bytes(), &got))
	page, err := os.ReadFile(filepath.Join(dir, "report.html"))
	must.OK(t, err)
	if got.State != want || !bytes.Contains(page, []byte(" "+want)) {
		t.Errorf("the campaign is %s, and its status says %s; the page is\n%s", want, got.State, page)
	}
}

func TestInterruptedCampaignResumes(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	whole := filepath.Join(t.TempDir(), "campaign")
	_, allBuilds := startCampaign(t, whole).finish(t)
	allUnits := slices.Sorted(maps.Keys(storedUnits(t, whole)))

	for _, test := range []struct {
		signal syscall.Signal
		end    string
		state  campaign.State
	}{
		{signal: syscall.SIGINT, end: "exit status 130", state: campaign.Interrupted},
		{signal: syscall.SIGKILL, end: "signal: killed", state: campaign.Killed},
	} {
		t.Run(test.signal.String(), func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "campaign")
			stopped := startCampaign(t, dir)
			await(t, "the first run", func() bool {
				written, _ := filepath.Glob(filepath.Join(dir, "*", "run0_*"))
				return len(written) > 0 && processesWith("CAMPAIGN="+dir) > 1
			})
			wantState(t, dir, campaign.Running)
			must.OK(t, stopped.Process.Signal(test.signal))
			end := fmt.Sprint(stopped.Wait())
			saysHowToResume := strings.Contains(stopped.stderr.String(), "To resume")
			if end != test.end || saysHowToResume != (test.state == campaign.Interrupted) {
				t.Fatalf("%s\n%s", end, &stopped.stderr)
			}
			await(t, "the children to end", func() bool { return processesWith("CAMPAIGN="+dir) == 0 })
			wantState(t, dir, test.state)

			before := storedUnits(t, dir)
			runs, builds := startCampaign(t, dir).finish(t)
			wantState(t, dir, campaign.Finished)
			after := storedUnits(t, dir)
			for key, result := range before {
				if after[key] != result {
					t.Errorf("%s changed", key)
				}
				if strings.HasPrefix(key, "litmus.build") {
					builds++
				}
			}
			if runs != resumeRuns || builds != allBuilds {
				t.Errorf("got %d runs and %d builds, want %d and %d", runs, builds, resumeRuns, allBuilds)
			}
			afterUnits := slices.Sorted(maps.Keys(after))
			if len(before) == 0 || len(before) == len(after) || !slices.Equal(afterUnits, allUnits) {
				t.Errorf("%d units grew to %d, and a whole campaign has %d", len(before), len(after), len(allUnits))
			}
		})
	}
}
