package measure

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An Object is what an object file brings into the program's image, and what it needs there.
type Object struct {
	Text    int      `json:"text"` // bytes of its executable sections
	Data    int      `json:"data"` // of the other initialised ones: constants, variables and unwind tables
	Imports []string `json:"imports"`
	Main    bool     `json:"main"` // whether it defines that
}

const (
	armUnwindIndex = elf.SHT_LOPROC + 1
	cannotUnwind   = 1
)

// ReadObject reads an object file.
func ReadObject(code []byte) (object Object, err error) {
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return object, errs.Inputf("only ELF objects can be measured: %w", err)
	}
	for _, section := range file.Sections {
		switch {
		case section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOBITS:
		case section.Flags&elf.SHF_EXECINSTR != 0:
			object.Text += int(section.Size)
		case file.Machine == elf.EM_ARM && section.Type == armUnwindIndex:
			entries, _ := section.Data()
			for entry := range slices.Chunk(entries, 8) {
				// Clang gives each function an entry, even one that says "cannot unwind". The linker merges those.
				if len(entry) == 8 && file.ByteOrder.Uint32(entry[4:]) != cannotUnwind {
					object.Data += len(entry)
				}
			}
		default:
			object.Data += int(section.Size)
		}
	}
	symbols, err := file.Symbols()
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF {
			object.Imports = append(object.Imports, symbol.Name)
		} else if symbol.Name == "main" {
			object.Main = true
		}
	}
	slices.Sort(object.Imports)
	if errors.Is(err, elf.ErrNoSymbols) {
		return object, nil
	}
	return object, err
}

// Within reports whether the object needs no symbol but those, which are in order.
func (o Object) Within(imports []string) bool {
	return !slices.ContainsFunc(o.Imports, func(symbol string) bool {
		_, found := slices.BinarySearch(imports, symbol)
		return !found
	})
}

// Generated is the object of some bitcode, for its own machine.
type Generated struct {
	Object
	CPU     time.Duration
	Failure *worker.Failure // if set, LLVM did this instead, or found the IR invalid
}

var generate = toolchain.Define("passes.generate", func(bitcode []byte) (g Generated, err error) {
	start := ThreadTime()
	err = withModule(bitcode, "", true, func(module llvm.Module) error {
		if err := module.Verify(); err != nil {
			return errs.Inputf("%w", err)
		}
		spec := llvm.MachineSpec{Triple: module.Triple(), Level: 2, Fixed: !module.HasFlag("PIC Level")}
		for _, fn := range module.Functions() {
			if spec.Processor == "" && !fn.IsDeclaration() {
				spec.Processor, spec.Features = fn.StringAttribute("target-cpu"), fn.StringAttribute("target-features")
			}
		}
		machine, err := keptMachine(spec)
		if err != nil {
			return errs.Inputf("%w", err)
		}
		code, err := machine.Emit(module)
		if err == nil {
			g.Object, err = ReadObject(code)
		}
		return err
	})
	g.CPU = ThreadTime() - start
	return g, err
})

// Generate compiles bitcode nearly as clang does. The C API lacks some of clang's options,
// so sizes are for comparing with one another.
func Generate(ctx context.Context, session *toolchain.Session, bitcode []byte, limit time.Duration) (Generated, error) {
	g, err := generate.Call(ctx, session, bitcode, limit)
	if errs.IsInput(err) {
		err = &worker.Failure{Kind: worker.Crash, Reason: "gave up", Stderr: err.Error()}
	}
	if failure := worker.AsFailure(err); failure != nil {
		return Generated{Failure: failure}, nil //nolint:nilerr // LLVM's failure is a result
	}
	return g, err
}
