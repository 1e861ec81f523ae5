// Package must ends a test at an error that it does not expect.
package must

import "testing"

// OK fails the test if there is an error.
func OK(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Get does so for a call that has a result too: must.Get(os.ReadFile(path))(t).
func Get[T any](result T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		OK(tb, err)
		return result
	}
}
