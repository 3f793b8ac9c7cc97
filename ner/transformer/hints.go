package transformer

import (
	"maps"
	"math"
	"slices"

	"casebook"
)

// Hint names something that is known of a range of a note, such as that a vocabulary has it as a disease.
type Hint struct {
	Start, End int
	Name       string
}

// Hinter returns the hints of a note, in order and without overlaps.
type Hinter func(*casebook.Document) ([]Hint, error)

func (h Hinter) of(doc *casebook.Document) ([]Hint, error) {
	if h == nil {
		return nil, nil
	}
	return h(doc)
}

// The encoder's numbers for hints. That nothing is known of a word differs from that nobody was asked, which is zero.
const (
	nothingKnown = 1
	firstHint    = 2
	// unhintedShare of the windows are learned without hints, so that the encoder also reads for itself, as an export must.
	unhintedShare = 0.25
)

// hintNames are those that the training notes had, sorted. An encoder without hints has none.
type hintNames []string

func namesOf(hints [][]Hint) hintNames {
	seen := map[string]bool{}
	for _, hint := range slices.Concat(hints...) {
		seen[hint.Name] = true
	}
	return slices.Sorted(maps.Keys(seen))[:min(len(seen), math.MaxUint8-nothingKnown)]
}

// count is the number of vectors that the encoder needs.
func (n hintNames) count() int {
	if len(n) == 0 {
		return 0
	}
	return nothingKnown + len(n)
}

// mark gives each piece of a word its hint, but for those of a window's margins.
func (n hintNames) mark(windows []Window, hints []Hint) {
	if len(n) == 0 {
		return
	}
	for i := range windows {
		w := &windows[i]
		w.Hints = make([]uint8, len(w.IDs))
		for _, word := range w.Words {
			for len(hints) > 0 && hints[0].End <= int(word.Start) {
				hints = hints[1:]
			}
			number := uint8(nothingKnown)
			if len(hints) > 0 && hints[0].Start < int(word.End) {
				if at, known := slices.BinarySearch(n, hints[0].Name); known {
					number = uint8(firstHint + at)
				}
			}
			for row := word.Row; row < min(word.Row+word.Pieces, int32(len(w.IDs))-1); row++ {
				w.Hints[row] = number
			}
		}
	}
}
