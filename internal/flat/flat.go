// Package flat holds large tables without pointers. The garbage collector never
// has to look into them, and they go to and from a file as they lie in memory.
package flat

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Lists is a sequence of lists, with fewer than 2^32 items in all. The zero value is empty.
type Lists[T any] struct {
	ends  []uint32
	items []T
}

// Len returns the number of lists.
func (l *Lists[T]) Len() int32 { return int32(len(l.ends)) }

// Items returns the items of all lists, one list after the other.
func (l *Lists[T]) Items() []T { return l.items }

// At returns a list.
func (l *Lists[T]) At(i int32) []T {
	start, end := uint32(0), l.ends[i]
	if i > 0 {
		start = l.ends[i-1]
	}
	return l.items[start:end:end]
}

// Add appends a list and returns its number.
func (l *Lists[T]) Add(list ...T) int32 {
	l.items = Append(l.items, list...)
	l.ends = Append(l.ends, uint32(len(l.items)))
	return l.Len() - 1
}

// Grow makes room for more lists and items.
func (l *Lists[T]) Grow(lists, items int) {
	l.ends, l.items = slices.Grow(l.ends, lists), slices.Grow(l.items, items)
}

// Columns lists what is stored.
func (l *Lists[T]) Columns() []Column { return []Column{Of(&l.ends), Of(&l.items)} }

// Group sorts items into n lists by number, and keeps their order within each. It reads them twice.
func Group[T any](n int32, items iter.Seq2[int32, T]) Lists[T] {
	l, size := Lists[T]{ends: make([]uint32, n)}, uint32(0)
	for i := range items {
		l.ends[i]++
	}
	for i, count := range l.ends {
		l.ends[i], size = size, size+count
	}
	l.items = make([]T, size)
	for i, item := range items {
		l.items[l.ends[i]] = item
		l.ends[i]++
	}
	return l
}

// Append is append that doubles. The built-in one grows a long slice by a
// quarter, and so allocates five times its final size.
func Append[T any](list []T, more ...T) []T {
	if len(list)+len(more) > cap(list) {
		list = append(make([]T, 0, 2*len(list)+len(more)), list...)
	}
	return append(list, more...)
}

// View returns bytes that will never change as a string, without a copy.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Strings is a sequence of strings, of less than 4 GB in all. The zero value is empty.
type Strings struct{ bytes Lists[byte] }

// Len returns the number of strings.
func (s *Strings) Len() int32 { return s.bytes.Len() }

// At returns a string.
func (s *Strings) At(i int32) string { return View(s.bytes.At(i)) }

// Add appends a copy of a string and returns its number.
func (s *Strings) Add(text string) int32 {
	return s.bytes.Add(unsafe.Slice(unsafe.StringData(text), len(text))...)
}

// Columns lists what is stored.
func (s *Strings) Columns() []Column { return s.bytes.Columns() }

// Set numbers distinct strings from zero, in the order in which they come. The zero value is empty.
type Set struct {
	strings Strings
	// slots is an open hash table of the strings' numbers plus one, at most half full.
	slots []int32
}

// Len returns the number of strings.
func (s *Set) Len() int32 { return s.strings.Len() }

// At returns a string.
func (s *Set) At(i int32) string { return s.strings.At(i) }

// Find returns a string's number, or -1.
func (s *Set) Find(text string) int32 {
	if len(s.slots) == 0 {
		return -1
	}
	return *s.slot(text) - 1
}

// Add returns a string's number, and whether it is new.
func (s *Set) Add(text string) (number int32, added bool) {
	if 2*int(s.Len()) >= len(s.slots) {
		s.slots = make([]int32, max(64, 2*len(s.slots)))
		for i := range s.Len() {
			*s.slot(s.At(i)) = i + 1
		}
	}
	slot := s.slot(text)
	if added = *slot == 0; added {
		*slot = s.strings.Add(text) + 1
	}
	return *slot - 1, added
}

func (s *Set) slot(text string) *int32 {
	for at := xxhash.Sum64String(text); ; at++ {
		if slot := &s.slots[at&uint64(len(s.slots)-1)]; *slot == 0 || s.At(*slot-1) == text {
			return slot
		}
	}
}

// Columns lists what is stored.
func (s *Set) Columns() []Column { return append(s.strings.Columns(), Of(&s.slots)) }
