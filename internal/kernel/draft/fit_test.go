package draft

import "testing"

func TestFit(t *testing.T) {
	factors := []factor{{"blockDim.x", []int64{256, 256, 256}}, {"gridDim.x", []int64{9, 15, 21}}, {"rows", []int64{20, 28, 12}}, {"cols", []int64{28, 12, 44}}}
	for want, lengths := range map[string][]int64{
		"rows * cols":            {560, 336, 528},
		"rows + 1":               {21, 29, 13},
		"cols * cols * 3":        {2352, 432, 5808},
		"rows / 4":               {5, 7, 3},
		"blockDim.x * gridDim.x": {2304, 3840, 5376},
		"":                       {48, 40, 56}, // rows + cols is no product
	} {
		if got := fit(lengths, factors); got != want {
			t.Errorf("%v: got %q, want %q", lengths, got, want)
		}
	}
}

func TestKernelOf(t *testing.T) {
	kernels := []string{"_Z3addPf", "_ZN3v124scanIfEEvPT_", "plain"}
	for stub, want := range map[string]string{
		"_Z18__device_stub__addPf":             kernels[0],
		"_ZN3v1219__device_stub__scanIfEEvPT_": kernels[1], // in the namespace v12
		"__device_stub__plain":                 kernels[2],
		"_Z20__device_stub__otherPf":           "",
		"_Z3addPf":                             "",
	} {
		if got := kernelOf(stub, kernels); got != want {
			t.Errorf("%s: got %q, want %q", stub, got, want)
		}
	}
}
