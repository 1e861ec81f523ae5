package explain

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/shell"
)

// This file writes repro.cu, which launches a failing test case on a GPU without irsift.

//go:embed repro.cu.tmpl
var reproText string

var reproFunctions = template.FuncMap{"bytes": byteList, "comment": comment}

var reproTemplate = template.Must(template.New("repro").Funcs(reproFunctions).Parse(reproText))

// sanitizerTools has the tool of compute-sanitizer that sees each kind of finding, if not memcheck.
var sanitizerTools = map[string]string{
	"data-race":          "racecheck",
	"barrier-divergence": "synccheck",
	"warp-mask":          "synccheck",
	"uninitialized-read": "initcheck",
}

// A reproProgram is what the template is filled in with.
type reproProgram struct {
	Title     string
	Compile   string // the command
	Tool      string
	Source    string
	Kernel    string
	Launch    device.Launch
	Buffers   []reproBuffer
	Params    []reproValue
	Variables []reproValue
}

type reproBuffer struct {
	reproValue
	Object, Bytes int64
}

// A reproValue is the bytes of a parameter, a variable or a buffer, and the pointers to patch into it.
type reproValue struct {
	Name     string
	Data     []byte
	Pointers []reproPointer
}

type reproPointer struct{ At, Object, Offset int64 }

// Repro returns a CUDA program that launches the test case. source has an absolute path.
func (f Failure) Repro(source frontend.Source) (string, error) {
	command := slices.Concat([]string{"nvcc", "-lineinfo"}, source.NVCCFlags(), []string{"repro.cu", "-o", "repro"})
	program := reproProgram{
		Title:   f.Kind() + " in " + f.Title(),
		Compile: shell.Join(command...),
		Tool:    cmp.Or(sanitizerTools[f.Kind()], "memcheck"),
		Source:  source.Path,
		Kernel:  cmp.Or(f.Kernel.Requested, f.Kernel.Name),
	}
	f.Case.Launch(f.Contract, 0, &program.Launch)
	for _, object := range f.Case.Objects(f.Contract) {
		program.Buffers = append(program.Buffers, f.reproBuffer(object))
	}
	for _, param := range f.Kernel.Params {
		data := program.Launch.Parameters[param.Offset:][:param.Type.Size]
		program.Params = append(program.Params, f.reproValue(param.Name, 0, param.Offset, data))
	}
	for _, variable := range program.Launch.Objects[len(program.Buffers):] { // they follow the buffers
		name := f.Kernel.Variables[variable.ID-1].Name
		program.Variables = append(program.Variables, f.reproValue(name, int(variable.ID), 0, variable.Content))
	}
	var text strings.Builder
	err := reproTemplate.Execute(&text, program)
	return text.String(), err
}

func (f Failure) reproBuffer(object device.Object) reproBuffer {
	buffer := reproBuffer{Object: int64(object.ID), Bytes: int64(object.Size)}
	buffer.Name = f.Case.ObjectName(f.Contract, object.ID)
	buffer.Data = slices.Clone(object.Content)
	if b := f.Contract.BufferOf(object.ID); b.HasPointees() {
		for at := int(f.Case.Values[b.Offset]); at < len(buffer.Data); at += b.Elem.Size {
			for _, part := range b.Parts {
				buffer.takePointer(at+part.Offset, part.Type)
			}
		}
	}
	buffer.Data = shortestPattern(buffer.Data)
	return buffer
}

// reproValue finds the pointers in data, which lies at start within an object. Object 0 is the parameters.
func (f Failure) reproValue(name string, object, start int, data []byte) reproValue {
	value := reproValue{Name: name, Data: slices.Clone(data)}
	for _, slot := range f.Contract.Fills {
		if at := slot.Offset - start; slot.Home == object && at >= 0 && at < len(data) {
			value.takePointer(at, slot.Type)
		}
	}
	return value
}

// takePointer moves what is at that place from the data to the pointers, if it points to something.
func (v *reproValue) takePointer(at int, t *abi.Type) {
	if t.Kind != abi.Pointer {
		return
	}
	if pointer := uint64(t.Load(v.Data[at:])); pointer != 0 {
		id := abi.ObjectAt(pointer)
		offset := pointer - abi.PointerTo(id)
		v.Pointers = append(v.Pointers, reproPointer{At: int64(at), Object: int64(id), Offset: int64(offset)})
		t.Store(v.Data[at:], 0)
	}
}

// shortestPattern keeps the file short when a buffer is all one byte.
func shortestPattern(data []byte) []byte {
	if len(data) > 0 && bytes.Count(data, data[:1]) == len(data) {
		return data[:1]
	}
	return data
}

func byteList(data []byte) string {
	var list strings.Builder
	for i, b := range data {
		if i%24 == 0 && len(data) > 16 {
			list.WriteString("\n      ")
		}
		fmt.Fprintf(&list, "%d,", b)
	}
	return strings.TrimSuffix(list.String(), ",")
}

// comment keeps text within a // comment.
func comment(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(text), " "), `\`)
}
