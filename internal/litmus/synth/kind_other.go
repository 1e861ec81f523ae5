//go:build !amd64

package synth

// extendedKind is that of long double.
const extendedKind = 16
