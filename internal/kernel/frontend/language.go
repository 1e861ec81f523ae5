package frontend

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
)

// otherLanguages has what a user may well mistake for input, by extension.
var otherLanguages = map[string]string{
	".ptx":  "PTX",
	".ll":   "LLVM IR",
	".mlir": "MLIR",
	".cl":   "OpenCL",
	".f90":  "Fortran",
	".cuf":  "Fortran",
	".yaml": "YAML",
	".yml":  "YAML",
	".json": "JSON",
}

var ptxStart = lazy.Regexp(`^\x{feff}?\s*\.version\s+\d`)

// checkLanguage rejects a file that is plainly not CUDA C++, all of which would pass for broken host code.
func checkLanguage(path string, text []byte) error {
	language := otherLanguages[strings.ToLower(filepath.Ext(path))]
	switch {
	case bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")):
		return errs.Inputf("%s is saved as UTF-16, which clang does not read; save it as UTF-8", path)
	case bytes.IndexByte(text[:min(len(text), 64)], 0) >= 0:
		language = "a binary file"
	case language == "YAML":
		return errs.Inputf("%s: YAML is not accepted as input; give a manifest with --manifest", path)
	case bytes.Contains(text, []byte(".version")) && ptxStart().Match(codeOnly(text)):
		language = "PTX"
	case language == "":
		return nil
	}
	return errs.Inputf("%s: %s is not accepted as input; name the kernel's source in CUDA C++", path, language)
}
