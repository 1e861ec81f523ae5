package cli

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// A full disk, a read-only folder, a newer format and a damaged cache each hit a campaign that is partly done.
// Each gives a clear error or none, and the campaign can then be finished.
func TestEnvironmentFailuresLoseNothing(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	cache := t.TempDir()
	args := slices.Concat(deterministic(t)["kernel"], []string{"--runs", "30000"})
	want := newTrial(t, cache, args...).start().results()
	server := clustertest.Start(t, "")
	startWorker(t, server.URL, cache)
	for name, more := range map[string][]string{"local": nil, "nats": {"--nats", server.URL}} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, cache, append(args, more...)...)
			wantFailure := func(status int, says string, wrapper ...string) {
				t.Helper()
				r.start(wrapper...)
				if r.status() != status || !strings.Contains(r.stderr.String(), says) {
					t.Fatalf("want status %d and %q, got %v\n%s", status, says, r.ProcessState, &r.stderr)
				}
			}
			// No file may grow past this, which is how a full disk looks to SQLite.
			wantFailure(3, "the disk may be full", "prlimit", "--fsize=400000")
			committed := storedUnits(t, r.dir)
			if len(committed) == 0 || !strings.Contains(r.stderr.String(), "To resume") {
				t.Fatalf("%d units are committed\n%s", len(committed), &r.stderr)
			}

			must.OK(t, os.Chmod(r.dir, 0o555))
			var unprivileged []string
			if os.Getuid() == 0 {
				unprivileged = []string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"}
			}
			wantFailure(2, "is read-only", unprivileged...)
			must.OK(t, os.Chmod(r.dir, 0o755))

			setFormat := func(version string) {
				db, err := sql.Open("sqlite", filepath.Join(r.dir, "campaign.db"))
				must.OK(t, err)
				_, err = db.Exec("PRAGMA user_version = " + version)
				must.OK(t, errors.Join(err, db.Close()))
			}
			setFormat("99")
			wantFailure(2, "has format 99")
			setFormat("1")

			entries, _ := filepath.Glob(filepath.Join(cache, "*", "*", "*"))
			for _, path := range entries {
				content, err := os.ReadFile(path)
				must.OK(t, err)
				content[len(content)/2] ^= 1
				must.OK(t, os.WriteFile(path, content, 0o666))
			}
			r.start().wantResults(want)
			after := storedUnits(t, r.dir)
			for key, result := range committed {
				if after[key] != result || len(entries) == 0 {
					t.Errorf("%s changed, or the cache was empty", key)
				}
			}
		})
	}
}
