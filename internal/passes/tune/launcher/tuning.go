package launcher

// This file is the format of a tuning. docs/tuning.md describes it for users.

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
)

// Version is that of the tuning file's format. Version 1 has no images, and no options in its units.
const Version = 2

// FileName is what the launcher looks for, unless TuningVariable names a file or is empty.
const (
	FileName       = "irsift-tuning.json"
	TuningVariable = "IRSIFT_TUNING"
)

// A Tuning is the file that a project commits.
type Tuning struct {
	Version int     `json:"version"`
	Units   []Entry `json:"units"`
	Images  []Image `json:"images,omitempty"`
}

// An Image says how to link one program.
type Image struct {
	File    string `json:"file"`    // that the link writes; canonical, and stored relative to the tuning
	Sources string `json:"sources"` // see link.Link.Signature
	link.Selection
	Objective string `json:"objective"`
	Baseline  int    `json:"baseline"`
	Best      int    `json:"best"`
	Verified  bool   `json:"verified"`
	lto.Settings
	Trial *Trial `json:"trial,omitempty"` // only in the tuning of a check
}

// An Entry says how to compile one file under one command.
type Entry struct {
	File string `json:"file"` // canonical; stored relative to the tuning
	Identity
	Level     string `json:"level,omitempty"`  // the project's own -O flag
	Macros    string `json:"macros,omitempty"` // its -D and -U flags
	Objective string `json:"objective"`
	Baseline  int    `json:"baseline"`
	Best      int    `json:"best"`
	Verified  bool   `json:"verified"`
	// Executed is how much of the file the test that verified it ran. Older tunings lack it.
	Executed Coverage `json:"executed,omitempty"`
	// OwnFlags is set if the project's command gives the smallest code as it is.
	OwnFlags   bool         `json:"own_flags,omitempty"`
	Edits      config.Edits `json:"edits,omitempty"`    // for people, and for tuning again
	Pipeline   string       `json:"pipeline,omitempty"` // empty for plain -Oz
	Options    string       `json:"options,omitempty"`
	StockLevel string       `json:"stock_level,omitempty"`
	Trial      *Trial       `json:"trial,omitempty"` // only in the tuning of a check
}

// Config returns how the entry compiles its file, unless that keeps its own flags.
func (e Entry) Config() config.Config {
	return config.Config{Pipeline: e.Pipeline, Options: e.Options, Level: e.StockLevel}
}

// SetConfig is the reverse of Config.
func (e *Entry) SetConfig(cfg config.Config) {
	e.Pipeline = cfg.Pipeline
	e.Options = cfg.Options
	e.StockLevel = cfg.Level
}

// Coverage says how many of a file's functions a test entered.
type Coverage string

// The degrees of coverage, other than none.
const (
	SomeFunctions Coverage = "some functions"
	AllFunctions  Coverage = "all functions"
)

// HasEvidence reports whether a test is known to have passed with the pipeline, and run the file.
// An entry without Executed shows that only for Linux: elsewhere, one file that ran was taken to verify them all.
func (e Entry) HasEvidence() bool {
	return e.Verified && (e.Executed != "" || strings.Contains(e.Target, "-linux"))
}

// AllowsExperimental reports whether the evidence is enough for passes that clang does not run.
func (e Entry) AllowsExperimental() bool { return e.HasEvidence() && e.Executed != SomeFunctions }

// AppliesAt reports whether the entry was tuned under that -O flag.
// Older tunings have no level for a file that was named without one, and so tuned under -Oz.
func (e Entry) AppliesAt(level string) bool {
	return e.Level == level || e.Level == "" && level == "-Oz"
}

// Replaces reports whether the entry is of the same file in the same configuration as an older one.
func (e Entry) Replaces(older Entry) bool {
	return e.File == older.File && e.Target == older.Target && e.Flags == older.Flags && e.Macros == older.Macros &&
		older.AppliesAt(e.Level)
}

// Read reads a tuning file.
func Read(path string) (Tuning, error) {
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return Tuning{}, err
	}
	return decode(path, text)
}

// leavesOut reports whether a tuning plainly has nothing for a source. Decoding it would take longer than all else
// that the launcher does then. It is false of a text that may be damaged, and of a name that JSON may escape.
func leavesOut(text []byte, source string) bool {
	name := filepath.Base(source)
	mayBeEscaped := strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
	isWhole := bytes.HasPrefix(text, fmt.Appendf(nil, "{\n  \"version\": %d,\n", Version)) &&
		bytes.HasSuffix(text, []byte("]\n}\n"))
	return isWhole && !mayBeEscaped &&
		!bytes.Contains(text, []byte(name+`"`)) && !bytes.Contains(text, []byte(`"images"`))
}

func decode(path string, text []byte) (tuning Tuning, err error) {
	if err := files.DecodeVersioned(path, text, Version, &tuning); err != nil {
		return Tuning{}, err
	}
	incomplete := func(e Entry) bool { return e.File == "" || e.Compiler == "" }
	incompleteImage := func(i Image) bool { return i.File == "" || i.Compiler == "" || i.Pipeline == "" }
	if tuning.Units == nil || slices.ContainsFunc(tuning.Units, incomplete) ||
		slices.ContainsFunc(tuning.Images, incompleteImage) {
		return Tuning{}, errs.Inputf("%s is not a tuning", path)
	}
	root := files.Canonical(filepath.Dir(path))
	for _, file := range tuning.paths() {
		*file = files.Resolve(root, *file)
	}
	return tuning, nil
}

func (t *Tuning) paths() (paths []*string) {
	for i := range t.Units {
		paths = append(paths, &t.Units[i].File)
	}
	for i := range t.Images {
		paths = append(paths, &t.Images[i].File)
	}
	return paths
}

// Write adds entries and images to a tuning, which another process may be writing too.
// It creates the file if there is none.
func Write(path string, added Tuning) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return files.Update(path, func(text []byte) (_ []byte, err error) {
		var old Tuning
		if len(text) > 0 {
			old, err = decode(path, text)
			if err != nil {
				return nil, err
			}
		}
		return encode(path, old.With(added))
	})
}

// encode makes the paths relative, so that the project can move with the file.
func encode(path string, tuning Tuning) (_ []byte, err error) {
	root := files.Canonical(filepath.Dir(path))
	for _, file := range tuning.paths() {
		*file, err = filepath.Rel(root, *file)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(tuning.Units, func(a, b Entry) int { return strings.Compare(a.File, b.File) })
	slices.SortStableFunc(tuning.Images, func(a, b Image) int { return strings.Compare(a.File, b.File) })
	var text bytes.Buffer
	err = files.EncodeJSON(&text, tuning)
	return text.Bytes(), err
}

// With returns a copy with the added entries and images, in place of those that they replace.
func (t Tuning) With(added Tuning) Tuning {
	isReplaced := func(older Image) bool {
		return slices.ContainsFunc(added.Images, func(image Image) bool { return image.Replaces(older) })
	}
	return Tuning{
		Version: Version,
		Units:   append([]Entry{}, mergeEntries(t.Units, added.Units)...),
		Images:  slices.Concat(added.Images, slices.DeleteFunc(slices.Clone(t.Images), isReplaced)),
	}
}

// Replaces reports whether the image is the same one, in the same configuration, as an older one.
func (i Image) Replaces(older Image) bool {
	return i.File == older.File && i.Target == older.Target && i.Level == older.Level
}

// mergeEntries returns the new entries, and those old ones that they do not replace.
func mergeEntries(old, entries []Entry) []Entry {
	byFile := map[string][]Entry{}
	for _, e := range entries {
		byFile[e.File] = append(byFile[e.File], e)
	}
	isReplaced := func(older Entry) bool {
		return slices.ContainsFunc(byFile[older.File], func(e Entry) bool { return e.Replaces(older) })
	}
	return slices.Concat(entries, slices.DeleteFunc(slices.Clone(old), isReplaced))
}

// Finds reports whether a launcher that compiles a source in a folder would find that tuning by itself.
func Finds(tuning, source, dir string) bool {
	return files.Canonical(find(files.Canonical(source), dir)) == files.Canonical(tuning)
}

// find returns the tuning file for a source: the nearest above it, or else above the folder. It may be "".
func find(source, dir string) string {
	if path, set := os.LookupEnv(TuningVariable); set {
		return path
	}
	if path := findAbove(filepath.Dir(source)); path != "" {
		return path
	}
	return findAbove(files.Canonical(cmp.Or(dir, ".")))
}

func findAbove(dir string) string {
	for {
		path := filepath.Join(dir, FileName)
		if _, err := os.Stat(path); err == nil {
			return path
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
