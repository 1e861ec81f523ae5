package study

// This file pre-registers a study: it records the hashes of the plan and the programs before anything is measured,
// so that a plan that was changed after a look at the results cannot pass for the original.

import (
	"encoding/json"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
)

// A Registration identifies a plan and the programs that it led to, at some time.
type Registration struct {
	Plan   string    `json:"plan"`
	Corpus string    `json:"corpus"`
	Time   time.Time `json:"time"`
}

// Hash identifies what the plan says, however it is laid out.
func (p Plan) Hash() string {
	text, _ := json.Marshal(p) // check has let only finite numbers through
	return cache.Hash(text)
}

// register records the plan, unless the campaign has one already, and returns data with no measurements yet.
func (j *Job) register(c *campaign.Campaign) (d *Data, err error) {
	var contents []string
	for _, program := range j.Programs.Usable {
		contents = append(contents, cache.Hash(program.Value.Bitcode))
	}
	current := Registration{
		Plan:   j.Plan.Hash(),
		Corpus: cache.Key(contents...),
		Time:   time.Now().UTC().Truncate(time.Second),
	}
	d = &Data{
		Version: Version,
		Plan:    j.Plan,
		Run:     current,
		Quick:   j.Quick,
		LLVM:    c.Host.Version,
		Seed:    c.Seed,
		Passes:  j.Passes,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		d.Irsift = build.Main.Version
	}
	d.Registered, err = campaign.Remember(c, "registration", func() (Registration, error) {
		return current, writeRegistration(c.Dir, current, j.Plan)
	})
	if err != nil {
		return nil, err
	}
	if why := d.whyExploratory(); why != "" {
		slog.Warn("the results will be exploratory: " + why)
	}
	return d, nil
}

func writeRegistration(dir string, registration Registration, plan Plan) error {
	return files.WriteJSON(filepath.Join(dir, "registration.json"), struct {
		Schema int `json:"schema"`
		Registration
		Text Plan `json:"text"`
	}{Schema: campaign.Schema, Registration: registration, Text: plan})
}

// whyExploratory returns why the results do not test the registered plan, or "".
func (d *Data) whyExploratory() string {
	switch {
	case d.Run.Plan != d.Registered.Plan:
		return "the plan has changed since it was registered"
	case d.Run.Corpus != d.Registered.Corpus:
		return "the programs have changed since the plan was registered"
	case d.Quick:
		return "--quick cut the plan down"
	}
	return ""
}
