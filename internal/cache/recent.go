package cache

import "sync"

// Recent is an in-memory cache that approximates LRU with two generations: when the young one
// is full, it replaces the old. The zero value is empty, and any goroutine may use it.
type Recent[Key comparable, Value any] struct {
	mu         sync.Mutex
	young, old map[Key]sized[Value]
	youngBytes int
}

type sized[Value any] struct {
	value Value
	bytes int
}

const generationBytes = 48 << 20

// Put keeps a value of about that size.
func (r *Recent[Key, Value]) Put(key Key, value Value, bytes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.put(key, sized[Value]{value: value, bytes: bytes})
}

func (r *Recent[Key, Value]) put(key Key, entry sized[Value]) {
	if r.young == nil || r.youngBytes > generationBytes {
		r.old = r.young
		r.young = map[Key]sized[Value]{}
		r.youngBytes = 0
	}
	r.youngBytes += entry.bytes - r.young[key].bytes
	r.young[key] = entry
}

// Get returns the value, if it is still there.
func (r *Recent[Key, Value]) Get(key Key) (Value, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, found := r.young[key]
	if !found {
		entry, found = r.old[key]
		if found {
			r.put(key, entry)
		}
	}
	return entry.value, found
}
