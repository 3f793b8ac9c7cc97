package preannotate

import (
	"slices"

	"casebook/extract"
	"casebook/text"
)

// termNode is a trie over the stems of the user's terms. They are matched apart
// from the vocabulary, so that none is lost inside a longer term of it.
type termNode struct {
	next   map[string]*termNode
	senses []termSense
}

type termSense struct {
	label string
	// written is set on a short form, which must be written just so.
	written string
}

func (n *termNode) add(term *extract.Analysis, label string) {
	for _, word := range term.Words {
		if word.Fold == "-" {
			continue
		}
		if n.next == nil {
			n.next = map[string]*termNode{}
		}
		if n.next[word.Stem] == nil {
			n.next[word.Stem] = &termNode{}
		}
		n = n.next[word.Stem]
	}
	// A longer word in capitals is more likely from a list that is all in capitals.
	const longestShortForm = 4
	sense := termSense{label: label}
	if written := term.Doc.Text; isShortForm(written) && len([]rune(written)) <= longestShortForm {
		sense.written = written
	}
	if !slices.Contains(n.senses, sense) {
		n.senses = append(n.senses, sense)
	}
}

// findTerms finds the longest term of each label at each place.
func (f *finder) findTerms() {
	if f.terms.next == nil {
		return
	}
	reached := map[string]int{}
	var here []find
	for i, word := range f.Words {
		here = here[:0]
		for node, end := f.terms.next[word.Stem], i+1; node != nil; end++ {
			for _, sense := range node.senses {
				if i >= reached[sense.label] && (sense.written == "" || sense.written == f.Text(tokens(i, end))) {
					here = append(here, find{Range: tokens(i, end), label: sense.label})
				}
			}
			if f.word(end) == "-" {
				end++
			}
			if end >= len(f.Words) || f.Tokens[end].Gap == text.Paragraph {
				break
			}
			node = node.next[f.Words[end].Stem]
		}
		for _, found := range slices.Backward(here) {
			if i >= reached[found.label] {
				reached[found.label], found.qualifiers = found.To, new(f.Qualify(found.Range))
				f.add(found)
			}
		}
	}
}
