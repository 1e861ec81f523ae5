// Package examples has only tests. They fuzz each kernel in examples/kernel: its bug must be
// found, explained and replayed, and with its fix nothing may be reported.
package examples
