// Package hosted describes what happens in a process that runs the user's host code on package host's runtime, be that
// a whole program or the driver of launchers.
//
//	hosted.go   the kernels that it has loaded, and the lines that they have reached
//	finding.go  words its events, with the call stacks of stack.go
//	fault.go    words a kernel's fault
package hosted

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Kernel is one that a process has loaded.
type Kernel struct {
	abi.Kernel
	IsLibrarys bool `json:"library,omitempty"`
}

// NewKernel gives the kernel a name that is short enough to show.
func NewKernel(k abi.Kernel, isLibrarys bool) *Kernel {
	const longest = 80
	template, _, isInstance := strings.Cut(k.Name, "<")
	if scopes := strings.Split(template, "::"); isLibrarys && len(scopes) > 1 {
		k.Name = scopes[0] + "::" + scopes[len(scopes)-1]
	} else if isInstance && len(k.Name) > longest {
		k.Name = template + "<...>"
	}
	return &Kernel{Kernel: k, IsLibrarys: isLibrarys}
}

// Arguments returns the numbers and pointers in a launch's parameters.
func (k *Kernel) Arguments(launch device.Launch) (parts []abi.Field) {
	const longestArray = 64 // in bytes
	for _, param := range k.Params {
		parts = append(parts, param.Flatten(func(array *abi.Type) bool { return array.Size <= longestArray })...)
	}
	return slices.DeleteFunc(parts, func(part abi.Field) bool {
		return part.Type.Kind == abi.Array || part.Offset+part.Type.Size > len(launch.Parameters)
	})
}

// Kernels are those of a process. The first is number 1.
type Kernels []*Kernel

// At returns the one with that number, or nil.
func (kernels Kernels) At(number int) *Kernel {
	if number < 1 || number > len(kernels) {
		return nil
	}
	return kernels[number-1]
}

// HeaderDirs returns the folders whose frames a call stack leaves out.
func HeaderDirs(tools *toolchain.Toolchain, toolkit frontend.Toolkit) files.Dirs {
	return append(frontend.HeaderDirs(tools, toolkit), files.Canonical(toolkit.Include)+"/")
}
