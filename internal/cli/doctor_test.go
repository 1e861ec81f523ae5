package cli

import (
	"testing"

	"github.com/irsift/irsift/internal/toolchain"
)

func TestHealth(t *testing.T) {
	var (
		met     = toolchain.Needs{Oldest: 19, Own: []toolchain.Component{toolchain.Clang}}
		newer   = toolchain.Needs{Oldest: 22, Own: []toolchain.Component{toolchain.Clang}}
		lacking = toolchain.Needs{Oldest: 19, Own: []toolchain.Component{toolchain.MLIROpt}}
	)
	finder := toolchain.Finder{
		Named:  &toolchain.Install{Version: "19.1.0", Paths: map[toolchain.Component]string{toolchain.Clang: "clang"}},
		Others: func() []*toolchain.Install { return nil },
	}
	for _, c := range []struct {
		name string
		jobs []toolchain.Needs
		want bool
	}{
		{"one job needs a newer LLVM", []toolchain.Needs{met, newer}, true},
		{"every job needs a newer LLVM", []toolchain.Needs{newer}, false},
		{"one job lacks a tool", []toolchain.Needs{met, lacking}, false},
	} {
		if d := diagnose(t.Context(), finder, c.jobs); d.healthy() != c.want {
			t.Errorf("%s: got %+v", c.name, d.Jobs)
		}
	}
}
