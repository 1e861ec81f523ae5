package tune

import (
	"github.com/irsift/irsift/internal/passes/tune/search"
)

// Auto is search.Auto.
//
//go:fix inline
const Auto = search.Auto

// HillClimb is search.HillClimb.
//
//go:fix inline
const HillClimb = search.HillClimb

// Methods is search.Methods. A variable cannot be inlined, so its uses must be replaced by hand.
var Methods = search.Methods
