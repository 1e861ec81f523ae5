package device

// TextureFlags say what an instruction on a texture or a surface does.
type TextureFlags uint32

// The lowest bits have the number of axes.
const (
	TextureAxes       TextureFlags = 3
	TextureIsLayered  TextureFlags = 4
	TextureIsCube     TextureFlags = 8
	TextureHasIndices TextureFlags = 16 // and not coordinates that are floats
	TextureGathers    TextureFlags = 32
	SurfaceIsWritten  TextureFlags = 64
	// With neither of these, an access outside the surface traps.
	SurfaceClamps  TextureFlags = 128
	SurfaceIgnores TextureFlags = 256
)
