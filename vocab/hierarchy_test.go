package vocab

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func build(t interface{ Fatal(...any) }, rows ...string) *Vocabulary {
	var b Builder
	if err := b.AddTSV("test", "id\tkind\tparents\tfacts\ten\n"+strings.Join(rows, "\n")); err != nil {
		t.Fatal(err)
	}
	return b.Build()
}

// tangled draws a vocabulary whose parents and facts point anywhere, in circles too.
func tangled(t *rapid.T) *Vocabulary {
	id := rapid.SampledFrom(strings.Split("abcdefghij", ""))
	var rows []string
	for range rapid.IntRange(1, 14).Draw(t, "rows") {
		var facts []string
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"site", "site", "covers", "absent", "implies"}), 0, 3).Draw(t, "facts") {
			facts = append(facts, name+"="+id.Draw(t, "target"))
		}
		kind, parents := rapid.SampledFrom([]string{"", "disease", "disease", "site"}).Draw(t, "kind"), rapid.SliceOfN(id, 0, 3).Draw(t, "parents")
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\tterm %d", id.Draw(t, "id"), kind, strings.Join(parents, ","), strings.Join(facts, " "), len(rows)))
	}
	return build(t, rows...)
}

func TestDescendantsMirrorAncestors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		concepts := tangled(t).Concepts()
		for _, c := range concepts {
			var below []int32
			for _, other := range concepts {
				if slices.Contains(other.Ancestors(), c) {
					below = append(below, other.Index)
				}
			}
			if got := slices.Sorted(slices.Values(c.Below())); !slices.Equal(got, below) || c.Descendants() != len(below) || slices.Contains(below, c.Index) {
				t.Fatalf("%s has %v below it, want %v", c.ID, got, below)
			}
			if slices.ContainsFunc(c.Parents, func(parent *Concept) bool { return parent == c || !c.IsA(parent) }) {
				t.Fatalf("%s is not under its parents", c.ID)
			}
		}
	})
}

func TestAConceptListsItsOwnTerms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := tangled(t)
		for _, c := range v.Concepts() {
			want := slices.DeleteFunc(slices.Collect(v.Terms("en")), func(term Term) bool { return term.Concept() != c })
			if got := slices.Collect(c.Terms("cs", "en")); !slices.Equal(got, want) {
				t.Fatalf("%s has %v, want %v", c.ID, got, want)
			}
		}
	})
}

func TestGoroutinesShareEachConcept(t *testing.T) {
	v := NewBuilder().Build()
	var seen [4][]*Concept
	var running sync.WaitGroup
	for i := range seen {
		running.Go(func() {
			for _, c := range v.Concepts() {
				seen[i] = append(append(seen[i], c), c.Ancestors()...)
			}
		})
	}
	running.Wait()
	for _, other := range seen[1:] {
		if !slices.Equal(other, seen[0]) {
			t.Error("goroutines got different concepts")
		}
	}
}

func TestFactsReferToIDsWithColons(t *testing.T) {
	v := build(t, "MY:1\tsite\t\t\tzorb", "MY:2\ttest\t\t\tzorbin", "MY:3\tdisease\t\tsite=MY:1 high=MY:2 low=MY:2:8\tzorbitis", "MY:4\tdrug\t\timplies=MY:3\tzorbol")
	test, disease := v.Concept("MY:2"), v.Concept("MY:3")
	if !slices.Equal(disease.Sites, []*Concept{v.Concept("MY:1")}) || !slices.Equal(v.Concept("MY:4").Implies, []*Concept{disease}) ||
		!slices.Equal(disease.Readings, []Reading{{test, High, 0}, {test, Low, 8}}) {
		t.Errorf("got sites %v and readings %v", disease.Sites, disease.Readings)
	}
}
