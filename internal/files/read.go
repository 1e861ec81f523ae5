// Package files reads the user's inputs and writes results atomically.
package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
)

// MaxSize is the largest input file, in bytes.
const MaxSize = 256 << 20

const byteOrderMark = "\ufeff"

// An Input is a file of the user's, or an example built into the binary.
type Input struct {
	Path    string
	Builtin []byte // the content of an example, whose Path is only a name
	Listed  bool   // whether it was found in a folder, and not named by the user
}

// Read returns the content without the byte-order mark that some editors add.
func (in Input) Read() ([]byte, error) {
	if in.Builtin != nil {
		return in.Builtin, nil
	}
	if err := in.CheckSize(); err != nil {
		return nil, err
	}
	file, err := os.Open(in.Path)
	if err != nil {
		return nil, unreadable(in.Path, err)
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(file, MaxSize+1)); err != nil {
		return nil, unreadable(in.Path, err)
	}
	if data.Len() > MaxSize { // a pipe has no size beforehand
		return nil, in.tooLarge()
	}
	return bytes.TrimPrefix(data.Bytes(), []byte(byteOrderMark)), nil
}

// CheckSize rejects a file past the limit, without reading it.
func (in Input) CheckSize() error {
	if in.Builtin != nil {
		return nil
	}
	if info, err := os.Stat(in.Path); err == nil && info.Size() > MaxSize {
		return in.tooLarge()
	}
	return nil
}

func (in Input) tooLarge() error {
	return errs.Inputf("%s: larger than the limit of %d MiB", in.Path, MaxSize>>20)
}

// ReadVersioned reads a JSON file of ours, if its format is that version or an earlier one.
func ReadVersioned[T any](path string, version int, into *T) error {
	text, err := Input{Path: path}.Read()
	if err != nil {
		return err
	}
	return DecodeVersioned(path, text, version, into)
}

// DecodeVersioned is ReadVersioned for the file's content.
func DecodeVersioned[T any](path string, text []byte, version int, into *T) (err error) {
	var head struct{ Version int }
	err = json.Unmarshal(text, &head)
	if err == nil && (head.Version < 1 || head.Version > version) {
		return errs.Inputf("%s has format %d, and this irsift reads %d", path, head.Version, version)
	}
	if err = json.Unmarshal(text, into); err != nil {
		return errs.Inputf("%s is damaged: %w", path, err)
	}
	return nil
}

// Operand returns the path in a form that no tool takes for an option or a
// response file.
func (in Input) Operand() string {
	if strings.HasPrefix(in.Path, "-") || strings.HasPrefix(in.Path, "@") {
		return "./" + in.Path
	}
	return in.Path
}

// Expand returns the file at path, or the files under it if it is a folder.
// Only files with one of the extensions qualify, and in a folder no pipe or device.
func Expand(path string, extensions ...string) ([]Input, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	wanted := func(name string) bool { return slices.Contains(extensions, filepath.Ext(name)) }
	kinds := strings.Join(extensions, ", ")
	if !info.IsDir() {
		if !wanted(path) {
			return nil, errs.Inputf("%s: expected a file ending in %s", path, kinds)
		}
		return []Input{{Path: path}}, nil
	}
	var inputs []Input
	// The trailing slash makes the walk enter a folder given by a symbolic link.
	err = filepath.WalkDir(path+"/", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unreadable(name, err)
		case entry.IsDir() && name != path+"/" && skipped(entry.Name()):
			return filepath.SkipDir
		case entry.Type()&^fs.ModeSymlink == 0 && wanted(name) && !skipped(entry.Name()):
			inputs = append(inputs, Input{Path: name, Listed: true})
		}
		return nil
	})
	if err == nil && len(inputs) == 0 {
		err = errs.Inputf("%s: the folder holds no file ending in %s", path, kinds)
	}
	return inputs, err
}

// OutputRoot is the folder under which campaigns are created by default.
const OutputRoot = "irsift-out"

// skipped keeps hidden files, and our own results, from becoming input.
func skipped(name string) bool {
	return strings.HasPrefix(name, ".") || name == OutputRoot
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return errs.Inputf("%s: %w", path, err)
}
