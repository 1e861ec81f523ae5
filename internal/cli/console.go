package cli

import (
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/campaign"
)

// A console is stderr. While a progress bar is live, what is written goes above it.
type console struct{ live atomic.Pointer[mpb.Progress] }

func (c *console) Write(p []byte) (int, error) {
	if bars := c.live.Load(); bars != nil {
		return bars.Write(p)
	}
	return os.Stderr.Write(p)
}

// showProgress returns a live bar on a terminal, and occasional lines elsewhere.
// Neither uses colour.
func (c *console) showProgress(title string) (progress campaign.Progress, stop func()) {
	_, notTerminal := unix.IoctlGetTermios(int(os.Stderr.Fd()), unix.TCGETS)
	if notTerminal != nil || os.Getenv("TERM") == "dumb" {
		return &progressLines{title: title, last: time.Now()}, func() {}
	}
	bars := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(24))
	live := &progressBar{}
	live.status.Store(new("starting"))
	status := decor.Any(func(decor.Statistics) string { return *live.status.Load() })
	live.bar = bars.AddBar(barSteps+1, // one more, since a bar that fills up stops updating
		mpb.PrependDecorators(decor.Name(title)),
		mpb.AppendDecorators(decor.Percentage(decor.WCSyncSpaceR), status))
	c.live.Store(bars)
	return live, func() {
		c.live.Store(nil)
		live.bar.Abort(true)
		bars.Wait()
	}
}

const barSteps = 1000

type progressBar struct {
	bar    *mpb.Bar
	status atomic.Pointer[string]
}

func (p *progressBar) Update(done float64, status string) {
	p.status.Store(&status)
	p.bar.SetCurrent(int64(min(done, 1) * barSteps))
}

type progressLines struct {
	title string
	last  time.Time
}

func (p *progressLines) Update(done float64, status string) {
	if time.Since(p.last) >= campaign.LogInterval {
		p.last = time.Now()
		slog.Info(fmt.Sprintf("%s: %.0f%%, %s", p.title, 100*min(done, 1), status))
	}
}
