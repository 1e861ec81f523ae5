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

//go:embed repro.cu.tmpl
var reproText string

var reproTemplate = template.Must(template.New("repro").Funcs(template.FuncMap{"bytes": byteList, "comment": comment}).Parse(reproText))

// sanitizerTools has the tool of compute-sanitizer that sees each kind of finding, if not memcheck.
var sanitizerTools = map[string]string{
	"data-race": "racecheck", "barrier-divergence": "synccheck", "warp-mask": "synccheck", "uninitialized-read": "initcheck",
}

type reproBuffer struct {
	Name          string
	Object, Bytes int64
	Data          []byte
}

// A reproBlock is the bytes of a parameter or of a variable, and the pointers to patch into it.
type reproBlock struct {
	Name     string
	Data     []byte
	Pointers []reproPointer
}

type reproPointer struct{ At, Object, Offset int64 }

// Repro returns a CUDA program that launches the case. source has an absolute path.
func (f Failure) Repro(source frontend.Source) (string, error) {
	var launch device.Launch
	f.Case.Launch(f.Contract, 0, &launch)
	var buffers []reproBuffer
	for _, b := range f.Buffers {
		if b.Object != 0 && f.Case.Owns(b) {
			buffers = append(buffers, reproBuffer{b.Name, int64(b.Object), f.Case.Bytes(b), shortestPattern(f.Case.Contents[b.Index].Data)})
		}
	}
	var params, variables []reproBlock
	for _, param := range f.Kernel.Params {
		params = append(params, f.block(param.Name, 0, param.Offset, launch.Parameters[param.Offset:][:param.Type.Size]))
	}
	for _, object := range launch.Objects[len(buffers):] {
		variables = append(variables, f.block(f.Kernel.Variables[object.ID-1].Name, int(object.ID), 0, object.Content))
	}
	var text strings.Builder
	err := reproTemplate.Execute(&text, struct {
		Title, Compile, Tool, Source, Kernel string
		Launch                               device.Launch
		Buffers                              []reproBuffer
		Params, Variables                    []reproBlock
	}{
		f.Kind() + " in " + f.Title(), shell.Join(slices.Concat([]string{"nvcc", "-lineinfo"}, source.NVCCFlags(), []string{"repro.cu", "-o", "repro"})...),
		cmp.Or(sanitizerTools[f.Kind()], "memcheck"), source.Path, cmp.Or(f.Kernel.Requested, f.Kernel.Name), launch, buffers, params, variables,
	})
	return text.String(), err
}

func (f Failure) block(name string, home, start int, data []byte) reproBlock {
	block := reproBlock{Name: name, Data: slices.Clone(data)}
	for _, slot := range f.Slots {
		at := slot.Offset - start
		b := slot.Buffer
		if slot.Home != home || at < 0 || at >= len(data) || b == nil || b.Object == 0 || f.Case.Values[b.Null] != 0 {
			continue
		}
		clear(block.Data[at : at+8])
		block.Pointers = append(block.Pointers, f.pointer(int64(at), b))
	}
	return block
}

func (f Failure) pointer(at int64, b *manifest.Buffer) reproPointer {
	p := reproPointer{at, int64(b.Object), 0}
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
