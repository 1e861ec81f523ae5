package outputs

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// This file has what each kernel of testdata must compute.

func each(n int, value func(i int) float64) []float64 {
	return rows(n, func(i int) []float64 { return []float64{value(i)} })
}

// rows joins what each thread writes.
func rows(threads int, row func(thread int) []float64) (all []float64) {
	for thread := range threads {
		all = append(all, row(thread)...)
	}
	return all
}

// scattered returns whole numbers from -100 to 110, in no order.
func scattered(n int) []float64 {
	return each(n, func(i int) float64 { return float64((i*i*31+i*89+7)%211 - 100) })
}

// quarters returns 32 numbers from -4, which are exact even as bfloat16.
func quarters() []float64 { return each(32, func(i int) float64 { return float64(i)/4 - 4 }) }

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func truth(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// ballot has a bit for each value that meets the condition.
func ballot(values []float64, condition func(float64) bool) float64 {
	return sum(each(len(values), func(i int) float64 { return math.Ldexp(truth(condition(values[i])), i) }))
}

func positive(x float64) bool { return x > 0 }

// group returns the values of the thread's warp or tile.
func group(values []float64, thread, size int) []float64 { return values[thread/size*size:][:size] }

func sorted(values []float64) []float64 { return slices.Sorted(slices.Values(values)) }

func blockComputations() []computation {
	in := scattered(2 * 12 * 12)
	count := func(n int, condition func(float64) bool) float64 {
		return sum(each(n, func(i int) float64 { return truth(condition(in[i])) }))
	}
	coordinates := each(10*9*8, func(i int) float64 { return float64(i%10 + 100*(i/10%9) + 10000*(i/90) + 8e6) })
	product := each(144, func(i int) float64 {
		return sum(each(12, func(k int) float64 { return in[i/12*12+k] * in[144+k*12+i%12] }))
	})
	return []computation{
		{kernel: "coordinates", block: "[[5, 3, 2]]", grid: "[2, 3, 4]", in: []float64{1e6}, want: coordinates},
		{kernel: "tiled_gemm", block: "[[8, 8, 1]]", grid: "[2, 2, 1]", in: in, want: product},
		{kernel: "scan", shared: 400, in: in[:100], want: each(100, func(i int) float64 { return sum(in[:i+1]) })},
		{kernel: "histogram", block: "48", grid: "6", in: in, want: each(8, func(bin int) float64 {
			return count(len(in), func(x float64) bool { return int(x)&7 == bin })
		})},
		{kernel: "bitonic_sort", in: in[:128], want: sorted(in[:128])},
		{kernel: "counting_barriers", in: in[:70], want: slices.Repeat([]float64{count(70, positive), 0, 1, 1, 0}, 70)},
		{kernel: "integer_atomics", in: []float64{10}, want: []float64{
			10, 15, -5, -9, 12, 12, -2, 14, 31, 26, 26, 2, 3, 0, 6, 5, 40, 41, 42,
		}},
		{kernel: "wide_and_float_atomics", in: in[:64], want: []float64{
			sum(in[:64]) / 2, sum(in[:64]) / 4, 64 << 31, slices.Min(in[:64]) * (1 << 32),
		}},
		{kernel: "variables", in: in[:6], want: rows(6, func(i int) []float64 {
			weights := []float64{2, -3, 5}
			return []float64{weights[i%3] * in[i], 35, 46}
		})},
	}
}

func warpComputations() []computation {
	in := scattered(64)
	return []computation{
		{kernel: "shuffles", in: in, want: rows(64, func(i int) []float64 {
			// A lane keeps its own value if the source is outside its group.
			shift := func(by, width int) float64 {
				if source := i%width + by; source < 0 || source >= width {
					return in[i]
				}
				return in[i+by]
			}
			// An xor may reach an earlier group, but not a later one.
			return []float64{
				group(in, i, 32)[5], shift(-3, 32), shift(3, 32), in[i^5],
				group(in, i, 8)[3], shift(-3, 8), shift(3, 8), in[i&^8], in[i^1], in[i^2],
			}
		})},
		{kernel: "votes", in: in, want: rows(64, func(i int) []float64 {
			ofWarp := ballot(group(in, i, 32), positive)
			ofHalfWarp := math.Ldexp(ballot(group(in, i, 16), positive), i&16)
			return []float64{ofWarp, ofHalfWarp, 0, 1, 1, 0, 0, 1}
		})},
		{kernel: "matches", in: in, want: rows(64, func(i int) []float64 {
			peers := ballot(group(in, i, 32), func(x float64) bool { return int(x)&3 == int(in[i])&3 })
			return []float64{peers, peers, math.MaxUint32, 1, 0, 0}
		})},
		{kernel: "warp_reductions", in: in, want: rows(64, func(i int) []float64 {
			warp := group(in, i, 32)
			all := -1
			var some, odd int
			for _, x := range warp {
				all &= int(x) | 9
				some |= int(x) & 21
				odd ^= int(x)
			}
			unsigned := func(a, b float64) int { return cmp.Compare(uint32(int(a)), uint32(int(b))) }
			return []float64{
				sum(warp), slices.Min(warp), slices.Max(warp),
				slices.MinFunc(warp, unsigned), slices.MaxFunc(warp, unsigned),
				float64(all), float64(some), float64(odd),
			}
		})},
	}
}

func scalarComputations() []computation {
	reals := quarters()
	words := each(40, func(i int) float64 { return float64(uint32(i) * 0x9e3779b9 >> (i % 3 * 9)) })
	ofWords := func(row func(x uint32, thread int) []uint32) []float64 {
		return rows(len(words), func(i int) []float64 {
			values := row(uint32(words[i]), i)
			return each(len(values), func(k int) float64 { return float64(values[k]) })
		})
	}
	return []computation{
		{kernel: "maths", in: reals, tolerance: 2e-6, want: rows(32, func(i int) []float64 {
			x := reals[i]
			p := math.Abs(x) + 1
			return []float64{
				math.Sin(x), math.Cos(x), math.Exp(x), math.Exp(x), math.Log(p), math.Sqrt(p), 1 / math.Sqrt(p),
				math.Tanh(x), math.Erf(x), math.Pow(p, x), x*x + 1, math.Floor(x), math.RoundToEven(x), math.Round(x),
				min(1, max(0, x)), x / p, math.Atan2(x, 2),
			}
		})},
		{kernel: "integer_intrinsics", in: words, want: ofWords(func(x uint32, _ int) []uint32 {
			high, _ := bits.Mul32(x, 0x9e3779b9)
			return []uint32{
				uint32(bits.OnesCount32(x)), uint32(bits.LeadingZeros32(x)), uint32(bits.Len32(x & -x)),
				bits.Reverse32(x), high,
				0xddaa0000 | x&0xff<<8 | x>>24, ^x<<12 | x>>20, x & 0xffffff * 3,
				max(x, 1000) - min(x, 1000) + 1,
			}
		})},
		// Unlike a CPU, a GPU saturates what does not fit, and makes a float NaN zero.
		{kernel: "float_to_integer", in: []float64{2.5, -3.5, 1e20, -1e20, math.NaN()}, want: slices.Concat(
			[]float64{2, 2, 3, 2, 2, -4, -3, -3, -4, -3},
			slices.Repeat([]float64{math.MaxInt32}, 5),
			slices.Repeat([]float64{math.MinInt32}, 5),
			make([]float64, 5))},
		{kernel: "ptx_bits", in: words, want: ofWords(func(x uint32, thread int) []uint32 {
			const b, c = 0xff00ff00, 0x0ff00ff0
			return []uint32{
				x >> 4 & 0xff, uint32(int8(x >> 4)), x&^0xf00 | 0x500, uint32(bits.Len32(x) - 1), x&b | x&c | b&c,
				uint32(thread % 32), 1<<(thread%32) - 1, 2 - x>>31, bits.RotateLeft32(x, 16),
			}
		})},
		{
			kernel: "prints", in: []float64{-12}, want: []float64{-12},
			printed: "-12|    7|0xff|z|text|1.50|1099511627776|3   |100%\n",
		},
	}
}

func floatComputations() []computation {
	reals := quarters()
	fractions := each(15, func(i int) float64 { return float64(i+1) / 16 })
	singles := rows(32, func(i int) []float64 {
		x := reals[i]
		return []float64{
			x + 1.5, x - 1.5, x * 1.5, x / 4, x*1.5 + 1.5, -x,
			math.Abs(x), max(x, 1.5), truth(x < 1.5), math.Floor(x), reals[i^1],
		}
	})
	pairs := rows(32, func(i int) []float64 {
		x := reals[i]
		return []float64{x + 1.5, 2 - x, x*1.5 + 1.5, 2 - 2*x, truth(x > 1.5), truth(-x > 2), -x}
	})
	return []computation{
		{kernel: "libdevice_maths", in: fractions, tolerance: 2e-6, want: rows(15, func(i int) []float64 {
			x := fractions[i]
			return []float64{
				math.Erfinv(x), math.Sqrt2 * math.Erfinv(2*x-1), math.Erfc(-x/math.Sqrt2) / 2, math.Erfcinv(x),
				math.Sin(math.Pi * x), 1 / math.Cbrt(x), math.Sqrt(x*x + 5), math.J0(x), math.Erfinv(x),
			}
		})},
		{kernel: "rounding_modes", block: "1", in: []float64{1, 3, 0x1p-40}, want: []float64{
			1, 1 + 0x1p-23, 1 - 0x1p-24, -1 + 0x1p-24, 0x1.555554p-2, 0x1.555556p-2,
			1 + 0x1p-23, 0x1.555554p-2, 1<<24 + 2, 1<<24 + 2,
		}},
		{kernel: "half_arithmetic", in: reals, want: singles},
		{kernel: "bfloat16_arithmetic", in: reals, want: singles},
		{kernel: "half2_arithmetic", in: reals, want: pairs},
		{kernel: "bfloat162_arithmetic", in: reals, want: pairs},
		{kernel: "narrow_conversions", in: []float64{1 + 0x1p-11, -1 - 0x3p-8, 65520, 0x1p-25}, want: []float64{
			0x3c00, 0x3c00, 0x3c01, 0x3c00, 0x3f80, 0x3f80, // a tie for half
			0xbc0c, 0xbc0c, 0xbc0c, 0xbc0c, 0xbf82, 0xbf81, // a tie for bfloat16
			0x7c00, 0x7bff, 0x7c00, 0x7bff, 0x4780, 0x477f, // beyond the greatest half
			0x0000, 0x0000, 0x0001, 0x0000, 0x3300, 0x3300, // below the least
		}},
		{kernel: "narrow_atomics", block: "40", in: []float64{3}, want: []float64{0, 120, 40, 20, 0, 120}},
	}
}

func libraryComputations() []computation {
	in := scattered(128)
	return []computation{
		{kernel: "group_tiles", in: in[:64], want: rows(64, func(i int) []float64 {
			tile := group(in, i, 8)
			return []float64{
				float64(i % 8), float64(i / 8), tile[2], ballot(tile, positive),
				sum(tile), slices.Max(tile), sum(tile[:i%8+1]),
			}
		})},
		{kernel: "cub_block_reduce", in: in[:96], want: []float64{sum(in[:96]), slices.Max(in[:96]), sum(in[:50])}},
		{kernel: "cub_block_scan", in: in[:96], want: rows(96, func(i int) []float64 {
			return []float64{sum(in[:i]), sum(in[:96])}
		})},
		{kernel: "cub_radix_sort", block: "64", in: in, want: sorted(in)},
		{kernel: "cub_warp_scan", in: in[:64], want: each(64, func(i int) float64 {
			return sum(group(in, i, 32)[:i%32+1])
		})},
	}
}
