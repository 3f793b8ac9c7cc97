package extract

import "casebook/vocab"

// reordered finds a term whose last word stands first: "abuse of alcohol" for
// "alcohol abuse" and, where the order is free, "selhání srdeční" for "srdeční selhání".
func (a *Analysis) reordered(i, limit int) (longest term) {
	const mostWords = 3 // before the head
	head, from := a.Words[i], i+1
	if head.stemID == 0 || from >= limit || !a.isContent(i) || head.starts&(cueQualifiers|cueResult|cueChange) != 0 {
		return term{}
	}
	words := 1
	if a.language.adjectiveFirst && a.Words[from].is&cueOf != 0 {
		from, words = a.skip(from+1, limit, cueArticle), mostWords
	} else if !a.language.freeOrder {
		return term{}
	}
	if from >= limit || !a.isContent(from) {
		return term{}
	}
	index, node := a.language.terms, a.Words[from].term
	for end := from + 1; node != 0 && end <= min(limit, from+words); end++ {
		// What follows must not begin a longer term of its own: "pain of chest wall origin".
		goesOn := end < limit && index.next(node, a.Words[end]) != 0
		if whole := index.next(node, head); whole != 0 && !goesOn {
			if t := a.longestTerm(head, whole, Range{i, end}, end); t.first(vocab.Finding, vocab.Disease, vocab.Test, vocab.Procedure) != nil {
				longest = t
			}
		}
		if !goesOn {
			break
		}
		node = index.next(node, a.Words[end])
	}
	return longest
}
