package program

import (
	"regexp"
	"testing"
)

func buildForHopper(t *testing.T, name string) *Job {
	t.Helper()
	return build(t, "testdata/instructions/"+name+".cu", "-arch=sm_90a", "-std=c++17")
}

// The GPU check runs the same programs.
func TestInstructionsComputeTheRightValues(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"mma", "wmma", "hopper", "others", "textures"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := runOnce(t, buildForHopper(t, name), 2, 0)
			got.wantClean(t)
			if !regexp.MustCompile(`^0 of \d{4,} checks fail`).MatchString(got.output) {
				t.Errorf("it prints %q", got.output)
			}
		})
	}
}

func TestMisusedInstructions(t *testing.T) {
	t.Parallel()
	job := buildForHopper(t, "faults")
	for name, want := range map[string]string{
		"no_proxy_fence": `warning data-race: .*wgmma reads .* with no fence.proxy.async since the write`,
		"early_refill":   `data-race: .*write of .* while the wgmma at .* is still in flight`,
		"three_warps":    `warp-mask: .*needs all 128 threads of a warpgroup, but only 96 come`,
		"early_reuse":    `data-race: .*write of .* while the bulk copy at .* is still in flight`,
		"own_address":    `warp-mask: .*lane 16 gives this wmma load another address`,
		"divergent_load": `warp-mask: .*this wmma load waits for lane \d+, which waits at`,
		"uninitialised":  `uninitialized-read: .*mbarrier at .* is used before it is initialised`,
		"no_count":       `barrier-divergence: .*is initialised with a count of 0`,
		"odd_size":       `misaligned: .*bulk copy is of 24 bytes`,
		"extra_bytes":    `barrier-divergence: .*its copies bring 16 bytes more than it expects`,
		"extra_arrival":  `barrier-divergence: .*more arrivals in one phase than its count of 1`,
		"no_wait":        `data-race: .*read of .* while the bulk copy at .* is still in flight`,
	} {
		t.Run(name, func(t *testing.T) {
			runOnce(t, job, 1, 0, name).wantOnly(t, want)
			runOnce(t, job, 1, 0, name, "fixed").wantClean(t)
		})
	}
}

// With no argument the same program is clean.
func TestMisusedTextures(t *testing.T) {
	t.Parallel()
	job := buildForHopper(t, "textures")
	for name, want := range map[string]string{
		"destroyed":     `use-after-free: .*texture fetch`,
		"wrong_object":  `out-of-bounds: .*texture fetch is given no object, or one of another kind`,
		"short_memory":  `out-of-bounds: .*texture fetch`,
		"past_the_edge": `out-of-bounds: .*surface write at row 4, but the surface has 4 rows`,
		"same_texel":    `data-race: .*surface`,
	} {
		t.Run(name, func(t *testing.T) { runOnce(t, job, 1, 0, name).wantOnly(t, want) })
	}
}
