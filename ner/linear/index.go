package linear

// Features are known by 64-bit hashes. Model files store them, so these
// functions and the order of the templates must never change.

func hashOf(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}

// join combines two hashes; their order matters.
func join(a, b uint64) uint64 {
	h := (a*0x9E3779B97F4A7C15 ^ b) * 0xD6E8FEB86659FD93
	return h ^ h>>32
}

// index maps hashes to numbers. It is the inner loop of tagging, and its keys
// are already hashed, so it is a bare open-addressed table.
type index struct {
	entries []entry
	used    int
	// present has two bits for each key. It is small enough to stay in the processor's cache, and answers most misses.
	present []uint64
}

type entry struct {
	key   uint64 // zero in a free entry
	value int32
}

func newIndex(capacity int) *index {
	size := 16
	for size < 2*capacity {
		size *= 2
	}
	return &index{entries: make([]entry, size)}
}

// find returns the key's entry, or the free one where it belongs.
func (x *index) find(key uint64) *entry {
	key |= 1
	mask := uint64(len(x.entries) - 1)
	for i := key >> 1; ; i++ {
		if e := &x.entries[i&mask]; e.key == key || e.key == 0 {
			return e
		}
	}
}

// seal prepares [index.mayHave]. Nothing may be added afterwards.
func (x *index) seal() {
	x.present = make([]uint64, len(x.entries)/16)
	for _, e := range x.entries {
		if e.key != 0 {
			x.present[x.wordOf(e.key)] |= bitsOf(e.key)
		}
	}
}

func (x *index) mayHave(key uint64) bool { return x.present[x.wordOf(key)]&bitsOf(key) == bitsOf(key) }

func (x *index) wordOf(key uint64) uint64 { return key >> 24 & uint64(len(x.present)-1) }

func bitsOf(key uint64) uint64 { return 1<<(key>>58) | 1<<(key>>52&63) }

// intern returns the key's value, which is the given one if the key is new.
func (x *index) intern(key uint64, value int32) int32 {
	e := x.find(key)
	if e.key != 0 {
		return e.value
	}
	*e = entry{key | 1, value}
	if x.used++; 2*x.used > len(x.entries) {
		old := x.entries
		x.entries = make([]entry, 2*len(old))
		for _, e := range old {
			if e.key != 0 {
				*x.find(e.key) = e
			}
		}
	}
	return value
}
