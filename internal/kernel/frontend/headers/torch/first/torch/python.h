// In place of PyTorch's bindings for Python, which no launcher needs.
#pragma once

#include <pybind11/pybind11.h>
#include <torch/types.h>
