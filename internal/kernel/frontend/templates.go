package frontend

import (
	"regexp"
	"slices"
)

var (
	templateKernel = regexp.MustCompile(`\btemplate\s*<[^;{}]*\b__global__\b[^;{}]*\{`)
	beforeParams   = regexp.MustCompile(`\bvoid\s+(?:__\w+__\s*(?:\([^;{}]*?\))?\s*)*(\w+)\s*\(`)
)

// Templates returns the names of the kernel templates that a text defines. It goes by the
// text alone, since one that is not instantiated leaves nothing in the IR.
func Templates(text []byte) (names []string) {
	for _, head := range templateKernel.FindAll(codeOnly(text), -1) {
		if match := beforeParams.FindSubmatch(head); match != nil && !slices.Contains(names, string(match[1])) {
			names = append(names, string(match[1]))
		}
	}
	return names
}
