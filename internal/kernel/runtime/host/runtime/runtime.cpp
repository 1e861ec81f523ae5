// The CUDA runtime of host code that runs on the CPU. program.cpp and driver.cpp each complete it.
//
// Each launch and each copy runs to its end within its call. That is one of the orders that CUDA
// allows, and streams.cpp checks that no other could give a different result. irsift compiles each
// kernel when it is first needed, and turns what is reported here into findings.

#include "arrays.cpp"
#include "calls.cpp"
#include "copies.cpp"
#include "device.cpp"
#include "execute.cpp"
#include "guard.cpp"
#include "journal.cpp"
#include "launch.cpp"
#include "memory.cpp"
#include "memory_api.cpp"
#include "messages.cpp"
#include "modules.cpp"
#include "signals.cpp"
#include "stream_api.cpp"
#include "streams.cpp"
#include "tensor_map.cpp"
#include "textures.cpp"
