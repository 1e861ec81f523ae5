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
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // such as /dev/stdout, which must not be replaced
		return os.WriteFile(path, data, 0o666)
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(dir, ".tmp-"+rand.Text())
	if err := os.WriteFile(temporary, data, 0o666); err != nil {
		_ = os.Remove(temporary) // it may never have been created
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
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
