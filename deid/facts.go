package deid

import (
	"reflect"
	"unicode"
	"unicode/utf8"

	"casebook/extract"
	"casebook/text"
)

// facts are what the lists and its spelling say of a token. They hold no pointer, so they cost the collector nothing.
type facts struct {
	is, starts, ends trait
	phrases          int32
	rules            uint64 // a bit for each rule that it is a cue of
	shape            shape
}

// spellings remembers the facts of recent words, which spares most look-ups in the lists.
type spellings [1 << 12]struct {
	word  *extract.Word
	facts facts
}

func (s *spellings) facts(l *lexicon, w *extract.Word, token text.Token, content string) facts {
	written := token.In(content)
	if len(written) > 2 && written[1] == '.' && token.Kind == text.Word { // "F.C" shares its word with "FC"
		return l.facts(w.Fold, shapeOf(written))
	}
	const spread = 0x9e3779b97f4a7c15
	slot := &s[uint64(reflect.ValueOf(w).Pointer())*spread>>52]
	if slot.word != w {
		var written shape
		if token.Kind == text.Word {
			written = shapeOf(token.In(content))
		}
		slot.word, slot.facts = w, l.facts(w.Fold, written)
	}
	return slot.facts
}

// facts looks up a word, and a name also in its inflected forms.
func (l *lexicon) facts(fold string, s shape) facts {
	f := facts{shape: s}
	if e := l.words[fold]; e != nil {
		f.is, f.starts, f.ends, f.phrases = e.is, e.starts, e.ends, e.phrases
		f.rules = rulesWhere(func(r rule) bool { return r.cues&e.starts != 0 })
	}
	if f.is == 0 && hasEnding(fold, l.roleEndings) { // Pflegemutter
		f.is, f.starts = role, f.starts|role
		f.rules |= rulesWhere(func(r rule) bool { return r.cues&role != 0 })
	}
	// Greek letters name proteins, but a word in another script can only be a name.
	if first, _ := utf8.DecodeRuneInString(fold); first > unicode.MaxLatin1 && l.latin && (unicode.Is(unicode.Lo, first) || s&capital != 0 && unicode.Is(unicode.Cyrillic, first) && s&(letter|upper) == 0) && !unicode.Is(unicode.Latin, first) {
		f.shape |= alien
	}
	named := s&(capital|letter) == capital || l.inflects() && len(fold) > 4 && f.is == 0
	if !named || f.is&(person|place) != 0 && f.is&foreign == 0 {
		return f
	}
	var room [6]reading
	for _, r := range l.readings(room[:0], fold) {
		if is := l.bases[r.stem]; is != 0 && (len(r.stem) > shortestStem || s&upper == 0) {
			f.is |= is
			f.shape |= inflected
		}
	}
	return f
}
