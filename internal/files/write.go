package files

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file in one step, so that no reader and no crash sees half
// of it. It creates the folders above the file.
func Write(path string, data []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is Write for content that is made piece by piece.
func Stream(path string, content func(io.Writer) error) error {
	old, absent := os.Lstat(path)
	if absent == nil && !old.Mode().IsRegular() { // a link, or /dev/stdout, must stay what it is
		return fill(path, content)
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(dir, ".tmp-"+rand.Text())
	err := fill(temporary, content)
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

func fill(path string, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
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
	if taken[name]++; taken[name] > 1 {
		return taken.Take(fmt.Sprintf("%s-%d", name, taken[name]))
	}
	return name
}
