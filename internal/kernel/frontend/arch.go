package frontend

// GPU architectures, such as sm_80: which exist, and the flags and macros that each implies.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
)

// DefaultArch is the architecture when nothing names one.
const DefaultArch = "sm_80"

// capabilities are the compute capabilities that irsift compiles for, in order.
var capabilities = []int{
	30, 32, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121,
}

// An arch is a name such as sm_90a, taken apart.
type arch struct {
	capability int
	suffix     string // "a" for the features of just this GPU, "f" for those of its family
}

var archName = lazy.Regexp(`^sm_([1-9]\d{1,2})([af]?)$`)

func parseArch(name string) (a arch, known bool) {
	match := archName().FindStringSubmatch(name)
	if match == nil {
		return a, false
	}
	a.capability, _ = strconv.Atoi(match[1]) // they are digits
	a.suffix = match[2]
	tooOld := (a.suffix == "a" && a.capability < 90) || (a.suffix == "f" && a.capability < 100)
	return a, slices.Contains(capabilities, a.capability) && !tooOld
}

// CheckArch returns an error unless irsift knows the architecture.
func CheckArch(name string) error {
	if _, known := parseArch(name); known {
		return nil
	}
	return errs.Inputf("unknown architecture %q; --arch must be a name such as sm_80, from sm_%d to sm_%d, "+
		"which may end in a from sm_90, or in f from sm_100", name, capabilities[0], slices.Max(capabilities))
}

// ArchFor returns the newest known architecture whose code runs on a GPU, which may itself be newer.
func ArchFor(gpu string) string {
	own, known := parseArch(gpu)
	older, _ := slices.BinarySearch(capabilities, own.capability)
	if known || older == 0 {
		return gpu
	}
	return fmt.Sprint("sm_", capabilities[older-1])
}

// flags makes clang compile for the architecture.
func (a arch) flags() []string {
	ptx := "+ptx87"
	if slices.Contains([]int{88, 103, 110, 121}, a.capability) {
		ptx = "+ptx90"
	}
	// Clang 22 takes no name with an f, so the macro alone stands for it.
	name := fmt.Sprint("sm_", a.capability)
	if a.suffix == "a" {
		name += a.suffix
	}
	return []string{"--cuda-feature=" + ptx, "--cuda-gpu-arch=" + name}
}

// deviceMacros returns the flags for what nvcc defines beside __CUDA_ARCH__, and clang does not.
func (a arch) deviceMacros() (flags []string) {
	if a.suffix == "a" {
		flags = append(flags, fmt.Sprint("-D__CUDA_ARCH_SPECIFIC__=", 10*a.capability))
	}
	if a.suffix != "" {
		flags = append(flags, fmt.Sprint("-D__CUDA_ARCH_FAMILY_SPECIFIC__=", 10*a.capability))
	}
	return flags
}
