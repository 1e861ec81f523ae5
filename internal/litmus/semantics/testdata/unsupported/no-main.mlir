// A program starts at main.
// Unsupported: there is no function main
func.func @other() {
  return
}
