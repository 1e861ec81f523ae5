package campaign

// Progress shows the user how far a job has come.
type Progress interface {
	// Update gives the share of the work that is done, from 0 to 1, and a few
	// words on it. It is cheap enough to call for every unit.
	Update(done float64, status string)
}

type noProgress struct{}

func (noProgress) Update(float64, string) {}
