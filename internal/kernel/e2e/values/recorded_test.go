package values

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

var recordDir = flag.String("record", "", "a folder in which to record a GPU's results; see "+recordedFile)

const (
	recordedFile   = valuesDir + "/recorded.txt"
	recordedHeader = `# A hash of each operation's results on a real GPU, built by nvcc. To record them again:
#   go test ./internal/kernel/e2e/values -run ValuesAreAGPUs -record FOLDER
#   nvcc -arch=sm_90 -w values.cu && ./a.out    (in the folder, on a GPU of sm_90)
# The first command then rewrites this file, and shows the operands on which the CPU differs.
`
)

// TestValuesAreAGPUs holds the CPU device to the results of a real GPU.
func TestValuesAreAGPUs(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	library := expressions(t, "library.txt")
	all := slices.Concat(instructions(), library, expressions(t, "others.txt"))
	var onGPU map[string][]uint64
	if *recordDir != "" {
		onGPU = record(t, all)
	}
	recorded := map[string]string{}
	for line := range strings.Lines(kerneltest.ReadText(t, recordedFile)) {
		if hash, name, _ := strings.Cut(strings.TrimSpace(line), " "); hash != "#" {
			recorded[name] = hash
		}
	}
	// A new operation waits for the next recording, since few contributors have a GPU.
	isNew := func(o operation) bool { return recorded[o.name] == "" }
	library = slices.DeleteFunc(library, isNew)
	all = slices.DeleteFunc(all, isNew)
	if len(all) != len(recorded) {
		t.Errorf("%s has %d operations, but %d of them are tested", recordedFile, len(recorded), len(all))
	}
	byHeaders := map[kerneltest.Headers][]operation{kerneltest.BuiltIn: library, kerneltest.FromToolkit: all}
	for with, operations := range byHeaders {
		t.Run(string(with), func(t *testing.T) {
			t.Parallel()
			for i, results := range runOnCPU(t, operations, with, false) {
				o := operations[i]
				if recorded[o.name] != o.hash(results) {
					t.Errorf("%s differs from a GPU%s", o.name, o.differences(results, onGPU[o.name]))
				}
			}
		})
	}
}

func (o operation) hash(results []uint64) string {
	var data []byte
	for row, result := range results {
		data = binary.LittleEndian.AppendUint64(data, o.comparable(row, result))
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(data))
}

// record writes the program for a GPU. Once that has run, it rewrites the hashes and returns the results.
func record(t *testing.T, operations []operation) map[string][]uint64 {
	t.Helper()
	program := valuesProgram(t, operations, kerneltest.FromToolkit) + kerneltest.ReadText(t, valuesDir, "record.cuh")
	source := filepath.Join(*recordDir, "values.cu")
	resultsFile := filepath.Join(*recordDir, "results")
	data, err := os.ReadFile(resultsFile)
	if errors.Is(err, fs.ErrNotExist) {
		must.OK(t, os.MkdirAll(*recordDir, 0o777))
		must.OK(t, os.WriteFile(source, []byte(program), 0o666))
		must.OK(t, os.WriteFile(filepath.Join(*recordDir, "operands"), operandBytes(), 0o666))
		t.Fatalf("now build and run %s, as %s tells", source, recordedFile)
	}
	must.OK(t, err)
	all := columns(t, data)
	if kerneltest.ReadText(t, source) != program || len(all) != len(operations) {
		t.Fatalf("%s is of another program; remove it", resultsFile)
	}
	text := []byte(recordedHeader)
	byName := map[string][]uint64{}
	for i, o := range operations {
		byName[o.name] = all[i]
		text = fmt.Appendf(text, "%s %s\n", o.hash(all[i]), o.name)
	}
	must.OK(t, os.WriteFile(recordedFile, text, 0o666))
	return byName
}
