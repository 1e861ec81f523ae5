package main

import (
	"os"
	"testing"
)

func TestHeadersAreUpToDate(t *testing.T) {
	sources := []string{
		"../device/wire.go", "../device/hooks.go", "../device/lanes.go", "../device/ptx.go", "../cuda/mailbox.go",
		"../host/protocol.go",
	}
	for _, source := range sources {
		want, err := updatedHeader(source)
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(headerPath(source))
		if err != nil {
			t.Fatal(err)
		}
		if string(got) != want {
			t.Errorf("%s is stale: run go generate ./internal/kernel/runtime/...", headerPath(source))
		}
	}
}
