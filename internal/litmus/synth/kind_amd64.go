package synth

// extendedKind is that of long double.
const extendedKind = 10
