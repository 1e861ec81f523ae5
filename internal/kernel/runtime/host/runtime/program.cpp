// The runtime of a whole program.

#include "runtime.cpp"

#include "connection.cpp"
#include "process.cpp"
