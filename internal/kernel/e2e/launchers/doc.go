// Package launchers has only tests. They fuzz kernels through their host code, with the real libtorch.
package launchers
