// An older name, which only PyTorch's build for CUDA installs.
#pragma once

#include <ATen/cuda/Atomic.cuh>
