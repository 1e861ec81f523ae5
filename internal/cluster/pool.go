package cluster

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A pool tracks the workers that have recently answered the adverts of one dispatcher.
type pool struct {
	timeout timeout
	mu      sync.Mutex
	workers map[string]timedOffer
	slots   int
}

type timedOffer struct {
	offer
	at time.Time
}

func (p *pool) record(o offer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.workers[o.Worker]
	if o.LastError != "" && o.LastError != before.LastError {
		slog.Warn(fmt.Sprintf("the worker %s gave a unit back: %s", o.Worker, o.LastError))
	}
	p.workers[o.Worker] = timedOffer{offer: o, at: time.Now()}
	p.slots += o.Slots - before.Slots
}

func (p *pool) width() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.slots
}

// shortage drops the workers that have gone silent, and says why each of the rest is unsuitable.
// It returns "" if one is suitable, or has yet to find out.
func (p *pool) shortage() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	mismatches := map[string][]string{} // workers' names, by reason
	for name, w := range p.workers {
		if time.Since(w.at) > p.timeout.duration() {
			p.slots -= w.Slots
			delete(p.workers, name)
		} else {
			mismatches[w.Mismatch] = append(mismatches[w.Mismatch], name)
		}
	}
	if len(mismatches[""]) > 0 {
		return ""
	}
	if len(mismatches) == 0 {
		return "\n  none has answered; start one with `irsift worker --nats URL`"
	}
	var text strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(mismatches)) {
		who := slices.Min(mismatches[reason])
		if others := len(mismatches[reason]) - 1; others > 0 {
			who += fmt.Sprintf(", like %d more,", others)
		}
		fmt.Fprintf(&text, "\n  %s %s", who, reason)
	}
	return text.String()
}
