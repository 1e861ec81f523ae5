package frontend

// This file goes by the text alone, since a template that is not instantiated leaves nothing in the IR.

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	templateKernel = regexp.MustCompile(`\btemplate\s*<[^;{}]*\b__global__\b[^;{}]*\{`)
	beforeParams   = regexp.MustCompile(`\bvoid\s+(?:__\w+__\s*(?:\([^;{}]*?\))?\s*)*(\w+)\s*\(`)
	// templateHeader allows for two levels of angle brackets inside its own.
	templateHeader = regexp.MustCompile(`\btemplate\s*<((?:[^<>;]|<(?:[^<>;]|<[^<>;]*>)*>)*)>`)
	classKeyword   = regexp.MustCompile(`^\s*(?:struct|class|union)\s+(\w+)`)
	functionName   = regexp.MustCompile(`\b([A-Za-z]\w*)\s*\(`)
	genericLambda  = regexp.MustCompile(`\bauto\s+(\w+)\s*=\s*\[[^\]]*\]\s*(?:<|\([^)]*\bauto\b)`)
)

// A Template is a kernel template.
type Template struct {
	Name       string
	Parameters string // "class T, int N"
	Place      string // file:line
}

func kernelTemplates(project []*editedFile) (templates []Template) {
	for _, file := range project {
		if !bytes.Contains(file.original, []byte("__global__")) {
			continue
		}
		code := codeOnly(file.original)
		for _, at := range templateKernel.FindAllIndex(code, -1) {
			head := code[at[0]:at[1]]
			name := beforeParams.FindSubmatch(head)
			if name == nil || slices.ContainsFunc(templates, func(t Template) bool { return t.Name == string(name[1]) }) {
				continue
			}
			t := Template{Name: string(name[1]), Place: placeIn(file.path, file.original, at[0])}
			if header := templateHeader.FindSubmatch(head); header != nil {
				t.Parameters = strings.Join(strings.Fields(string(header[1])), " ")
			}
			templates = append(templates, t)
		}
	}
	return templates
}

// A definition is code that is compiled only where its name is used.
type definition struct{ name, body string }

// genericDefinitions returns the templates of functions and classes, and the generic lambdas that have names.
func genericDefinitions(code []byte) (all []definition) {
	for _, at := range templateHeader.FindAllIndex(code, -1) {
		head, body := headAndBody(code[at[1]:])
		name := classKeyword.FindSubmatch(head)
		if name == nil {
			name = functionName.FindSubmatch(head)
		}
		if name != nil && body != "" {
			all = append(all, definition{string(name[1]), body})
		}
	}
	for _, at := range genericLambda.FindAllSubmatchIndex(code, -1) {
		_, body := headAndBody(code[at[1]:])
		all = append(all, definition{string(code[at[2]:at[3]]), body})
	}
	return all
}

// headAndBody returns what comes before the first braces, and what they hold. A mere declaration has neither.
func headAndBody(code []byte) (head []byte, body string) {
	open := bytes.IndexAny(code, "{;")
	if open < 0 || code[open] == ';' {
		return nil, ""
	}
	depth := 0
	for i, char := range code[open:] {
		switch char {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return code[:open], string(code[open : open+i])
		}
	}
	return code[:open], string(code[open:])
}
