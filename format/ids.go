package format

import "crypto/sha256"

// place is where a note was read: the number of its file, and its line.
type place struct{ file, line uint32 }

// idSet remembers ids in 20 bytes each, whatever their length, and holds no
// pointer for the collector to follow. Among a billion ids, the chance that two
// share their 96-bit digest is below one in a hundred billion.
type idSet struct{ first map[[12]byte]place }

// add remembers an id, or returns where it came first.
func (s *idSet) add(id string, at place) (first place, found bool) {
	if s.first == nil {
		s.first = map[[12]byte]place{}
	}
	digest := sha256.Sum256([]byte(id))
	key := [12]byte(digest[:])
	if first, found = s.first[key]; !found {
		s.first[key] = at
	}
	return first, found
}
