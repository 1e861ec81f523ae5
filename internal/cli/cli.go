// Package cli is the command line, built with cobra: flags in, summary out.
// It holds no job's logic. campaign.go has the steps that all campaigns' commands share.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/worker"
)

// An exitStatus, as an error, ends a command with that status and no further message.
type exitStatus int

const (
	exitClean       exitStatus = 0
	exitFindings    exitStatus = 1
	exitBadInput    exitStatus = 2
	exitBroken      exitStatus = 3
	exitCannotTell  exitStatus = 125 // of replay, for `git bisect run`
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// An app is one invocation: its arguments, global flags and output.
type app struct {
	args     []string
	stdout   io.Writer
	console  *console
	llvm     string
	logLevel string
	json     bool
	started  bool              // whether the flags were accepted and a command began
	summary  *campaign.Summary // set once a campaign has ended; --json prints it with an error too
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	worker.ServeIfChild()
	debug.SetGCPercent(400) // the heap is small, and fuzzing would collect it hundreds of times a second
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	return int(run(ctx, os.Args[1:], os.Stdout))
}

func run(ctx context.Context, args []string, stdout io.Writer) exitStatus {
	printer := &checkedWriter{out: stdout}
	a := &app{args: args, stdout: printer, console: &console{}}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(printer)
	command := root
	err := errs.Recover("irsift", func() (err error) {
		command, err = root.ExecuteContextC(ctx)
		return err
	})
	status, isStatus := errors.AsType[exitStatus](err)
	switch {
	case printer.err != nil:
		status = exitBroken
		err = printer.err
	case isStatus || err == nil:
		return status
	case ctx.Err() != nil:
		status = exitInterrupted
		err = errors.New("interrupted")
	case !a.started:
		status = exitBadInput
		err = fmt.Errorf("%w\nSee `%s --help`.", err, command.CommandPath())
	case errs.IsInput(err):
		status = exitBadInput
	default:
		status = exitBroken
	}
	a.printError(err)
	return status
}

func (a *app) printError(err error) {
	message := hideSecrets(err.Error(), a.args)
	fmt.Fprintln(a.console, "irsift:", message)
	// Parsing may have failed before it came to --json.
	unparsedJSON := !a.started && slices.Contains(a.args[:endOfFlags(a.args)], "--json")
	if a.json || unparsedJSON {
		_ = a.printJSON(struct { // the exit status already says that something went wrong
			*campaign.Summary
			Error string `json:"error"`
		}{Summary: a.summary, Error: message})
	}
}

// endOfFlags returns where irsift's own arguments end, and a compiler's may follow.
func endOfFlags(args []string) int {
	if i := slices.Index(args, "--"); i >= 0 {
		return i
	}
	return len(args)
}

// Commands returns the tree of commands, to be documented and not run.
func Commands() *cobra.Command { return (&app{}).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	commands := []*cobra.Command{a.ccCommand()}
	if len(a.args) == 0 || a.args[0] != "cc" { // which runs for each compile of a build, and so must start quickly
		commands = append(commands, a.litmusCommand(), a.passesCommand(), a.kernelCommand(),
			a.nvccCommand(), a.replayCommand(), a.workerCommand(), a.statusCommand(), a.reportCommand(),
			a.doctorCommand(), a.demoCommand(), a.cacheCommand(), a.versionCommand())
	}
	root := group("irsift", "Experiments on LLVM and on the code that it compiles", commands...)
	root.Long = root.Short + `.

Exit status: 0 clean, 1 findings, 2 bad usage or input, 3 broken environment or
internal error, 130 interrupted.`
	root.Example = "  irsift doctor\n  irsift demo"
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if err := setUpLogging(a.console, cmp.Or(a.logLevel, os.Getenv("IRSIFT_LOG"))); err != nil {
			return err
		}
		if err := checkCompilerFlags(cmd, args); err != nil {
			return err
		}
		a.started = true
		return checkOutputs(cmd, args)
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.llvm, "llvm", "",
		"`DIR` of LLVM's install prefix or build tree (default $IRSIFT_LLVM, else the newest found)")
	flags.StringVar(&a.logLevel, "log-level", "",
		"`LEVEL`: trace, debug, info, warn or error, also as package=level (default $IRSIFT_LOG, else info)")
	flags.BoolVar(&a.json, "json", false, "print one JSON object instead of the summary")
	return root
}

// group returns a command that only holds others. Left to itself, cobra would
// answer a misspelt subcommand with help and a clean exit status.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: short, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return fmt.Errorf("unknown command %q", args[0])
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	parent.AddCommand(commands...)
	var examples []string
	for _, command := range commands {
		first, _, _ := strings.Cut(command.Example, "\n")
		examples = append(examples, first)
	}
	parent.Example = strings.Join(examples, "\n")
	return parent
}

// printJSON prints one object with the schema's version and the fields of all the structs.
func (a *app) printJSON(structs ...any) error {
	object := fmt.Appendf(nil, `{"schema":%d`, campaign.Schema)
	for _, part := range structs {
		var fields bytes.Buffer
		if err := files.EncodeJSON(&fields, part); err != nil {
			return err
		}
		members := bytes.TrimSuffix(fields.Bytes()[1:], []byte("}\n")) // without the braces
		object = append(object, ',')
		object = append(object, members...)
	}
	return files.EncodeJSON(a.stdout, json.RawMessage(append(object, '}')))
}

func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, args...) }
