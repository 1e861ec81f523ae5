// Package exact has become part of package validate.
package exact

import "github.com/irsift/irsift/internal/litmus/validate"

// Source has moved.
//
//go:fix inline
type Source = validate.Source

// Set has moved.
//
//go:fix inline
type Set = validate.Set
