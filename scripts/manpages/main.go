// Manpages writes a manual page for each of irsift's commands: manpages FOLDER VERSION.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/cli"
)

func main() {
	root := cli.Commands()
	prepare(root)
	header := &doc.GenManHeader{Section: "1", Source: "irsift " + os.Args[2]}
	if err := doc.GenManTree(root, header, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// literal escapes plain text, which cobra would take for Markdown.
var literal = strings.NewReplacer("_", `\_`, "*", `\*`, "<", `\<`, "[", `\[`)

func prepare(cmd *cobra.Command) {
	cmd.DisableAutoGenTag = true
	cmd.Long = literal.Replace(cmd.Long)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Usage = literal.Replace(flag.Usage) })
	for _, child := range cmd.Commands() {
		prepare(child)
	}
}
