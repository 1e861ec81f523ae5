package run

// A run depends only on its seed: that chooses its transforms, and with --multi its program.

import (
	"fmt"
	"math/rand/v2"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/mlir"
)

// A run is one comparison, from its plan to its result.
type run struct {
	number  int
	seed    uint64
	program campaign.Loaded[frontend.SourceProgram]
	transform.Changes
	transformed []byte
	oracle      OracleKind
	versions    map[oracle.Side]version // only the source, if nothing is compared
	builds      map[oracle.Side]storedBuild
}

func (r *run) name() string         { return fmt.Sprintf("run%d_seed%d", r.number, r.seed) }
func (r *run) sides() []oracle.Side { return sidesOf(r.versions) }

// compares reports whether the run has both sides.
func (r *run) compares() bool { return len(r.versions) == len(oracle.Sides) }

// isUnchanged reports whether a comparison has the source on both sides. Only the checker can test it then.
func (r *run) isUnchanged() bool { return r.compares() && len(r.Applied) == 0 }

// sidesOf returns the map's keys, with the source first.
func sidesOf[T any](bySide map[oracle.Side]T) (sides []oracle.Side) {
	for _, side := range oracle.Sides {
		if _, ok := bySide[side]; ok {
			sides = append(sides, side)
		}
	}
	return sides
}

// plan chooses the run's program, and transforms it.
func (j *Job) plan(c *campaign.Campaign, number int) (*run, error) {
	// Run 0 has the campaign's seed, so --seed S repeats the run whose seed was S.
	seed := c.Seed
	if number > 0 {
		seed = uint64(uint32(c.SeedFor(number)))
	}
	index := number % len(j.programs.Usable)
	if j.Multi {
		index = rand.New(rand.NewPCG(seed, 1)).IntN(len(j.programs.Usable))
	}
	r := &run{
		number:   number,
		seed:     seed,
		program:  j.programs.Usable[index],
		versions: map[oracle.Side]version{},
		builds:   map[oracle.Side]storedBuild{},
	}
	module, err := mlir.Parse(r.program.Value.Generic)
	if err != nil {
		return nil, err
	}
	generics := map[oracle.Side][]byte{oracle.Source: []byte(module.String())}
	r.Changes = transform.Apply(module, c.Host.Major(), j.transforms, j.Apply, rand.New(rand.NewPCG(seed, 0)))
	r.transformed = []byte(module.String())
	if j.modes.compares() {
		generics[oracle.Transformed] = r.transformed
	}
	r.oracle = j.oracleFor(r.Changes)

	text, err := c.Blobs().Put(r.program.Value.Text)
	if err != nil {
		return nil, err
	}
	for side, generic := range generics {
		blob, err := c.Blobs().Put(generic)
		if err != nil {
			return nil, err
		}
		r.versions[side] = version{Generic: blob, Text: text, Pipeline: j.pipelines[side].String(), Oracle: r.oracle}
	}
	return r, nil
}

func (j *Job) oracleFor(changes transform.Changes) OracleKind {
	switch {
	case !j.modes.compares():
		return Statistical // which leaves the checker out
	case j.Oracle == Statistical && changes.Model != transform.LanguageModel:
		return Auto // the relation holds only on Arm, so check each side against its own allowed outcomes
	}
	return j.Oracle
}
