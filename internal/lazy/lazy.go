// Package lazy puts off work that would otherwise be done whenever irsift starts. A build starts it for each compile.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp is regexp.MustCompile for a package's variable. Only tests compile it at once, and so catch a bad pattern.
func Regexp(pattern string) func() *regexp.Regexp {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compile()
	}
	return compile
}
