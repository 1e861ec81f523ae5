package campaign

import "time"

// Progress shows the user how far a job has come.
type Progress interface {
	// Update gives the share of the work that is done, from 0 to 1, and a few
	// words on it. It is cheap enough to call for every unit.
	Update(done float64, status string)
}

// Show updates the progress, by the job's measure or by the time limit,
// whichever is further along.
func (c *Campaign) Show(done float64, status string) {
	if c.Timed() {
		done = max(done, 1-float64(time.Until(c.deadline))/float64(c.limit))
	}
	if c.Progress != nil {
		c.Progress.Update(done, status)
	}
	c.status.Done = min(done, 1)
	c.status.Activity = status
	c.publishIfDue()
}
