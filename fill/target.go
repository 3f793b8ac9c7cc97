package fill

import (
	"slices"
	"strings"

	"casebook/vocab"
)

// target is one thing to look for in a note: its anchor, with the other parts close by.
type target struct {
	anchor part
	others []part
	// alternative numbers the things that a label joins by "or"; all must be denied for a no.
	alternative int
	// narrower is set if the target is only one case of what is asked, so that its absence says nothing.
	narrower bool
	// spelled is set on a concept's name taken apart, which must stand in one noun phrase.
	spelled bool
}

// part is a concept, or words that no vocabulary knows.
type part struct {
	// concepts has several if the label's term is ambiguous.
	concepts []*vocab.Concept
	// words are folded, and stems are theirs in the note's language.
	words, stems []string
	// weak is set if the label's term is also an ordinary word, such as "pressure".
	weak bool
	// circumstance is set on a part such as "during effort", which may be anywhere in the sentence.
	circumstance bool
}

func conceptPart(concepts ...*vocab.Concept) part { return part{concepts: concepts} }

func (p part) isLiteral() bool { return len(p.concepts) == 0 }

func (p part) kind() vocab.Kind {
	if p.isLiteral() {
		return vocab.Unknown
	}
	return p.concepts[0].Kind
}

// describes reports whether the part only says where or how something else is.
func (p part) describes() bool { return p.kind() == vocab.Site || p.kind() == vocab.Modifier }

// covers reports whether c is one of the part's concepts or lies under one.
func (p part) covers(c *vocab.Concept) bool { return slices.ContainsFunc(p.concepts, c.IsA) }

func (p part) is(c *vocab.Concept) bool { return slices.Contains(p.concepts, c) }

func (p part) String() string {
	if p.isLiteral() {
		return `"` + strings.Join(p.words, " ") + `"`
	}
	names := make([]string, len(p.concepts))
	for i, c := range p.concepts {
		names[i] = c.Name
	}
	return strings.Join(names, "/")
}

func (t *target) String() string {
	names := []string{t.anchor.String()}
	for _, p := range t.others {
		names = append(names, p.String())
	}
	return strings.Join(names, " + ")
}

// unknownWords lists the words of the target that are matched only as they are written.
func (t *target) unknownWords() (words []string) {
	for _, p := range append([]part{t.anchor}, t.others...) {
		if p.isLiteral() {
			words = append(words, p.words...)
		}
	}
	return words
}
