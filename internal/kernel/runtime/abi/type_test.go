package abi

import (
	"math"
	"testing"
)

func TestEverySmallFloatRoundsToNearestEven(t *testing.T) {
	for _, small := range []*Type{Scalar(Float, "half", 2), Scalar(BFloat, "bfloat16", 2)} {
		for bits := range int64(1 << 16) {
			value := small.Real(bits)
			if got := small.Bits(value); got != bits && !(math.IsNaN(value) && math.IsNaN(small.Real(got))) {
				t.Fatalf("%s: %#x is %v, which gives %#x", small.Name, bits, value, got)
			}
			tie := (value + small.Real(bits+1)) / 2
			if !math.IsNaN(tie) && !math.IsInf(tie, 0) && small.Bits(tie) != bits+bits&1 {
				t.Fatalf("%s: the tie after %#x gives %#x", small.Name, bits, small.Bits(tie))
			}
		}
	}
}

func TestKnownHalves(t *testing.T) {
	known := map[float64]int64{1: 0x3c00, -2: 0xc000, 65504: 0x7bff, 1e300: 0x7c00, 0x1p-24: 1, 0.3: 0x34cd}
	for value, want := range known {
		if got := Scalar(Float, "half", 2).Bits(value); got != want {
			t.Errorf("%v gives %#x, not %#x", value, got, want)
		}
	}
}

func TestIntegersKeepTheirEndsAndTheirNeighbours(t *testing.T) {
	for size := 1; size <= 8; size *= 2 {
		for _, kind := range []Kind{Signed, Unsigned} {
			number := Scalar(kind, "", size)
			memory := make([]byte, size+1)
			least, greatest := number.Range()
			for _, value := range []int64{least, greatest} {
				number.Store(memory, value)
				if number.Load(memory) != value || memory[size] != 0 {
					t.Errorf("%s of %d bytes: %d is stored as %x", kind, size, value, memory)
				}
			}
		}
	}
}
