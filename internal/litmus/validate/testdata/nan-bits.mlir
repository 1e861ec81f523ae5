// A NaN's sign differs between constant folding and the processor.
// No verdict: NaN
func.func @main() -> i32 {
  %f0 = arith.constant 0.0 : f32
  %nan = arith.divf %f0, %f0 : f32
  %bits = arith.bitcast %nan : f32 to i32
  return %bits : i32
}
