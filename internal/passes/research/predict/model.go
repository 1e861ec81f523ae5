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
	// Typical has the mean graph at each of the stages.
	Typical []graph.Weights `json:"typical"`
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
	if !m.whole() {
		return nil, errs.Inputf("%s is damaged: its parts do not fit together", name)
	}
	// A later irsift may have more features, and so number them otherwise.
	var places []int
	for _, used := range m.Features {
		places = append(places, slices.Index(feature.Names, used))
		if places[len(places)-1] < 0 {
			return nil, errs.Inputf("%s needs the feature %q, which this irsift lacks; use a newer one", name, used)
		}
	}
	for _, g := range m.groves() {
		for i, line := range g.Lines {
			g.Lines[i].Feature = places[line.Feature]
		}
		for _, tree := range g.Trees {
			for i, node := range tree {
				tree[i].Feature = places[node.Feature]
			}
		}
	}
	m.Features = feature.Names
	return m, nil
}

func (m *Model) whole() bool {
	misshapen := func(w graph.Weights) bool {
		return w.Passes() != len(m.Passes) || slices.ContainsFunc(w.Cells, func(row []float64) bool { return len(row) != len(m.Passes) })
	}
	astray := func(l Line) bool {
		return min(l.First, l.Second, l.Feature) < 0 || l.First > len(m.Passes) || l.Second >= len(m.Passes) || l.Feature >= len(m.Features)
	}
	damaged := func(g *Grove) bool {
		return misshapen(g.Start) || slices.ContainsFunc(g.Lines, astray) ||
			slices.ContainsFunc(g.Trees, func(t Tree) bool { return !t.valid(len(m.Features), len(m.Passes)) })
	}
	return len(m.Passes) > 1 && len(m.Stages) > 0 && len(m.Typical) == len(m.Stages) &&
		!slices.ContainsFunc(m.Typical, misshapen) && !slices.ContainsFunc(m.groves(), damaged)
}

// TypicalAt returns the mean graph at the last stage, up to that one, that the model was trained on.
func (m *Model) TypicalAt(stage int) graph.Weights {
	later, _ := slices.BinarySearch(m.Stages, stage+1)
	return m.Typical[max(0, later-1)]
}

// Caveats says in what the model's training differs from a use of it.
func (m *Model) Caveats(llvm, frontend string, passes catalog.Set) (caveats []string) {
	if llvm != m.LLVM {
		caveats = append(caveats, fmt.Sprintf("the model was trained with LLVM %s, and this is %s", m.LLVM, llvm))
	}
	if frontend != m.Frontend {
		caveats = append(caveats, fmt.Sprintf("the model was trained with --frontend %s, and this is %s", m.Frontend, frontend))
	}
	for _, pass := range passes {
		if m.Index(pass) < 0 {
			caveats = append(caveats, fmt.Sprintf("the model was trained on other passes than %s, and predicts nothing for it", pass.Pipeline))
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
