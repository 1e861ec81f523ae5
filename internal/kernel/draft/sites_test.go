package draft

import "testing"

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
