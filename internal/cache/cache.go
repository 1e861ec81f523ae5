// Package cache memoises deterministic work on disk, keyed by content, with least-recently-used eviction.
//
// It only ever saves time: an entry that is missing, damaged or cannot be
// written is computed again. A nil *Cache is a disabled one.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/irsift/irsift/internal/files"
)

// A Cache is a folder of entries, each a checksum followed by the content.
type Cache struct {
	dir     string
	build   string // hash of this executable: other code may compute other results
	limit   int64
	written atomic.Int64 // bytes added since the last trim
	warning sync.Once
}

// DefaultLimit is the size in bytes that the cache is trimmed to.
const DefaultLimit = 2 << 30

// Default opens the cache in IRSIFT_CACHE_DIR or the user's cache directory.
// It returns nil if the variable is empty or the user has no such directory.
func Default() (*Cache, error) {
	dir, set := os.LookupEnv("IRSIFT_CACHE_DIR")
	if base, err := os.UserCacheDir(); !set && err == nil {
		dir = filepath.Join(base, "irsift")
	}
	if dir == "" {
		return nil, nil
	}
	return Open(dir, DefaultLimit)
}

// Open returns the cache in dir, which is created on the first write.
func Open(dir string, limit int64) (*Cache, error) {
	build, err := HashFile("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	// A folder of our own inside dir is all that Clear and Trim may delete.
	return &Cache{dir: filepath.Join(dir, "entries-v1"), build: build, limit: limit}, nil
}

// Key hashes the parts, keeping their boundaries.
func Key(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = binary.AppendUvarint(text, uint64(len(part)))
		text = append(text, part...)
	}
	return Hash(text)
}

// Hash returns the SHA-256 of data in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// HashFile is Hash for a file's content.
func HashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// ErrDoNotKeep is returned to Memo with a value that is good, but may differ next time.
var ErrDoNotKeep = errors.New("not to be cached")

// Memo returns the value cached under key, or computes and caches it. The key
// must cover everything that the value depends on. Errors are not cached.
func Memo[T any](c *Cache, key string, compute func() (T, error)) (T, error) {
	return MemoIf(c, key, func(T) bool { return true }, compute)
}

// MemoIf is Memo for a value that lists what else it depends on. One that is no longer fresh is replaced.
func MemoIf[T any](c *Cache, key string, isFresh func(T) bool, compute func() (T, error)) (T, error) {
	var cached T
	content, found := c.read(key)
	if found && gob.NewDecoder(bytes.NewReader(content)).Decode(&cached) == nil && isFresh(cached) {
		slog.Debug("cache hit", "entry", c.path(key))
		return cached, nil
	}
	value, err := compute()
	if errors.Is(err, ErrDoNotKeep) {
		return value, nil
	}
	if err != nil || c == nil {
		return value, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return value, err
	}
	c.write(key, encoded.Bytes())
	return value, nil
}

func (c *Cache) path(key string) string {
	name := Key(c.build, key)
	return filepath.Join(c.dir, name[:2], name[2:])
}

func (c *Cache) read(key string) (content []byte, ok bool) {
	if c == nil {
		return nil, false
	}
	path := c.path(key)
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	content = entry[sha256.Size:]
	now := time.Now()
	_ = os.Chtimes(path, now, now) // at worst the entry is evicted early
	return content, sha256.Sum256(content) == [sha256.Size]byte(entry)
}

func (c *Cache) write(key string, content []byte) {
	sum := sha256.Sum256(content)
	if err := files.Write(c.path(key), append(sum[:], content...)); err != nil {
		c.warning.Do(func() {
			slog.Warn("the next run will be as slow, since the cache cannot be written: " + err.Error())
		})
		return
	}
	if c.written.Add(int64(len(sum)+len(content))) > c.limit/8 {
		c.Trim()
	}
}
