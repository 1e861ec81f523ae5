package instrument

// A site is an operation that a finding may have to name. The runtime knows only its
// number, and the kernel's description maps that to a call chain in the source.

import (
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

const maxSites = device.SiteMask

// site registers an operation, and returns its number.
func (p *pass) site(at llvm.Value, what string) int { return p.sizedSite(at, what, 0) }

// sizedSite registers an access or a local of that many bytes.
func (p *pass) sizedSite(at llvm.Value, what string, size int) int {
	if len(p.kernel.Sites) == maxSites {
		p.unsupported(at, "it has more than %d accesses and other operations once inlined", maxSites)
	}
	p.kernel.Sites = append(p.kernel.Sites, abi.Site{Frames: p.frames(at), What: what, Size: size})
	p.siteBlocks = append(p.siteBlocks, at.Block())
	return len(p.kernel.Sites)
}

// frames returns the instruction's call chain in the user's files, or else the kernel's first line.
func (p *pass) frames(at llvm.Value) []abi.Frame {
	if chain := p.callChain(p.Location(at)); len(chain) > 0 {
		return chain
	}
	return []abi.Frame{firstLine(p.kernel)}
}

func firstLine(kernel *abi.Kernel) abi.Frame {
	return abi.Frame{Function: kernel.Name, File: kernel.File, Line: kernel.Line, Start: kernel.Line}
}

// callChain returns the frames of a location that lie in the user's files, innermost first.
func (p *pass) callChain(at llvm.Location) []abi.Frame {
	chain, known := p.callChains[at]
	if known || !at.Exists() {
		return chain
	}
	chain = p.callChain(at.InlinedAt())
	scope := at.Scope()
	file := scope.File()
	if at.Line() > 0 && p.isUsers(file) {
		for scope.Tag() != llvm.TagSubprogram {
			scope = scope.Scope()
		}
		frame := abi.Frame{
			Function: scope.Name(),
			File:     strings.TrimPrefix(file, "./"),
			Line:     at.Line(),
			Start:    scope.Line(),
		}
		chain = append([]abi.Frame{frame}, chain...)
	}
	p.callChains[at] = chain
	return chain
}

// isUsers reports whether a file is the user's. A kernel that is itself in a library, as CUB's are,
// has no better lines to offer.
func (p *pass) isUsers(file string) bool { return file == p.kernel.File || !p.HeaderDirs.Has(file) }

// isCalledByUser reports whether the user wrote the call that the instruction is inlined from.
func (p *pass) isCalledByUser(at llvm.Value) bool {
	here := p.Location(at)
	if !here.Exists() || !here.InlinedAt().Exists() {
		return true
	}
	call := here.InlinedAt()
	// `dim3 thread = threadIdx` reads through a conversion in clang's header.
	caller := call.Scope()
	converts := caller.Tag() == llvm.TagSubprogram &&
		(caller.Name() == "operator dim3" || caller.Name() == "operator uint3")
	if converts && call.InlinedAt().Exists() {
		call = call.InlinedAt()
	}
	return len(p.callChain(call)) > len(p.callChain(call.InlinedAt()))
}
