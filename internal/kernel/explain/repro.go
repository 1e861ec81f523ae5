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
	"github.com/irsift/irsift/internal/kernel/manifest"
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
	Name          string
	Object, Bytes int64
	Data          []byte
}

// A reproValue is the bytes of a parameter or of a variable, and the pointers to patch into it.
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
	for _, b := range f.Buffers {
		if b.Object != 0 && f.Case.Owns(b) {
			program.Buffers = append(program.Buffers, reproBuffer{
				Name:   b.Name,
				Object: int64(b.Object),
				Bytes:  f.Case.Bytes(b),
				Data:   shortestPattern(f.Case.Contents[b.Index].Data),
			})
		}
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

// reproValue finds the pointers in data, which lies at start within an object. Object 0 is the parameters.
func (f Failure) reproValue(name string, object, start int, data []byte) reproValue {
	const pointerSize = 8
	value := reproValue{Name: name, Data: slices.Clone(data)}
	for _, slot := range f.Slots {
		at := slot.Offset - start
		if slot.Home != object || at < 0 || at >= len(data) {
			continue
		}
		b := slot.Buffer
		if b == nil || b.Object == 0 || f.Case.Values[b.Null] != 0 {
			continue
		}
		clear(value.Data[at : at+pointerSize])
		value.Pointers = append(value.Pointers, f.pointer(int64(at), b))
	}
	return value
}

func (f Failure) pointer(at int64, b *manifest.Buffer) reproPointer {
	p := reproPointer{At: at, Object: int64(b.Object)}
	if f.Case.Values[b.Aliased] != 0 {
		p = f.pointer(at, b.Alias)
	}
	p.Offset += f.Case.Values[b.Offset]
	return p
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
