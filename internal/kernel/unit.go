package kernel

import (
	"context"
	"encoding/json"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
)

// A program is a built kernel, with its executable in a blob.
type program struct {
	Kernel     abi.Kernel    `json:"kernel"`
	Executable campaign.Blob `json:"executable"`
}

// A setup is all that stays the same among the units of one kernel.
type setup struct {
	Subject   program        `json:"subject"`
	Reference *program       `json:"reference,omitempty"`
	Spec      *manifest.Spec `json:"spec"`
}

// A fuzzUnit is a snapshot of a kernel's corpus, and a number of cases.
type fuzzUnit struct {
	fuzz.Settings
	Setup  campaign.Blob   `json:"setup"`
	Seed   uint64          `json:"seed"`
	Cases  int             `json:"cases"`
	Work   uint64          `json:"work"`
	Corpus []campaign.Blob `json:"corpus"` // of fuzz.Entry
	Seeds  []campaign.Blob `json:"seeds"`
	Seen   []uint32        `json:"seen"`
	Known  []string        `json:"known"`
	Slow   []string        `json:"slow"`
}

func putJSON[T any](blobs campaign.Blobs, value T) (campaign.Blob, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return blobs.Put(encoded)
}

func getJSON[T any](blobs campaign.Blobs, blob campaign.Blob) (value T, err error) {
	encoded, err := blobs.Get(blob)
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}

func (s *Subject) store(blobs campaign.Blobs) (blob campaign.Blob, err error) {
	stored := setup{Subject: program{Kernel: s.Kernel}, Spec: s.Spec}
	if stored.Subject.Executable, err = blobs.Put(s.Executable); err == nil && s.Reference != nil {
		stored.Reference = &program{Kernel: s.Reference.Kernel}
		stored.Reference.Executable, err = blobs.Put(s.Reference.Executable)
	}
	if err != nil {
		return "", err
	}
	return putJSON(blobs, stored)
}

// open puts the kernel, and its reference if it has one, on the session's devices.
func (s setup) open(env *campaign.Env) (subject fuzz.Subject, reference *fuzz.Subject, err error) {
	load := func(p *program, on *fuzz.Subject) {
		if err == nil {
			on.Device, err = deviceOf(env.Session, string(p.Executable), func() ([]byte, error) { return env.Get(p.Executable) })
		}
	}
	subject.Contract, err = manifest.Bind(s.Spec, &s.Subject.Kernel)
	if load(&s.Subject, &subject); err == nil && s.Reference != nil {
		reference = &fuzz.Subject{}
		reference.Contract, err = subject.BindReference(&s.Reference.Kernel)
		load(s.Reference, reference)
	}
	return subject, reference, err
}

var fuzzTask = campaign.NewTask("kernel.fuzz", func(ctx context.Context, env *campaign.Env, unit fuzzUnit) (fuzz.Result, error) {
	stored, err := getJSON[setup](env, unit.Setup)
	if err != nil {
		return fuzz.Result{}, err
	}
	subject, reference, err := stored.open(env)
	plan := fuzz.Plan{
		Seed: unit.Seed, Cases: unit.Cases, Work: unit.Work, Seen: unit.Seen, Known: unit.Known, Slow: unit.Slow,
		Corpus: make([]fuzz.Entry, len(unit.Corpus)), Seeds: make([][]byte, len(unit.Seeds)),
	}
	for i := 0; i < len(unit.Corpus) && err == nil; i++ {
		plan.Corpus[i], err = getJSON[fuzz.Entry](env, unit.Corpus[i])
	}
	for i := 0; i < len(unit.Seeds) && err == nil; i++ {
		plan.Seeds[i], err = env.Get(unit.Seeds[i])
	}
	if err != nil {
		return fuzz.Result{}, err
	}
	return fuzz.Run(ctx, subject, reference, unit.Settings, plan)
})
