// The CPU device. It is compiled as one unit and linked, as bitcode, with each
// instrumented kernel, so that the hooks inline into it.

#include "case.c"
#include "feedback.c"
#include "garbage.c"
#include "grid.c"
#include "memory.c"
#include "print.c"
#include "protocol.c"
#include "ptx_float.c"
#include "ptx_integer.c"
#include "race.c"
#include "schedule.c"
#include "warp.c"
