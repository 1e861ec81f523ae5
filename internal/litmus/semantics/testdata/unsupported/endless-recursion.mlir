// The depth of calls is limited.
// Unsupported: calls nest more than 2000 deep
func.func @main() -> i32 {
  %r = func.call @main() : () -> i32
  return %r : i32
}
