package litmus

import "github.com/irsift/irsift/internal/litmus/job/run"

// RunResult has moved.
//
//go:fix inline
type RunResult = run.Result
