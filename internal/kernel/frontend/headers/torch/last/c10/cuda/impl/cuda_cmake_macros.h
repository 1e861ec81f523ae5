// A build of PyTorch for the CPU has all the headers of its CUDA back end but this.
