package values

import (
	"math"
	"math/big"
)

// The floating-point half of the reference.

// exactBits hold any sum of a double and a product of doubles.
const exactBits = 4400

func formatOf(ptxType string) operandType {
	switch ptxType {
	case "e4m3":
		return operandType{name: "E4M3", bits: 8, fraction: 3}
	case "e5m2":
		return operandType{name: "E5M2", bits: 8, fraction: 2}
	default:
		return operandTypeOf(ptxType)
	}
}

// flushes reports whether .ftz applies. In a conversion it is only for single precision, and not on the way to half.
func (r reference) flushes(ptxType string) bool {
	return r.has("ftz") && (r.name != "cvt" || ptxType == "f32" && r.to != "f16")
}

func (r reference) flushed(ptxType string, x float64) float64 {
	if r.flushes(ptxType) && math.Abs(x) < math.Ldexp(1, 1-formatOf(ptxType).bias()) {
		return math.Copysign(0, x)
	}
	return x
}

func (r reference) operand(register uint64) float64 {
	return r.flushed(r.from, formatOf(r.from).value(register))
}

// whole rounds a finite number to an integer.
func (r reference) whole(x *big.Float) *big.Int {
	n, accuracy := x.Int(nil)
	if accuracy == big.Exact {
		return n
	}
	var away bool
	switch {
	case r.has("rz", "rzi"):
	case r.has("rm", "rmi"):
		away = x.Sign() < 0
	case r.has("rp", "rpi"):
		away = x.Sign() > 0
	default:
		rest := new(big.Float).SetPrec(exactBits).Sub(x, new(big.Float).SetInt(n))
		order := rest.Abs(rest).Cmp(big.NewFloat(0.5))
		away = order > 0 || order == 0 && n.Bit(0) == 1
	}
	if away {
		n.Add(n, big.NewInt(int64(x.Sign())))
	}
	return n
}

func (r reference) floatToInteger(x float64) uint64 {
	switch {
	case !math.IsNaN(x):
		return saturated(r.to, r.whole(big.NewFloat(max(-0x1p70, min(0x1p70, x)))))
	case r.from == "f64" || widthOf(r.to) == 64:
		return 1 << (widthOf(r.to) - 1)
	default:
		return 0
	}
}

// rounded returns the number of the result's type that stands for x, which is not zero.
func (r reference) rounded(x *big.Float) float64 {
	format := formatOf(r.to)
	sign := float64(x.Sign())
	exponent := x.MantExp(nil) - 1
	if !r.flushes(r.to) { // under .ftz, nothing is rounded as a subnormal number
		exponent = max(exponent, 1-format.bias())
	}
	step := exponent - format.fraction
	if r.has("rni", "rzi", "rmi", "rpi") {
		step = max(step, 0)
	}
	steps, _ := r.whole(new(big.Float).SetMantExp(x, -step)).Float64()
	magnitude := math.Ldexp(math.Abs(steps), step)
	greatest := format.greatest()
	if magnitude > greatest && !r.has("rz") && !(r.has("rm") && sign > 0) && !(r.has("rp") && sign < 0) {
		return math.Inf(x.Sign())
	}
	return math.Copysign(min(magnitude, greatest), sign)
}

func (r reference) float(in [4]uint64) float64 {
	var x float64
	switch {
	case r.name == "set" && r.holds(in):
		return 1
	case r.name == "set":
		return 0
	case isFloat(r.from):
		x = r.calculate(r.operand(in[0]), r.operand(in[1]), r.operand(in[2]))
	case integerOf(r.from, in[0]).Sign() != 0:
		x = r.rounded(new(big.Float).SetInt(integerOf(r.from, in[0])))
	}
	x = r.flushed(r.to, x)
	switch {
	case r.has("sat") && (math.IsNaN(x) || x <= 0), r.has("relu") && x <= 0:
		return 0
	case r.has("sat"):
		return min(x, 1)
	case r.has("satfinite") && math.IsInf(x, 0):
		return math.Copysign(formatOf(r.to).greatest(), x)
	default:
		return x
	}
}

func (r reference) calculate(a, b, c float64) float64 {
	isFinite := func(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
	switch r.name {
	case "min", "max":
		return r.extreme(a, b)
	case "abs":
		return math.Abs(a)
	case "neg":
		return -a
	case "rcp":
		return r.divide(1, a)
	case "div":
		return r.divide(a, b)
	case "sqrt":
		if a <= 0 || !isFinite(a) {
			return math.Sqrt(a)
		}
		return r.rounded(new(big.Float).SetPrec(200).Sqrt(big.NewFloat(a)))
	case "cvt":
		if a == 0 || !isFinite(a) {
			return a
		}
		return r.rounded(big.NewFloat(a))
	case "add": // as a*1 + b
		c = b
		b = 1
	case "sub":
		c = -b
		b = 1
	case "mul":
		c = math.Copysign(0, math.Copysign(1, a)*math.Copysign(1, b))
	}
	if !isFinite(a) || !isFinite(b) || !isFinite(c) {
		return math.FMA(a, b, c)
	}
	sum := new(big.Float).SetPrec(exactBits)
	sum.Add(sum.Mul(big.NewFloat(a), big.NewFloat(b)), big.NewFloat(c))
	switch {
	case sum.Sign() != 0:
		return r.rounded(sum)
	case r.has("rm"): // where opposites cancel to -0
		return -math.FMA(-a, b, -c)
	default:
		return math.FMA(a, b, c)
	}
}

func (r reference) divide(a, b float64) float64 {
	if a == 0 || b == 0 || math.IsNaN(a-a) || math.IsNaN(b-b) {
		return a / b
	}
	return r.rounded(new(big.Float).SetPrec(200).Quo(big.NewFloat(a), big.NewFloat(b)))
}

// extreme relies on Go's min and max, which order -0 before +0, as PTX does.
func (r reference) extreme(a, b float64) float64 {
	switch {
	case math.IsNaN(a) && !r.has("NaN"):
		return b
	case math.IsNaN(b) && !r.has("NaN"):
		return a
	case r.name == "min":
		return min(a, b)
	default:
		return max(a, b)
	}
}
