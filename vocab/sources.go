package vocab

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed sources.tsv
var sourceList string

// sourceClass is what an identifier of a published vocabulary says of its concepts.
type sourceClass struct {
	kind Kind
	// leftOut concepts get no terms, and the kind Modifier so that later translations pass them over too.
	leftOut bool
	rank    int16 // lower wins; zero for what is not listed
}

var sourceClasses = sync.OnceValue(func() map[string]sourceClass {
	classes, rank := map[string]sourceClass{}, int16(0)
	for line := range strings.Lines(sourceList) {
		if line[0] == '#' {
			continue
		}
		rank++
		fields := strings.Fields(line)
		class := sourceClass{kind: Modifier, leftOut: true, rank: rank}
		if kind := slices.Index(kindNames[:], fields[0]); kind >= 0 {
			class = sourceClass{kind: Kind(kind), rank: rank}
		}
		for _, id := range fields[1:] {
			classes[id] = class
		}
	}
	return classes
})

// ontologyEntry returns the entry for an id such as HP:0001945, with the kind that the id implies.
func (b *Builder) ontologyEntry(id string) *entry {
	entry := b.entry(id)
	if class, listed := sourceClasses()[id]; listed {
		entry.kind = class.kind
	} else if prefix, _, _ := strings.Cut(id, ":"); entry.kind == Unknown {
		entry.kind = sourceClasses()[prefix].kind
	}
	return entry
}
