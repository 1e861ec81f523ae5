package predict

import (
	"bytes"
	"compress/gzip"
	_ "embed" // the built-in model
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
)

// Version is that of a stored model's format.
const Version = 1

// A Model is a forest, and what it was trained on.
type Model struct {
	Version  int            `json:"version"`
	LLVM     string         `json:"llvm"`
	Frontend string         `json:"frontend"`
	Metric   measure.Metric `json:"metric"`
	Passes   catalog.Set    `json:"passes"`
	Features []string       `json:"features"`
	Stages   []int          `json:"stages"`
	Programs int            `json:"programs"`
	// MeanGraphs has the mean graph at each of the stages.
	MeanGraphs []graph.Weights `json:"typical"`
	Forest
}

// Encode returns the model as it is stored: JSON, compressed with gzip.
func (m *Model) Encode() ([]byte, error) {
	var stored bytes.Buffer
	compressor := gzip.NewWriter(&stored)
	err := errors.Join(json.NewEncoder(compressor).Encode(m), compressor.Close())
	return stored.Bytes(), err
}

// `make model` rebuilds it.
//
//go:embed builtin.json.gz
var builtin []byte

// Read reads a stored model, or for the empty path the built-in one.
func Read(path string) (*Model, error) {
	input := files.Input{Path: path}
	if path == "" {
		input = files.Input{Path: "the built-in model", Builtin: builtin}
	}
	stored, err := input.Read()
	if err != nil {
		return nil, err
	}
	return Decode(input.Path, stored)
}

// ModelKind is the kind of a stored model.
var ModelKind = files.Kind{Name: "a model", Matches: func(content []byte) bool {
	_, err := Decode("", content)
	return err == nil
}}

// Decode is Read for bytes.
func Decode(name string, stored []byte) (*Model, error) {
	var text []byte
	reader, err := gzip.NewReader(bytes.NewReader(stored))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(reader, files.MaxSize))
	}
	if err != nil {
		return nil, errs.Inputf("%s is no model that `irsift passes train` wrote: %w", name, err)
	}
	m := &Model{}
	if err := files.DecodeVersioned(name, text, Version, m); err != nil {
		return nil, err
	}
	if !m.valid() {
		return nil, errs.Inputf("%s is damaged: its parts do not fit together", name)
	}
	if err := m.renumberFeatures(name); err != nil {
		return nil, err
	}
	return m, nil
}

// renumberFeatures matches the model's features to ours by name, since another irsift may number them otherwise.
func (m *Model) renumberFeatures(name string) error {
	var ours []int
	for _, used := range m.Features {
		index := slices.Index(feature.Names(), used)
		if index < 0 {
			return errs.Inputf("%s needs the feature %q, which this irsift lacks; use a newer one", name, used)
		}
		ours = append(ours, index)
	}
	for _, e := range m.ensembles() {
		for i, term := range e.Terms {
			e.Terms[i].Feature = ours[term.Feature]
		}
		for i, r := range e.Ranges {
			e.Ranges[i].Feature = ours[r.Feature]
		}
		for _, tree := range e.Trees {
			for i, node := range tree {
				tree[i].Feature = ours[node.Feature]
			}
		}
	}
	m.Features = feature.Names()
	return nil
}

// valid reports whether predicting with the model stays within the bounds of all its slices.
func (m *Model) valid() bool {
	passes := len(m.Passes)
	if passes < 2 || len(m.Stages) == 0 || len(m.MeanGraphs) != len(m.Stages) {
		return false
	}
	for _, mean := range m.MeanGraphs {
		if !hasShape(mean, passes) {
			return false
		}
	}
	for _, e := range m.ensembles() {
		if !e.valid(len(m.Features), passes) {
			return false
		}
	}
	return true
}

func (e Ensemble) valid(features, passes int) bool {
	for _, t := range e.Terms {
		if min(t.First, t.Second, t.Feature) < 0 || t.First > passes || t.Second >= passes || t.Feature >= features {
			return false
		}
	}
	for _, tree := range e.Trees {
		if !tree.valid(features, passes) {
			return false
		}
	}
	isUnknown := func(r Range) bool { return r.Feature < 0 || r.Feature >= features }
	return hasShape(e.Start, passes) && !slices.ContainsFunc(e.Ranges, isUnknown)
}

func hasShape(w graph.Weights, passes int) bool {
	wrongLength := func(row []float64) bool { return len(row) != passes }
	return w.Passes() == passes && !slices.ContainsFunc(w.Cells, wrongLength)
}

// MeanGraphAt returns the mean graph at the last stage, up to that one, that the model was trained on.
func (m *Model) MeanGraphAt(stage int) graph.Weights {
	later, _ := slices.BinarySearch(m.Stages, stage+1)
	return m.MeanGraphs[max(0, later-1)]
}

// Caveats says in what the model's training differs from a use of it.
func (m *Model) Caveats(llvm, frontend string, passes catalog.Set) (caveats []string) {
	add := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	if llvm != m.LLVM {
		add("the model was trained with LLVM %s, and this is %s", m.LLVM, llvm)
	}
	if frontend != m.Frontend {
		add("the model was trained with --frontend %s, and this is %s", m.Frontend, frontend)
	}
	for _, pass := range passes {
		if m.Index(pass) < 0 {
			add("the model was trained on other passes than %s, and predicts nothing for it", pass.Pipeline)
		}
	}
	return caveats
}

// Index returns the place of a pass in the model's graphs, or -1.
func (m *Model) Index(pass catalog.Pass) int {
	return slices.Index(m.Passes.Pipelines(), pass.Pipeline)
}

// For returns one of the model's graphs for other passes. The cells of those that it does not know are missing.
func (m *Model) For(passes catalog.Set, w graph.Weights) graph.Weights {
	var places []int
	for _, pass := range passes {
		places = append(places, m.Index(pass))
	}
	selected := graph.NewWeights(len(passes))
	for a, row := range append(places, len(m.Passes)) {
		for b, column := range places {
			if row < 0 || column < 0 {
				selected.Missing = append(selected.Missing, [2]int{a, b})
			} else {
				selected.Cells[a][b] = w.Cells[row][column]
			}
		}
	}
	return selected
}
