package module

import "github.com/irsift/irsift/internal/campaign"

// Stored refers to a launch among a campaign's blobs. Each unit of work embeds one, so that any worker can run it.
type Stored struct {
	Blob   campaign.Blob `json:"setup"`
	demand campaign.Demand
}

// Store adds the launch to a campaign's blobs. machine is the architecture that its executable is for.
func (l *Launch) Store(blobs campaign.Blobs, machine string) (Stored, error) {
	demand := campaign.Demand{Prebuilt: true}
	if l.HasExecutable() {
		demand.Machine = machine
	}
	if l.Backend == CUDA {
		demand.GPU = l.GPU.Capability
	}
	blob, err := campaign.PutJSON(blobs, l)
	return Stored{Blob: blob, demand: demand}, err
}

// Demand implements campaign.Demanding: it is what a machine needs to run the launch.
func (s Stored) Demand() campaign.Demand { return s.demand }

// Load returns the launch, with its manifest bound.
func (s Stored) Load(env *campaign.Env) (*Launch, error) {
	launch, err := campaign.GetJSON[Launch](env, s.Blob)
	if err != nil {
		return nil, err
	}
	return &launch, launch.Bind()
}
