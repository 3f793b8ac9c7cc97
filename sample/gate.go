package sample

import (
	"hash/fnv"
	"slices"

	"casebook"
	"casebook/text"
)

// gate admits notes one by one, unless one is a near-duplicate of an earlier
// one or its patient has reached the cap.
type gate struct {
	options  Options
	patients map[string]int
	bands    map[uint64][]*fingerprint
}

func newGate(options Options) *gate {
	return &gate{options: options, patients: map[string]int{}, bands: map[uint64][]*fingerprint{}}
}

func (g *gate) admit(e *entrant) bool {
	patient := e.doc.Meta[casebook.MetaPatient]
	if limit := g.options.PerPatient; limit > 0 && patient != "" && g.patients[patient] >= limit {
		return false
	}
	if e.print == nil {
		e.print = fingerprintOf(e.doc.Text)
	}
	compared := map[*fingerprint]bool{}
	for _, band := range e.print.bands {
		for _, other := range g.bands[band] {
			if !compared[other] && e.print.similarity(other) >= g.options.Similarity {
				return false
			}
			compared[other] = true
		}
	}
	g.patients[patient]++
	for _, band := range e.print.bands {
		g.bands[band] = append(g.bands[band], e.print)
	}
	return true
}

// MinHash with these bands finds a pair of similarity 0.7 with a chance above 99.9%, and one of 0.5 with 96%.
const (
	bandCount = 24
	bandRows  = 3
)

// fingerprint holds the hashes of a note's three-word sequences.
type fingerprint struct {
	shingles []uint64 // sorted, distinct
	bands    [bandCount]uint64
}

func fingerprintOf(s string) *fingerprint {
	f, hash := &fingerprint{}, fnv.New64a()
	var twoBack, oneBack uint64
	for _, token := range text.Tokenize(nil, s) {
		if token.Kind == text.Symbol {
			continue
		}
		hash.Reset()
		_, _ = hash.Write([]byte(text.Fold(token.In(s)))) // a hash never fails
		f.shingles = append(f.shingles, mix(mix(mix(twoBack)+oneBack)+hash.Sum64()))
		twoBack, oneBack = oneBack, hash.Sum64()
	}
	slices.Sort(f.shingles)
	f.shingles = slices.Compact(f.shingles)
	for row := range uint64(bandCount * bandRows) {
		least, salt := ^uint64(0), mix(row+1)
		for _, shingle := range f.shingles {
			least = min(least, mix(shingle^salt))
		}
		f.bands[row/bandRows] = mix(f.bands[row/bandRows] + least)
	}
	return f
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// similarity is the Jaccard index of two notes' sequences.
func (f *fingerprint) similarity(o *fingerprint) float64 {
	common := 0
	for a, b := f.shingles, o.shingles; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			common, a, b = common+1, a[1:], b[1:]
		}
	}
	if all := len(f.shingles) + len(o.shingles) - common; all > 0 {
		return float64(common) / float64(all)
	}
	return 1
}
