package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/must"
)

func open(t *testing.T, dir string, limit int64) *Cache {
	t.Helper()
	c, err := Open(dir, limit)
	must.OK(t, err)
	return c
}

// hit asks for key and reports whether the cache had it.
func hit(t *testing.T, c *Cache, key string) bool {
	t.Helper()
	want := strings.Repeat(key, 1000)
	cached := true
	got, err := Memo(c, key, func() (string, error) {
		cached = false
		return want, nil
	})
	if err != nil || got != want {
		t.Fatalf("wrong value for %s: %v", key, err)
	}
	return cached
}

func TestMemo(t *testing.T) {
	c := open(t, t.TempDir(), DefaultLimit)
	if hit(t, c, "a") || !hit(t, c, "a") || hit(t, c, "b") {
		t.Error("want a miss, a hit and a miss")
	}
	if _, err := Memo(c, "c", func() (string, error) { return "", errors.New("no") }); err == nil || hit(t, c, "c") {
		t.Error("an error was lost or cached")
	}
	c.build = "another irsift"
	if hit(t, c, "a") {
		t.Error("another build got this one's result")
	}
}

func TestDamagedEntryIsComputedAgain(t *testing.T) {
	c := open(t, t.TempDir(), DefaultLimit)
	hit(t, c, "a")
	entries, _ := c.list()
	data, err := os.ReadFile(entries[0].path)
	must.OK(t, err)
	data[len(data)/2] ^= 1
	must.OK(t, os.WriteFile(entries[0].path, data, 0o666))
	if hit(t, c, "a") || !hit(t, c, "a") {
		t.Error("want a miss that repairs the entry")
	}
}

func TestDisabledOrUnwritableCacheOnlyCostsTime(t *testing.T) {
	t.Setenv("IRSIFT_CACHE_DIR", "")
	disabled, err := Default()
	must.OK(t, err)
	for _, c := range []*Cache{disabled, open(t, "/dev/null/cache", DefaultLimit)} {
		hit(t, c, "a")
		if hit(t, c, "a") {
			t.Error("got a hit")
		}
	}
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := open(t, t.TempDir(), 2500)
	hit(t, c, "a")
	hit(t, c, "b")
	entries, _ := c.list()
	for _, e := range entries {
		must.OK(t, os.Chtimes(e.path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	hit(t, c, "a")
	hit(t, c, "c")
	if usage := c.Usage(); usage.Bytes > 2500 || !hit(t, c, "a") || hit(t, c, "b") {
		t.Errorf("want only b evicted; usage was %+v", usage)
	}
}

func TestClearSparesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	other := filepath.Join(dir, "thesis.tex")
	must.OK(t, os.WriteFile(other, nil, 0o666))
	c := open(t, dir, DefaultLimit)
	hit(t, c, "a")
	if err := c.Clear(); err != nil || c.Usage().Entries != 0 {
		t.Errorf("not cleared: %v", err)
	}
	if _, err := os.Stat(other); err != nil {
		t.Error(err)
	}
}

func TestKeyKeepsBoundaries(t *testing.T) {
	if Key("ab", "c") == Key("a", "bc") {
		t.Error("two keys collide")
	}
}

func TestRecentKeepsWhatIsUsed(t *testing.T) {
	var r Recent[int, int]
	for i := range 10 {
		r.Put(i, -i, generationBytes/2)
		if value, found := r.Get(0); !found || value != 0 {
			t.Fatalf("after %d, the one in use is gone", i)
		}
	}
	if _, found := r.Get(1); found {
		t.Error("an old one has stayed")
	}
	if value, _ := r.Get(9); value != -9 {
		t.Errorf("the last one is %d", value)
	}
}
