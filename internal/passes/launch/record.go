package launch

import (
	"context"
	"crypto/rand"
	_ "embed" // the probe
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
)

// RecordVariable names the folder in which launchers tell a check what they did.
const RecordVariable = "IRSIFT_CC_RECORDS"

// These stand for a pipeline in a check's tuning.
const (
	Probe     = "probe"      // asks for code that shows whether it runs
	IdleProbe = "idle probe" // asks for as much code, which never traps
)

func isProbe(pipeline string) bool { return pipeline == Probe || pipeline == IdleProbe }

// A Record is one compilation of a file that has an entry.
type Record struct {
	File     string
	Identity Identity
	Output   string
	Problem  string // why no entry was applied
	Failed   bool   // whether that is because a tool gave up on the pipeline or its result
	Mark     string // of a probe
}

// Ran reports whether the probe has run, on this machine.
func (r Record) Ran() bool {
	mark, err := os.Stat(r.Mark)
	return err == nil && mark.Size() > 0
}

func record(r Record) error {
	if dir := os.Getenv(RecordVariable); dir != "" {
		return files.WriteJSON(filepath.Join(dir, rand.Text()+".json"), r)
	}
	return nil
}

// ReadRecords returns the records in a folder.
func ReadRecords(dir string) ([]Record, error) {
	names, err := os.ReadDir(dir)
	var records []Record
	for _, name := range names {
		if filepath.Ext(name.Name()) != ".json" {
			continue
		}
		var r Record
		text, err := os.ReadFile(filepath.Join(dir, name.Name()))
		if err == nil {
			err = json.Unmarshal(text, &r)
		}
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, err
}

//go:embed runtime/probe.h
var probeHeader []byte

// compileProbe writes the line's object again, with the probe. No dependency file may name that, since it will be gone.
func compileProbe(ctx context.Context, line command.Line, probe string) (mark string, status int, err error) {
	mark = filepath.Join(os.Getenv(RecordVariable), rand.Text())
	if err := errors.Join(os.WriteFile(mark, nil, 0o666), os.WriteFile(mark+".h", probeHeader, 0o666)); err != nil {
		return "", 0, err
	}
	line.Dependencies = nil
	status, err = compile(ctx, line, Output(line), "-Oz", "-c", "-w", "-finstrument-function-entry-bare", "-include", mark+".h",
		fmt.Sprintf("-DIRSIFT_MARK=%q", mark), fmt.Sprint("-DIRSIFT_IDLE=", map[bool]int{true: 1}[probe == IdleProbe]))
	return mark, status, err
}
