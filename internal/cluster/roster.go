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

// A roster has the workers that have lately answered the calls for one requirement.
type roster struct {
	patience patience
	mu       sync.Mutex
	workers  map[string]heard
	slots    int
}

type heard struct {
	answer
	at time.Time
}

func (r *roster) hear(a answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.workers[a.Worker]
	if a.Trouble != "" && a.Trouble != before.Trouble {
		slog.Warn(fmt.Sprintf("the worker %s gave a unit back: %s", a.Worker, a.Trouble))
	}
	r.workers[a.Worker] = heard{a, time.Now()}
	r.slots = r.slots + a.Slots - before.Slots
}

func (r *roster) width() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.slots
}

// shortage says what is wrong with each worker, and is empty if one fits or may.
func (r *roster) shortage() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	misfits := map[string][]string{}
	hope := false
	for name, w := range r.workers {
		if time.Since(w.at) > r.patience.times(1) {
			r.slots -= w.Slots
			delete(r.workers, name)
		} else {
			misfits[w.Misfit] = append(misfits[w.Misfit], name)
			hope = hope || w.Misfit == ""
		}
	}
	if hope {
		return ""
	}
	if len(misfits) == 0 {
		return "\n  none has answered; start one with `irsift worker --nats URL`"
	}
	var text strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(misfits)) {
		who := slices.Min(misfits[reason])
		if others := len(misfits[reason]) - 1; others > 0 {
			who += fmt.Sprintf(", like %d more,", others)
		}
		fmt.Fprintf(&text, "\n  %s %s", who, reason)
	}
	return text.String()
}
