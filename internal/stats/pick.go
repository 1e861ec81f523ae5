package stats

import "math/rand/v2"

// Pick returns one of the choices, each as likely as the others.
func Pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
