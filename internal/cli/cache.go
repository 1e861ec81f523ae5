package cli

import (
	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/cache"
)

func (a *app) cacheCommand() *cobra.Command {
	run := func(clearFirst bool) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			results, err := cache.Default()
			if err == nil && clearFirst {
				err = results.Clear()
			}
			if err != nil {
				return err
			}
			return a.printCache(results.Usage())
		}
	}
	clearCommand := &cobra.Command{
		Use:     "clear",
		Short:   "Delete everything in the cache",
		Example: "  irsift cache clear",
		Args:    cobra.NoArgs,
		RunE:    run(true),
	}
	cmd := group("cache", "Show the cache's location and size", clearCommand)
	cmd.Long = cmd.Short + `.

The cache holds compiled runtimes and measurements, keyed by the content of their
inputs and of the toolchain. Set IRSIFT_CACHE_DIR to move it, or set it to an
empty string to disable it.`
	cmd.Example = "  irsift cache\n  irsift cache clear"
	cmd.RunE = run(false)
	return cmd
}

func (a *app) printCache(usage cache.Usage) error {
	switch {
	case a.json:
		return a.printJSON(usage)
	case usage.Dir == "":
		a.printf("The cache is disabled; set IRSIFT_CACHE_DIR to a folder to use one.\n")
	default:
		const mebibyte = 1 << 20
		used := float64(usage.Bytes) / mebibyte
		a.printf("%s: %d entries, %.1f of %d MiB\n", usage.Dir, usage.Entries, used, usage.Limit/mebibyte)
	}
	return nil
}
