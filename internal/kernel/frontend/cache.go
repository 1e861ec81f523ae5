package frontend

// A compilation is cached with the list of the files that clang read, as in ccache's direct mode. So a file that has
// not changed costs no run of clang.

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
)

type cachedUnit struct {
	Unit    TranslationUnit
	Failure string // the error, if the source does not compile
	Inputs  inputs
	Digest  string // of the inputs
}

// inputs are what a compilation depends on besides its flags.
type inputs struct {
	Files []string // as clang spells them
	Dirs  []string // in which it may have looked for a header
}

// includeVariables are those by which the environment adds folders of headers.
var includeVariables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}

// compileCached does work that sets a compilation's Output. The purpose must tell it from any other work on the source.
func compileCached(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, source Source, purpose []string,
	work func(*compilation) error,
) (TranslationUnit, error) {
	results := host.Cache
	text := source.Builtin
	if text == nil && isRegular(source.Path) {
		text, _ = os.ReadFile(source.Path) // clang will say if it cannot be read
	} else if text == nil { // such as a pipe
		results = nil
	}
	sourceKey, _ := json.Marshal(source) // they hold nothing that JSON cannot
	toolkitKey, _ := json.Marshal(toolkit)
	key := append([]string{"kernel.compile", host.Fingerprint, string(sourceKey), string(toolkitKey), string(text)},
		purpose...)
	for _, name := range includeVariables {
		key = append(key, os.Getenv(name))
	}

	isFresh := func(cached cachedUnit) bool { return cached.Digest == cached.Inputs.digest() }
	cached, err := cache.MemoIf(results, cache.Key(key...), isFresh, func() (made cachedUnit, err error) {
		start := time.Now()
		err = withCompilation(ctx, host.Toolchain, toolkit, source, func(c *compilation) error {
			err := work(c)
			c.Removals = len(c.removals)
			made = cachedUnit{Unit: c.TranslationUnit, Inputs: c.inputs()}
			return err
		})
		if isErrorInSource(err) {
			made.Failure = err.Error()
		} else if err != nil {
			return made, err
		}
		if results == nil || made.Inputs.Files == nil {
			return made, cache.ErrDoNotKeep
		}
		made.Digest = made.Inputs.digest()
		if made.Inputs.haveChangedSince(start) {
			return made, cache.ErrDoNotKeep
		}
		return made, nil
	})
	if cached.Failure != "" {
		err = errs.Inputf("%s", cached.Failure)
	}
	return cached.Unit, err
}

var errorInSource = lazy.Regexp(`(?m)^.+:\d+: (fatal )?error: `)

// isErrorInSource tells an error that would come again from one such as a lack of memory.
func isErrorInSource(err error) bool {
	return errs.IsInput(err) && errorInSource().MatchString(err.Error())
}

// A readLog has the files that clang has read in a compilation and its clones.
type readLog struct {
	all map[string]bool
	// latest has those of the last run, in order. It is nil if that stopped at a missing header.
	latest []string
}

func (c *compilation) dependencyFile() string { return filepath.Join(c.dir, "dependencies") }

var prerequisite = lazy.Regexp(`(?:\\[ #]|\S)+`)

// logReads takes the dependency file that clang has just written.
func (c *compilation) logReads() error {
	c.reads.latest = nil
	rule, err := os.ReadFile(c.dependencyFile())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	_, prerequisites, _ := strings.Cut(string(rule), ":")
	unescape := strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
	for _, word := range prerequisite().FindAllString(prerequisites, -1) {
		if word != `\` {
			path := unescape.Replace(word)
			c.reads.latest = append(c.reads.latest, path)
			c.reads.all[path] = true
		}
	}
	return errors.Join(err, os.Remove(c.dependencyFile()))
}

// inputs has no files if they are not all known.
func (c *compilation) inputs() (in inputs) {
	if c.reads.latest == nil {
		return in
	}
	dirs := map[string]bool{".": true, "/usr/local/include": true}
	for _, path := range slices.Sorted(maps.Keys(c.reads.all)) {
		path = strings.Replace(path, c.dir, ownDir, 1) // of which only the name counts
		in.Files = append(in.Files, path)
		dirs[filepath.Dir(path)] = true
	}
	for _, dir := range c.searchDirs() {
		dirs[dir] = true
	}
	for _, name := range includeVariables {
		for _, dir := range filepath.SplitList(os.Getenv(name)) {
			dirs[dir] = true
		}
	}
	in.Dirs = slices.Sorted(maps.Keys(dirs))
	return in
}

var probedHeader = lazy.Regexp(`__has_include(?:_next)?\s*\(\s*[<"]([^>"]+)`)

// digest covers the content of the files. It also covers which headers of the same names lie in the folders, since a
// new one may hide another, or be one that was missing.
func (in inputs) digest() string {
	var parts []string
	names := slices.Clone(in.Files)
	for _, path := range in.Files {
		text, _ := os.ReadFile(path) // a file that is gone shows below
		parts = append(parts, cache.Hash(text))
		for _, match := range probedHeader().FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	spellings := spellingsOf(names)
	for _, dir := range in.Dirs {
		entries, _ := os.ReadDir(dir) // it need not exist
		candidates := slices.Clone(spellings[".."])
		for _, entry := range entries {
			candidates = append(candidates, spellings[entry.Name()]...)
		}
		for _, name := range candidates {
			if path := dir + "/" + name; isRegular(path) {
				parts = append(parts, path)
			}
		}
	}
	return cache.Key(parts...)
}

// spellingsOf returns the names by which #include can reach the paths, under the first element of each name.
func spellingsOf(paths []string) map[string][]string {
	spellings := map[string][]string{}
	for _, name := range paths {
		for hasMore := true; hasMore; {
			first, rest, found := strings.Cut(name, "/")
			spellings[first] = append(spellings[first], name)
			name = rest
			hasMore = found
		}
	}
	return spellings
}

// haveChangedSince reports whether a file may now differ from what clang read.
func (in inputs) haveChangedSince(start time.Time) bool {
	return slices.ContainsFunc(in.Files, func(path string) bool {
		var stat unix.Stat_t
		return unix.Stat(path, &stat) == nil && time.Unix(stat.Ctim.Unix()).After(start)
	})
}
