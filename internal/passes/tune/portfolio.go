package tune

import (
	_ "embed" // the built-in portfolio

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/climb"
)

// PortfolioVersion is that of a portfolio's format.
const PortfolioVersion = 1

// A Portfolio is what auto has learnt from other programs.
type Portfolio struct {
	Version int                       `json:"version"`
	Guides  map[Objective]climb.Guide `json:"guides"`
}

// `make portfolio` rebuilds it.
//
//go:embed portfolio.json
var builtinPortfolio []byte

// ReadPortfolio reads a portfolio, or for the empty path the built-in one.
func ReadPortfolio(path string) (p Portfolio, err error) {
	if path == "" {
		return p, files.DecodeVersioned("the built-in portfolio", builtinPortfolio, PortfolioVersion, &p)
	}
	return p, files.ReadVersioned(path, PortfolioVersion, &p)
}
