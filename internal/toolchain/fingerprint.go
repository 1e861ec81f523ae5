package toolchain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/cache"
)

// Fingerprint hashes the content of the components and of the shared libraries
// of LLVM that they load. It changes with any rebuild, and not with a move.
func (t *Toolchain) Fingerprint(ctx context.Context, hashes *cache.Cache) (string, error) {
	var paths []string
	for _, component := range slices.Sorted(maps.Keys(t.Sources)) {
		paths = append(paths, t.Path(component))
	}
	paths = append(paths, linkedLibraries(ctx, paths...)...)
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	parts := []string{t.Version}
	seen := map[string]bool{}
	for _, path := range paths {
		var stat unix.Stat_t
		if err := unix.Stat(path, &stat); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		// Hashing 400 MB is slow, so hashes are cached by the file's metadata. Any change to a file changes its ctime.
		state := fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Mtim, stat.Ctim)
		if seen[state] {
			continue
		}
		seen[state] = true
		hash, err := cache.Memo(hashes, cache.Key("file", state), func() (string, error) {
			return cache.HashFile(path)
		})
		if err != nil {
			return "", err
		}
		parts = append(parts, hash)
	}
	return cache.Key(parts...), nil
}
