package cli

import (
	"fmt"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
)

func TestSkipsWithOneReasonShareALine(t *testing.T) {
	skips := []campaign.Skip{{What: "a case of scan", Reason: "too slow", Count: 3}}
	for i := range 60 {
		name := fmt.Sprintf("a_kernel_with_a_long_name_%02d", i)
		skips = append(skips, campaign.Skip{What: name, Reason: "left out", Count: 1})
	}
	skips = append(skips, campaign.Skip{What: "a case of sum", Reason: "too slow", Count: 2})
	want := []string{
		"a case of scan (3 times), a case of sum (2 times): too slow",
		"a_kernel_with_a_long_name_00, a_kernel_with_a_long_name_01, a_kernel_with_a_long_name_02 " +
			"and 57 more that --json lists: left out",
	}
	if got := skipLines(skips); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
