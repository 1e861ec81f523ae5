package semantics

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// LLVM sums a loop's indices in closed form, with integers of 65 bits or a few more.
// Such a value has its upper word as its one part. Flags that make poison are ignored.
var wideOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"llvm.zext":  identity,
	"llvm.trunc": identity,
	"llvm.add":   (*big.Int).Add,
	"llvm.mul":   (*big.Int).Mul,
	"llvm.lshr":  func(z, x, y *big.Int) *big.Int { return z.Rsh(x, uint(min(y.Uint64(), maxWideBits))) },
}

const maxWideBits = 128

func identity(_, x, _ *big.Int) *big.Int { return x }

// widthOf returns the bits of an integer type, or zero.
func widthOf(t mlir.Type) int {
	bits, _ := strconv.Atoi(strings.TrimPrefix(string(t), "i"))
	return bits
}

func isWide(v *mlir.Value) bool { return widthOf(v.Type) > word.bits && widthOf(v.Type) <= maxWideBits }

func computesWide(op *mlir.Op) bool {
	return wideOperators[op.Name] != nil && slices.ContainsFunc(slices.Concat(op.Operands, op.Results), isWide)
}

func (v value) wide() *big.Int {
	x := new(big.Int)
	if v.parts != nil {
		x.SetUint64(v.part(0).Bits)
	}
	return x.Lsh(x, 64).Or(x, new(big.Int).SetUint64(v.Bits))
}

func fromWide(x *big.Int, bits int) value {
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	x = new(big.Int).Mod(x, modulus)
	upper := new(big.Int).Rsh(x, 64)
	v := value{}
	if upper.Sign() > 0 {
		v = aggregate(number(upper.Uint64()))
	}
	v.Bits = x.Sub(x, upper.Lsh(upper, 64)).Uint64()
	return v
}

func (c *compiler) wideOperation(op *mlir.Op) {
	left := c.reg(op.Operands[0])
	right := c.reg(op.Operands[len(op.Operands)-1])
	bits := widthOf(op.Results[0].Type)
	if bits > maxWideBits {
		unsupported("the type %s is not supported", op.Results[0].Type)
	}
	c.result(op, func(t *thread) value {
		a := t.get(left)
		b := t.get(right)
		result := wideOperators[op.Name](new(big.Int), a.wide(), b.wide())
		return fromWide(result, bits).dependingOn(a).dependingOn(b)
	})
}
