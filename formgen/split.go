package formgen

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"casebook"
	"casebook/format/source"
)

// MetaSplit is the key of a note's meta that says "train" or "test".
const MetaSplit = "split"

// The values of [MetaSplit].
const (
	Train = "train"
	Test  = "test"
)

// Split says which notes are test notes. The first of these decides: the lists
// of ids, the notes' own [MetaSplit], and a seeded draw of TestShare of each group.
type Split struct {
	// If only one list is given, every other note is in the other part.
	TrainIDs, TestIDs []string
	TestShare         float64
}

// ReadIDs reads a file with a note's id on each line.
func ReadIDs(path, encoding string) (ids []string, err error) {
	file, err := source.Open(path, source.Options{Encoding: encoding})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := file.Text()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if id := strings.Trim(line, " \t\","); id != "" {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s lists no ids; put one on each line", path)
	}
	return ids, nil
}

// split applies a split that is given, by lists or by the notes.
func (d *Dataset) split(s Split) error {
	listed := map[string]bool{} // true for test
	for _, id := range s.TrainIDs {
		listed[id] = false
	}
	for _, id := range s.TestIDs {
		if isTest, twice := listed[id]; twice && !isTest {
			return fmt.Errorf("note %s is listed for both training and test", id)
		}
		listed[id] = true
	}
	found := 0
	for _, n := range d.Notes {
		isTest, isListed := listed[n.ID]
		switch own := n.Meta[MetaSplit]; {
		case isListed:
			n.Test, found = isTest, found+1
		case len(s.TrainIDs) > 0 && len(s.TestIDs) > 0:
			return fmt.Errorf("note %s is in neither list of ids; add it to one, or give only one list", n.ID)
		case len(listed) > 0:
			n.Test = len(s.TrainIDs) > 0
		case own != "":
			n.Test, found = strings.EqualFold(own, Test), found+1
		}
	}
	if len(listed) > 0 && found == 0 {
		return errors.New("none of the listed ids is a note of the corpus; a note's id is its file's name without the extension")
	}
	d.splitGiven = found > 0
	return nil
}

// drawSplit makes a share of each group's notes test notes. A patient's notes
// stay together, and every group keeps a training note.
func (d *Dataset) drawSplit(s Split, seed uint64) {
	if d.splitGiven {
		return
	}
	unit := func(i int) string { return cmp.Or(d.Notes[i].Meta[casebook.MetaPatient], d.Notes[i].ID) }
	lots := make([]uint64, len(d.Notes))
	for i := range lots {
		hash := fnv.New64a()
		_, _ = fmt.Fprintf(hash, "%d %s", seed, unit(i)) // a hash never fails
		const scramble = 0x9E3779B97F4A7C15              // similar ids differ only in FNV's low bits
		lots[i] = hash.Sum64() * scramble
	}
	isTest := map[string]bool{}
	for _, members := range d.grouping.groups.Members() {
		slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(lots[a], lots[b]) })
		wanted := min(int(math.Floor(s.TestShare*float64(len(members))+0.49)), len(members)-1)
		for place, i := range members {
			if _, decided := isTest[unit(i)]; !decided {
				isTest[unit(i)] = place < wanted && unit(i) != unit(members[len(members)-1])
			}
		}
	}
	for i, n := range d.Notes {
		n.Test = isTest[unit(i)]
	}
}

// SplitName returns [Train] or [Test].
func (n *Note) SplitName() string {
	if n.Test {
		return Test
	}
	return Train
}
