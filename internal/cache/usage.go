package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Usage says where the cache is and how full.
type Usage struct {
	Dir     string `json:"dir"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
	Limit   int64  `json:"limit"`
}

type entry struct {
	path string
	size int64
	used time.Time
}

func (c *Cache) list() (entries []entry, total int64) {
	// Other processes add and evict entries during the walk, so errors are normal.
	_ = filepath.Walk(c.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			entries = append(entries, entry{path: path, size: info.Size(), used: info.ModTime()})
			total += info.Size()
		}
		return nil
	})
	return entries, total
}

// Usage measures the cache.
func (c *Cache) Usage() Usage {
	if c == nil {
		return Usage{}
	}
	entries, total := c.list()
	return Usage{Dir: filepath.Dir(c.dir), Entries: len(entries), Bytes: total, Limit: c.limit}
}

// Trim evicts the least recently used entries until the cache fits its limit.
// It costs nothing if this process added none.
func (c *Cache) Trim() {
	if c == nil || c.written.Swap(0) == 0 {
		return
	}
	entries, total := c.list()
	slices.SortFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	for _, oldest := range entries {
		if total <= c.limit {
			return
		}
		if os.Remove(oldest.path) == nil {
			total -= oldest.size
		}
	}
}

// Clear deletes every entry.
func (c *Cache) Clear() error {
	if c == nil {
		return nil
	}
	return os.RemoveAll(c.dir)
}
