package files

import (
	"strings"
	"testing"
)

func readList(text string) (list []string, err error) {
	var document struct{ First, List []string }
	err = ReadYAML(Input{Path: "f.yaml", Builtin: []byte(text)}, &document)
	return document.List, err
}

func TestYAMLAsEditorsSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF and a byte-order mark": "\ufefflist:\r\n  - a\r\n",
		"JSON with tabs":             "{\n\t\"list\": [\"a\"]\n}",
		"an empty document":          "---\n# nothing\n---\nlist: [a]\n",
		"an anchor":                  "first: &x [a]\nlist: *x\n",
	} {
		if list, err := readList(text); err != nil || len(list) != 1 || list[0] != "a" {
			t.Errorf("%s: got %q, %v", name, list, err)
		}
	}
}

func TestYAMLMistakesHaveALine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "f.yaml:1: the file is empty",
		"list: [a]\nlsit: [b]\n":             `f.yaml:2: unknown field "lsit"`,
		"list: [a]\n---\nlist: [b]\n":        "f.yaml:3: a second document",
		strings.Repeat("#", 5<<20):           "f.yaml:1: larger than the limit of 4 MiB",
		"\nlist: " + strings.Repeat("[", 99): "f.yaml:2: nested more than 64 deep",
		strings.Repeat("- ", 99) + "a":       "f.yaml:1: nested more than 64 deep",
	} {
		if _, err := readList(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}
