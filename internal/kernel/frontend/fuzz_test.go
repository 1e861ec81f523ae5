package frontend

import (
	"strings"
	"testing"
)

// FuzzSource gives any text to what reads code that does not compile.
func FuzzSource(f *testing.F) {
	f.Add(brokenHost, uint(120))
	f.Add("#if A && defined(B)\nint x;\n#elif C\n#error no\n#else\n#endif\n", uint(3))
	f.Add("void f() { __shared__ Barrier b[2]; x = {}; A<T>::g<8>(); asm(\"%laneid\"); }", uint(30))
	f.Fuzz(func(t *testing.T, source string, at uint) {
		text := []byte(source)
		offset := int(at % uint(len(text)+1))
		code := codeOnly(text)
		if len(code) != len(text) {
			t.Fatalf("masking makes %d bytes of %d", len(code), len(text))
		}
		for _, s := range spansAround(code, offset) {
			if s.start > offset || s.end <= offset || s.end > len(code) {
				t.Errorf("%v is not around %d", s, offset)
			}
		}
		eachConditional(parseConditionals(text), func(c *conditional) { c.terms() })
		macroDefinitions(text)
		genericDefinitions(code)
		kernelTemplates([]*editedFile{{text: text, original: text}})

		edits := withoutErrors(text)
		for _, editAt := range dialectEdits {
			if e, isOne := editAt(text, offset); isOne {
				edits = append(edits, e)
			}
		}
		for _, e := range edits {
			file := &editedFile{text: text}
			file.apply([]edit{e})
			if lines := strings.Count(string(file.text), "\n"); lines != strings.Count(source, "\n") {
				t.Errorf("%v leaves %d line breaks", e, lines)
			}
		}
	})
}

func FuzzCommand(f *testing.F) {
	f.Add("-arch=sm_80 -gencode arch=compute_90,code=sm_90 -Xcompiler -O2,-DA=1 -Iinclude -dc a.cu -o a.o")
	f.Add("-MD -MF a.d -Xlinker -rpath,lib -lm --std c++17 -x cu b.cpp -D A\\,B")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "@") || strings.Contains(line, "opt") { // which would read a file
			return
		}
		command, err := ReadCommand(strings.Fields(line))
		if err != nil {
			return
		}
		for _, file := range command.Files {
			if !strings.Contains(line, file.Path) {
				t.Errorf("it compiles %q", file.Path)
			}
		}
	})
}
