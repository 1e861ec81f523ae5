package files

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces the file in one step, so that no reader and no crash sees half
// of it. It creates the folders above the file, and keeps a symbolic link to it.
func Write(path string, data []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is Write for content that is made piece by piece.
func Stream(path string, content func(io.Writer) error) error {
	old, absent := os.Stat(path)
	if absent == nil && isStream(old) {
		return fill(path, os.O_APPEND, content)
	}
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	temporary, err := beside(path, ".tmp-"+rand.Text())
	if err != nil {
		return err
	}
	err = fill(temporary, os.O_CREATE|os.O_EXCL, content)
	if err == nil && absent == nil {
		_ = os.Chmod(temporary, old.Mode()) // some file systems have no modes
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been created
	}
	return err
}

// isStream reports whether a file is written to in place, and never replaced: a
// pipe, a device, or the log that /dev/stdout or /dev/stderr leads to.
func isStream(info fs.FileInfo) bool {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(open, info) {
			return true
		}
	}
	return !info.Mode().IsRegular()
}

// followLinks returns the file that a symbolic link leads to. Unlike
// filepath.EvalSymlinks, it takes a link to a file that does not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // filepath.Join would drop a link before ".."
		}
		path = target
	}
	return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
}

// beside returns the path of another name in the file's folder, and creates that folder.
func beside(path, name string) (string, error) {
	dir, _ := filepath.Split(path)
	return dir + name, os.MkdirAll(dir+".", 0o777)
}

func fill(path string, flags int, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}

// WriteJSON is Write for the value's JSON.
func WriteJSON[T any](path string, value T) error {
	var text bytes.Buffer
	if err := EncodeJSON(&text, value); err != nil {
		return err
	}
	return Write(path, text.Bytes())
}

// EncodeJSON writes JSON that people can read too.
func EncodeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// UniqueNames hands out names that do not collide.
type UniqueNames map[string]int

// Take returns the name, with a number after it if it was taken before.
func (taken UniqueNames) Take(name string) string {
	taken[name]++
	if taken[name] > 1 {
		return taken.Take(fmt.Sprintf("%s-%d", name, taken[name]))
	}
	return name
}
