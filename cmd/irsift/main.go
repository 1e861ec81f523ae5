// Command irsift runs experiments on LLVM and on the code that it compiles.
package main

import (
	"os"

	"github.com/irsift/irsift/internal/cli"
)

func main() { os.Exit(cli.Main()) }
