package device

import (
	"testing"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

func TestTaggedPointersAgreeWithTheRuntimes(t *testing.T) {
	if id := abi.PointerTo(FirstLocal) >> IDShift; id != FirstLocal {
		t.Errorf("a runtime would read the id %#x from a pointer to object %#x", id, FirstLocal)
	}
}
