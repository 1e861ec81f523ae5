package kernel

import (
	"github.com/irsift/irsift/internal/kernel/job/bench"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
)

// Request has moved.
//
//go:fix inline
type Request = prepare.Request

// BenchResult has moved.
//
//go:fix inline
type BenchResult = bench.Result
