package compile

import (
	"errors"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

func TestOnlyAToolsOwnFailureIsAResult(t *testing.T) {
	crash := &worker.Failure{Kind: worker.Crash}
	for _, test := range []struct {
		err       error
		isResult  bool
		wantCrash *worker.Failure
	}{
		{err: crash, isResult: true, wantCrash: crash},
		{err: &worker.Failure{Kind: worker.Hang}, isResult: true},
		{err: errs.Inputf("unknown pass"), isResult: true},
		{err: errors.New("the disk is full")},
	} {
		result, err := failed(toolchain.Opt, test.err)
		if (result.Failure != nil) != test.isResult || (err == nil) != test.isResult {
			t.Errorf("%#v: got %+v, %v", test.err, result, err)
		}
		if got := result.Crash(); got != test.wantCrash {
			t.Errorf("%#v: the crash is %v", test.err, got)
		}
	}
}
