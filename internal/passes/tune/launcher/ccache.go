package launcher

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
)

// In front of the launcher, ccache takes irsift for the compiler and knows nothing of the tuning, so it would go on
// giving the object from before a file was tuned. It does hash the preprocessor's output, and it has the launcher
// make that. So the launcher adds a hash of the file's entries there.

// ccachePreprocessing reports whether the command is ccache's run of the preprocessor, and returns the
// compilation that it is for. Ccache sets CCACHE_DISABLE for what it runs.
func ccachePreprocessing(args []string) (command.Line, bool) {
	i := slices.Index(args, "-E")
	if os.Getenv("CCACHE_DISABLE") == "" || i < 0 || slices.Contains(args, "-P") || slices.Contains(args, "-dM") {
		return command.Line{}, false
	}
	line, err := command.Parse("", slices.Replace(slices.Clone(args), i, i+1, "-c"))
	return line, err == nil
}

func preprocessForCcache(ctx context.Context, args []string, line command.Line) (status int, err error) {
	status, err = runForUser(ctx, args[0], args[1:]...)
	if status != 0 || err != nil {
		return status, err
	}
	trailer := fmt.Sprintf("%s/* irsift %s */\n", includeOfVolatileHeader(), hashOfTuning(line))
	if line.Output == "" || line.Output == "-" {
		_, err = os.Stdout.WriteString(trailer)
		return 0, err
	}
	output, err := os.OpenFile(line.Output, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	_, err = output.WriteString(trailer)
	return 0, errors.Join(err, output.Close())
}

// hashOfTuning covers what decides the object and ccache does not see. What cannot be read counts as empty.
func hashOfTuning(line command.Line) string {
	var parts []string
	path, _ := exec.LookPath(line.Compiler)
	if clang, err := os.Stat(path); err == nil {
		parts = append(parts, fmt.Sprint(clang.Size(), clang.ModTime().Unix()))
	}
	tuning, _ := tuningFor(line.Source)
	for _, image := range tuning.Images {
		parts = append(parts, image.Level, files.Canonical(".")) // an attachment names its folder
	}
	entries, _ := tuning.entriesFor(files.Canonical(line.Source), line.Level)
	for _, entry := range entries {
		entry.File = "" // which differs between checkouts
		text, _ := json.Marshal(entry)
		source, _ := os.ReadFile(line.Source) // an entry is stale even if only a comment has changed
		parts = append(parts, string(text), string(source))
	}
	return cache.Key(parts...)
}

// includeOfVolatileHeader returns a line marker that turns off ccache's direct mode, in which it would not
// run the preprocessor at all. The header is new, is never the same twice, and names __TIME__, since each of those
// reasons can be configured away.
func includeOfVolatileHeader() string {
	dir, err := os.UserCacheDir()
	path := filepath.Join(dir, "irsift-ccache.h")
	if err == nil {
		_ = files.Write(path, fmt.Appendf(nil, "/* __TIME__ %s */\n", rand.Text())) // a missing header turns it off too
	}
	return "# 1 \"" + path + "\"\n"
}
