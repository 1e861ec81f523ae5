// Package herdtest gives tests litmus tests with the outcome sets that herd7 computes.
package herdtest

import (
	"bytes"
	_ "embed" // the answers
	"encoding/json"
	"os"
	"testing"
)

//go:embed testdata/answers.jsonl
var embedded []byte

// An Answer is a test and its outcomes, which testdata/README.md describes.
type Answer struct {
	Name, Source string
	Observed     []string
	Racy         bool
	Outcomes     map[string][][]int64 // by model
}

// Answers returns the embedded answers, or those of the file that IRSIFT_ANSWERS names.
// A test runs in its package's folder, so that path is best absolute.
func Answers(t testing.TB) []Answer {
	t.Helper()
	data := embedded
	if path := os.Getenv("IRSIFT_ANSWERS"); path != "" {
		var err error
		if data, err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	var answers []Answer
	for line := range bytes.Lines(data) {
		var answer Answer
		if err := json.Unmarshal(line, &answer); err != nil {
			t.Fatalf("answer %d: %v", len(answers)+1, err)
		}
		answers = append(answers, answer)
	}
	if len(answers) == 0 {
		t.Fatal("there are no answers")
	}
	return answers
}
