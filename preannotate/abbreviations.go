package preannotate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// abbreviation is a listed short form.
type abbreviation struct {
	short, long string
	// concept is what the expansion names, if the user listed it and the vocabulary knows.
	concept *vocab.Concept
}

// abbreviations holds short forms by their first token as written, longest first.
type abbreviations struct {
	byFirst map[string][]*abbreviation
	// lengths has, for each first byte, a bit for each length of token. It spares most words a look-up.
	lengths [256]uint64
}

func (x *abbreviations) startingWith(token string) []*abbreviation {
	if x.lengths[token[0]]&(1<<(len(token)%64)) == 0 {
		return nil
	}
	return x.byFirst[token]
}

// add lists a short form that is not listed yet. One in lower case may also start a sentence.
func (x *abbreviations) add(entry abbreviation, first string) {
	keys := []string{first}
	if initial, size := utf8.DecodeRuneInString(first); unicode.IsLower(initial) && len(first) > size && first == strings.ToLower(first) {
		keys = append(keys, string(unicode.ToUpper(initial))+first[size:])
	}
	for _, key := range keys {
		entry.short = key + entry.short[len(first):]
		if !slices.ContainsFunc(x.byFirst[key], func(a *abbreviation) bool { return a.short == entry.short }) {
			x.byFirst[key] = append(x.byFirst[key], new(entry))
			slices.SortStableFunc(x.byFirst[key], func(a, b *abbreviation) int { return len(b.short) - len(a.short) })
		}
		x.lengths[key[0]] |= 1 << (len(key) % 64)
		first = key
	}
}

// findAbbreviations trusts the note's own definitions first, then the lists, then the vocabulary.
func (f *finder) findAbbreviations() {
	defined := f.ShortForms
	for i := 0; i < len(f.Tokens); i++ {
		for len(defined) > 0 && defined[0].Short.From < i {
			defined = defined[1:]
		}
		found := find{kind: kindAbbreviation}
		switch {
		case len(defined) > 0 && defined[0].Short.From == i:
			found.Range, found.note = defined[0].Short, strings.Join(strings.Fields(f.Text(defined[0].Long)), " ")
		case f.Tokens[i].Kind != text.Word:
			continue
		default:
			found.Range, found.note = f.abbreviationAt(i)
		}
		if !found.Empty() {
			f.add(found)
			i = found.To - 1
		}
	}
}

func (f *finder) abbreviationAt(i int) (r extract.Range, expansion string) {
	var holder find
	if n := f.taken[i]; n != 0 {
		holder = f.finds[n-1]
	}
	if holder.kind == kindUnit || holder.kind == kindStrength || holder.kind == kindDate || holder.kind == kindDuration {
		return r, ""
	}
	for _, listed := range f.abbreviations.startingWith(f.Tokens[i].In(f.Doc.Text)) {
		if r = f.spells(i, listed.short); r.Empty() || !f.standsAlone(r, holder.kind == kindTest) {
			continue
		}
		if listed.concept != nil && f.isFree(r) {
			f.take(find{Range: r, kind: f.kindOf(listed.concept), concept: listed.concept, qualifiers: new(f.Qualify(r))})
		}
		return r, listed.long
	}
	if holder.concept == nil {
		return extract.Range{}, ""
	}
	// The whole term may be a short form, or one word of it, as in "CT of the chest".
	if written := f.Text(holder.Range); holder.From == i && isShortForm(written) && f.expansions.of(holder.concept, written) != "" {
		return holder.Range, f.expansions.of(holder.concept, written)
	}
	if written := f.Tokens[i].In(f.Doc.Text); isShortForm(written) && f.expansions.only(written) != "" {
		return tokens(i, i+1), f.expansions.only(written)
	}
	return extract.Range{}, ""
}

// spells returns the tokens from i on that are exactly the short form, if they are.
func (f *finder) spells(i int, short string) extract.Range {
	start := int(f.Tokens[i].Start)
	if !strings.HasPrefix(f.Doc.Text[start:], short) {
		return extract.Range{}
	}
	for end := i; end < len(f.Tokens) && int(f.Tokens[end].End) <= start+len(short); end++ {
		if int(f.Tokens[end].End) == start+len(short) {
			return tokens(i, end+1)
		}
	}
	return extract.Range{}
}

// standsAlone rules out a part of a code such as T2N0, and a letter or a function word that lists also have.
func (f *finder) standsAlone(r extract.Range, isTest bool) bool {
	written := f.Text(r)
	if isTest || strings.Contains(written[:len(written)-1], ".") {
		return true
	}
	if f.glued(r.From) && f.is(r.From-1, text.Number) || f.glued(r.To) && f.is(r.To, text.Number) && f.is(r.To-1, text.Word) {
		return false
	}
	return utf8.RuneCountInString(written) > 1 && (!f.Words[r.From].IsGrammar() || r.To > r.From+1 || isShortForm(written))
}

// isShortForm reports whether s is one short word with several capitals.
func isShortForm(s string) bool {
	const longest = 10
	if len(s) > longest {
		return false
	}
	capitals := 0
	for _, r := range s {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return capitals > 1 && !strings.Contains(s, " ")
}
