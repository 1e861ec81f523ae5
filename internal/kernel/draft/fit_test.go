package draft

import "testing"

func TestFit(t *testing.T) {
	factors := []factor{
		{name: "blockDim.x", values: []int64{256, 256, 256}},
		{name: "gridDim.x", values: []int64{9, 15, 21}},
		{name: "rows", values: []int64{20, 28, 12}},
		{name: "cols", values: []int64{28, 12, 44}},
	}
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
