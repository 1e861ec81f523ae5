package semantics

// Ending takes apart an outcome of a whole program, which is its exit status and then each byte that it printed.
func Ending(outcome []int64) (printed string, status int) {
	text := make([]byte, len(outcome)-1)
	for i, character := range outcome[1:] {
		text[i] = byte(character)
	}
	return string(text), int(outcome[0])
}
