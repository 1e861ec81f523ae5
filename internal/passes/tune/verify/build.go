package verify

// This file records the user's build of an image, and checks that the launcher has seen all of it.

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// A Build is the user's commands for an image.
type Build struct {
	Command string // builds it from clean
	Image   string
	Check   string // tests it; may be empty
}

// A Recording is one run of a Build.
type Recording struct {
	launcher.LinkRecord
	Image measure.Image
}

const howToLaunch = "Put the launcher before each compiler, " +
	"as in make CC=\"irsift cc clang\" CXX=\"irsift cc clang++\", " +
	"and before ld.lld if the build runs that itself. " +
	"For CMake, set CMAKE_C_COMPILER_LAUNCHER and CMAKE_C_LINKER_LAUNCHER, and those for CXX, to \"irsift;cc\""

// Record runs the build as it is. It is bad input unless that links the image through the launcher.
func (b Build) Record(ctx context.Context) (Recording, error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return Recording{}, err
	}
	defer os.RemoveAll(dir)
	start := time.Now()
	run, err := runCommand(ctx, b.Command, noTimeout, launcher.LinkVariable+"="+dir)
	if err != nil {
		return Recording{}, err
	}
	if !run.passed {
		return Recording{}, errs.Inputf("the build %s before anything is tuned:\n%s", run.ending, run.output)
	}
	recording, err := b.read(dir)
	if err != nil {
		return Recording{}, err
	}
	if source := bypassing(recording.Link, dir, start); source != "" {
		return Recording{}, errs.Inputf("the build compiles %s without the launcher. %s", source, howToLaunch)
	}
	return recording, nil
}

// read returns the link that made the image, among those that a folder records.
func (b Build) read(dir string) (r Recording, err error) {
	r.Image, err = readImage(b.Image)
	if err != nil {
		return r, err
	}
	records, err := launcher.ReadLinkRecords(dir)
	if err != nil {
		return r, errs.Inputf("the build's launcher is another version of irsift than this one: %w", err)
	}
	for _, record := range slices.Backward(records) {
		linked, _ := readImage(record.Output) // the image may be a copy of it, with or without symbols
		if record.Output == launcher.OutputPath("", b.Image) || linked.Hash == r.Image.Hash {
			r.LinkRecord = record
			return r, nil
		}
	}
	if len(records) > 0 {
		return r, errs.Inputf("the build links %s through the launcher, but not %s",
			files.Near(records[0].Output), b.Image)
	}
	return r, errs.Inputf("the build does not link %s through the launcher. "+
		"It must build from clean, as make -B does. %s", b.Image, howToLaunch)
}

func readImage(path string) (measure.Image, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return measure.Image{}, errs.Inputf("the build succeeds, but leaves no %s; "+
			"--image is the ELF file that it links", path)
	}
	if err != nil {
		return measure.Image{}, errs.Inputf("--image: %w", err)
	}
	image, err := measure.ReadImage(content)
	if err != nil {
		return image, errs.Inputf("%s %w; --image is what the linker writes, before any objcopy", path, err)
	}
	return image, nil
}

// bypassing returns a source of C or C++ that the build has just compiled for the link without the launcher, or "".
func bypassing(l *link.Link, records string, start time.Time) string {
	const clockGrain = 20 * time.Millisecond // the times of files lag behind the clock
	for _, path := range l.Files() {
		info, err := os.Stat(path)
		if err != nil || info.ModTime().Before(start.Add(-clockGrain)) {
			continue
		}
		content, _ := os.ReadFile(path) // the linker has read it
		objects, _ := link.ReadObjects(path, content)
		for _, object := range objects {
			source := sourceOf(object)
			if object.Attachment == nil && source != "" && !launcher.WasCompiled(records, source) {
				return source
			}
		}
	}
	return ""
}

// sourceOf returns the file of C or C++ that an object says that it was compiled from, or "".
func sourceOf(object link.Object) string {
	file, err := elf.NewFile(bytes.NewReader(object.Content))
	if err != nil {
		return ""
	}
	symbols, _ := file.Symbols() // a stripped object says nothing
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE && slices.Contains(command.Sources, filepath.Ext(symbol.Name)) {
			return symbol.Name
		}
	}
	return ""
}
