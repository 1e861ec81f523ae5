// What the instrumentation tells of an instruction on a texture or a surface.
#pragma once

// BEGIN GENERATED from texture.go, which explains the constants. Edit that, and run go generate.
typedef enum {
  TEXTURE_AXES = 3,
  TEXTURE_IS_LAYERED = 4,
  TEXTURE_IS_CUBE = 8,
  TEXTURE_HAS_INDICES = 16,
  TEXTURE_GATHERS = 32,
  SURFACE_IS_WRITTEN = 64,
  SURFACE_CLAMPS = 128,
  SURFACE_IGNORES = 256,
} TextureFlags;
// END GENERATED
