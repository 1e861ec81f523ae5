package instrument

// Instructions on textures and surfaces become hooks, which texture.c in the CPU runtime has.

import (
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

var textureModifiers = map[string]device.TextureFlags{
	"1d":    1,
	"2d":    2,
	"3d":    3,
	"a1d":   1 | device.TextureIsLayered,
	"a2d":   2 | device.TextureIsLayered,
	"cube":  3 | device.TextureIsCube,
	"acube": 3 | device.TextureIsCube | device.TextureIsLayered,
	"tld4":  device.TextureGathers,
	"sust":  device.SurfaceIsWritten,
	"clamp": device.SurfaceClamps,
	"zero":  device.SurfaceIgnores,
}

// A texel is the operands that say where one is.
type texel struct {
	flags         device.TextureFlags
	handle, layer llvm.Value
	coordinates   [3]llvm.Value
	rest          []llvm.Value // the sources that follow
}

// texelOf takes how many sources follow the address.
func (p *pass) texelOf(in instruction, others int) (t texel, ok bool) {
	p.needHost(in.at, "it uses a texture or a surface")
	p.granule = 1
	for _, part := range in.opcode {
		t.flags |= textureModifiers[part]
	}
	axes := int(t.flags & device.TextureAxes)
	layers := bits.OnesCount32(uint32(t.flags & device.TextureIsLayered))
	length := axes + layers
	if length == 3 { // PTX has no vectors of three
		length++
	}
	if len(in.sources) != 1+length+others {
		return t, false
	}
	zero := p.i32.Zero()
	t.handle = in.sources[0]
	t.layer = zero
	if layers > 0 {
		t.layer = p.low(in.sources[1])
	}
	t.coordinates = [3]llvm.Value{zero, zero, zero}
	for axis := range axes {
		t.coordinates[axis] = p.low(in.sources[1+layers+axis])
	}
	t.rest = in.sources[1+length:]
	return t, true
}

func (p *pass) fetched(count int) (results []llvm.Value) {
	for i := range count {
		results = append(results, p.hook("fetched", p.i64, p.word(i)))
	}
	return results
}

func (p *pass) emitSample(in instruction) (results []llvm.Value, ok bool) {
	levels := 0
	if in.has("level") {
		levels = 1
	}
	t, ok := p.texelOf(in, levels)
	if !ok {
		return nil, false
	}
	if !in.types()[1].isFloat {
		t.flags |= device.TextureHasIndices
	}
	last := p.i32.Zero()
	if in.is("tld4") {
		last = p.word(slices.IndexFunc([]string{"r", "g", "b", "a"}, func(c string) bool { return in.has(c) }))
	} else if in.has("level") {
		last = p.low(t.rest[0])
	}
	x, y, z := t.coordinates[0], t.coordinates[1], t.coordinates[2]
	site := p.word(p.site(in.at, "texture fetch"))
	p.hook("sample", p.Void(), site, p.word(int(t.flags)), t.handle, t.layer, x, y, z, last)
	return p.fetched(4), true
}

func (p *pass) emitSurface(in instruction) (results []llvm.Value, ok bool) {
	count := ptx.VectorLength(in.opcode)
	bytes := in.types()[0].bits / 8
	what, stored := "surface read", 0
	if in.is("sust") {
		what, stored = "surface write", count
	}
	t, ok := p.texelOf(in, stored)
	if !ok {
		return nil, false
	}
	x, y, z := t.coordinates[0], t.coordinates[1], t.coordinates[2]
	if t.flags&device.TextureIsLayered != 0 {
		z = t.layer
	}
	site := p.word(p.sizedSite(in.at, what, count*bytes))
	args := []llvm.Value{site, p.word(int(t.flags)), t.handle, x, y, z, p.word(count), p.word(bytes)}
	unused := slices.Repeat([]llvm.Value{p.i64.Zero()}, 4-stored)
	p.hook("surface", p.Void(), slices.Concat(args, t.rest, unused)...)
	return p.fetched(count - stored), true
}
