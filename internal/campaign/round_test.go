package campaign

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/must"
)

// A script says what the units of one test do, and notes which ran.
type script struct {
	work func(ctx context.Context, n int) error
	mu   sync.Mutex
	ran  []int
}

var current *script

var square = NewTask("test.square", func(ctx context.Context, _ *Env, n int) (int, error) {
	current.mu.Lock()
	current.ran = append(current.ran, n)
	current.mu.Unlock()
	if current.work != nil {
		return n * n, current.work(ctx, n)
	}
	return n * n, nil
})

// squares runs a round, and returns the outputs as collected and the inputs that ran.
func squares(ctx context.Context, c *Campaign, work func(context.Context, int) error, inputs ...int,
) (collected, ran []int, err error) {
	current = &script{work: work}
	err = Round(ctx, c, square, inputs, func(_, output int) error {
		collected = append(collected, output)
		return nil
	})
	return collected, slices.Sorted(slices.Values(current.ran)), err
}

func expect(t *testing.T, what string, got []int, want ...int) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s %v, want %v", what, got, want)
	}
}

func TestOutputsAreCollectedInOrderAndEqualUnitsRunOnce(t *testing.T) {
	lastBegan := make(chan struct{})
	collected, ran, err := squares(t.Context(), open(t, Options{Jobs: 2}), func(_ context.Context, n int) error {
		switch n {
		case 1:
			<-lastBegan // by when 2 has been committed
		case 3:
			close(lastBegan)
		}
		return nil
	}, 1, 2, 1, 3)
	must.OK(t, err)
	expect(t, "collected", collected, 1, 4, 1, 9)
	expect(t, "ran", ran, 1, 2, 3)
}

func TestRollPlansOnWhileAUnitLags(t *testing.T) {
	roll := func(c *Campaign, work func(context.Context, int) error) (collected []int) {
		current = &script{work: work}
		must.OK(t, Stream(t.Context(), c, square, []int{1, 2}, func(_, n, output int) (more []int, _ error) {
			collected = append(collected, output)
			if n < 4 {
				more = []int{n + 2}
			}
			return more, nil
		}))
		return collected
	}
	c := open(t, Options{Jobs: 2})
	addedBegan := make(chan struct{})
	expect(t, "collected", roll(c, func(_ context.Context, n int) error {
		switch n {
		case 2:
			<-addedBegan
		case 3:
			close(addedBegan)
		}
		return nil
	}), 1, 4, 9, 16, 25)

	c.Limit(time.Nanosecond)
	expect(t, "collected again", roll(c, nil), 1, 4, 9, 16, 25)
	expect(t, "ran again", current.ran)
}

func TestResumeRunsOnlyWhatIsLeft(t *testing.T) {
	c := open(t, Options{Jobs: 2})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	collected, _, err := squares(ctx, c, func(ctx context.Context, n int) error {
		if n == 4 {
			interrupt()
		}
		if n%2 == 0 {
			<-ctx.Done()
			return ctx.Err()
		}
		return nil
	}, 1, 2, 3, 4, 5)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, "collected", collected, 1, 9)
	must.OK(t, c.Close())

	collected, ran, err := squares(t.Context(), open(t, Options{Dir: c.Dir}), nil, 1, 2, 3, 4, 5)
	must.OK(t, err)
	expect(t, "collected", collected, 1, 4, 9, 16, 25)
	expect(t, "ran", ran, 2, 4, 5)
}

func TestCollectIsToldOfAGap(t *testing.T) {
	// round returns the inputs that were collected before a gap, and past one.
	round := func(ctx context.Context, c *Campaign, work func(context.Context, int) error,
	) (before, past []int, _ error) {
		current = &script{work: work}
		err := Stream(ctx, c, square, []int{1, 2, 3, 4}, func(_, n, _ int) ([]int, error) {
			if c.HasGap() {
				past = append(past, n)
			} else {
				before = append(before, n)
			}
			return nil, nil
		})
		return before, past, err
	}
	c := open(t, Options{Jobs: 2})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	before, past, err := round(ctx, c, func(ctx context.Context, n int) error {
		if n == 4 {
			interrupt() // 2 holds the other slot, so 3 has been committed
		}
		if n%2 == 0 {
			<-ctx.Done()
			return ctx.Err()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, "before the gap", before, 1)
	expect(t, "past the gap", past, 3)
	must.OK(t, c.Close())

	before, past, err = round(t.Context(), open(t, Options{Dir: c.Dir}), nil)
	must.OK(t, err)
	expect(t, "resumed, before a gap", before, 1, 2, 3, 4)
	expect(t, "resumed, past a gap", past)
}

func TestInterruptEndsARoundWithNothingToRun(t *testing.T) {
	c := open(t, Options{})
	_, _, err := squares(t.Context(), c, nil, 2)
	must.OK(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	collected, _, err := squares(ctx, c, nil, 2)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, "collected", collected, 4)
}

func TestTimeLimitKeepsWhatIsDone(t *testing.T) {
	c := open(t, Options{})
	_, _, err := squares(t.Context(), c, nil, 3)
	must.OK(t, err)
	c.Limit(time.Millisecond)
	collected, _, err := squares(t.Context(), c, func(ctx context.Context, _ int) error {
		<-ctx.Done()
		return ctx.Err()
	}, 2, 3)
	if !errors.Is(err, ErrTimeUp) {
		t.Errorf("got %v", err)
	}
	expect(t, "collected", collected, 9)
}

func TestPanicIsAnErrorAndIsNotStored(t *testing.T) {
	c := open(t, Options{})
	_, _, err := squares(t.Context(), c, func(context.Context, int) error { panic("oops") }, 2)
	if err == nil || !strings.Contains(err.Error(), "internal error in test.square: oops") {
		t.Errorf("got %v", err)
	}
	_, ran, err := squares(t.Context(), c, nil, 2)
	must.OK(t, err)
	expect(t, "ran", ran, 2)
}

type greedyInput int

func (greedyInput) Demand() Demand { return Demand{Cores: runtime.NumCPU() + 1} }

var greedyRunning atomic.Int32

var countOthers = NewTask("test.greedy", func(context.Context, *Env, greedyInput) (int32, error) {
	defer greedyRunning.Add(-1)
	others := greedyRunning.Add(1) - 1
	time.Sleep(5 * time.Millisecond) // room for another to start, if it may
	return others, nil
})

func TestGreedyUnitRunsAlone(t *testing.T) {
	c := open(t, Options{Jobs: 8})
	must.OK(t, Round(t.Context(), c, countOthers, []greedyInput{1, 2, 3, 4}, func(i int, others int32) error {
		if others > 0 {
			t.Errorf("unit %d ran beside %d others", i, others)
		}
		return nil
	}))
}
