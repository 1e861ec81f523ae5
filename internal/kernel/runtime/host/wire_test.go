package host

import "testing"

// FuzzMessage is of what a program sends, whose memory may be corrupt.
func FuzzMessage(f *testing.F) {
	var event Reply
	event.AddNumbers(1, 1, 1)
	event.AddBytes([]byte("cudaMemcpy"))
	event.AddNumbers(0, 0, 0, 1)
	event.AddBytes([]byte("a.out"))
	event.AddNumbers(make([]int, 12)...)
	f.Add(event.Content())
	f.Fuzz(func(t *testing.T, content []byte) {
		NewMessage(content).Images()
		NewMessage(content).FirstPlaceholder()
		m := NewMessage(content)
		if e := m.Event(); m.Err() == nil && e.Accessor.Operation == nil {
			t.Error("an event with no operation is accepted")
		}
	})
}
