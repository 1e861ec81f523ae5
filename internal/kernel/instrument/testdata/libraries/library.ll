; Stands in for library/libdevice.c, which may call the C library.

define float @__nv_erff(float %x) {
  %y = call float @erff(float %x)
  ret float %y
}

declare float @erff(float)
