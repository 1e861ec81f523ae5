package testcase_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/manifest/manifesttest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
)

var le = binary.LittleEndian

// tableFile is the contents of table.bin, beside every manifest.
var tableFile = []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0}

func bind(t testing.TB, signature, text string) (*manifest.Contract, *testcase.Case) {
	t.Helper()
	dir := t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(dir, "table.bin"), tableFile, 0o600))
	specs, err := manifest.Parse(filepath.Join(dir, "k.yaml"), text)
	must.OK(t, err)
	contract, err := manifest.Bind(&specs[0], manifesttest.Kernel(signature))
	must.OK(t, err)
	canonical, err := testcase.Canonical(contract)
	must.OK(t, err)
	return contract, canonical
}

// A view reads a launch as a kernel would, from its bytes alone.
type view struct {
	device.Launch
	kernel *abi.Kernel
	broken []string
}

func look(contract *manifest.Contract, c *testcase.Case) *view {
	v := &view{kernel: contract.Kernel}
	c.Launch(contract, 0, &v.Launch)
	return v
}

func (v *view) want(what string, holds bool) {
	if !holds && len(v.broken) < 5 {
		v.broken = append(v.broken, what)
	}
}

func between[T int64 | uint32 | float64](v *view, what string, value, least, greatest T) T {
	if value < least || value > greatest || math.IsNaN(float64(value)) {
		v.want(fmt.Sprintf("%s is %v, not %v to %v", what, value, least, greatest), false)
	}
	return value
}

func (v *view) oneOf(what string, value int64, choices ...int64) int64 {
	if !slices.Contains(choices, value) {
		v.want(fmt.Sprintf("%s is %d, not one of %v", what, value, choices), false)
	}
	return value
}

// arg returns the bytes of a parameter or a variable, which are nil if the launch sets none.
func (v *view) arg(name string) []byte {
	for _, param := range v.kernel.Params {
		if param.Name == name {
			return v.Parameters[param.Offset:][:param.Type.Size]
		}
	}
	i := slices.IndexFunc(v.kernel.Variables, func(v abi.Variable) bool { return v.Name == name })
	return v.object(1 + i).Content
}

func (v *view) object(id int) device.Object {
	if i := slices.IndexFunc(v.Objects, func(o device.Object) bool { return int(o.ID) == id }); i >= 0 {
		return v.Objects[i]
	}
	return device.Object{}
}

func i32(b []byte) int64   { return int64(int32(le.Uint32(b))) }
func f32(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }

func f16(b []byte) float64 {
	bits := int(le.Uint16(b))
	sign := float64(1 - bits>>15*2)
	exponent := bits >> 10 & 31
	fraction := float64(bits & 1023)
	if exponent == 0 {
		return sign * math.Ldexp(fraction, -24)
	}
	return sign * math.Ldexp(1024+fraction, exponent-25) // infinities and NaNs come out beyond any bound
}

func (v *view) int(name string, least, greatest int64) int64 {
	return between(v, name, i32(v.arg(name)), least, greatest)
}

// A memory is what a pointer points to.
type memory struct {
	device.Object
	offset int64
}

func (v *view) deref(pointer []byte) memory {
	address := le.Uint64(pointer)
	id := abi.ObjectAt(address)
	if address == 0 {
		return memory{}
	}
	v.want("a pointer has an object", v.object(id).ID != 0)
	return memory{Object: v.object(id), offset: int64(address - abi.PointerTo(id))}
}

func (m memory) bytes() int64 { return int64(m.Size) - m.offset }

// buffer checks a pointer argument's exact size.
func (v *view) buffer(name string, bytes int64) memory {
	m := v.deref(v.arg(name))
	between(v, "the size of "+name, m.bytes(), bytes, bytes)
	return m
}

// each visits the first elements. A pattern repeats, so those cover a huge buffer.
func (m memory) each(size int64, visit func(element []byte)) {
	element := make([]byte, size)
	for at := m.offset; at+size <= min(int64(m.Size), m.offset+2*int64(len(m.Content))+size); at += size {
		for i := range element {
			element[i] = m.Content[(at+int64(i))%int64(len(m.Content))]
		}
		visit(element)
	}
}

func (v *view) ints(what string, m memory, least, greatest int64) (all []int64) {
	m.each(4, func(e []byte) { all = append(all, between(v, what, i32(e), least, greatest)) })
	return all
}
