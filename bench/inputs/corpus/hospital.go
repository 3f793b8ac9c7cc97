package corpus

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"time"

	"casebook"
	"casebook/text"
)

const wordsPerNote, notesPerPatient = 280, 15

// Hospital yields n notes like an archive's: 280 words on average, about 15 to a
// patient and in no order, each with a date and digits of its own.
func Hospital(sources []*casebook.Document, n int) iter.Seq[*casebook.Document] {
	return func(yield func(*casebook.Document) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for doc := range Spliced(joined(sources), n) {
			day := time.Date(2020, time.January, 1+random.IntN(1500), 0, 0, 0, 0, time.UTC)
			doc.Meta = casebook.Meta{casebook.MetaPatient: fmt.Sprint("p", random.IntN(n/notesPerPatient+1)), casebook.MetaDate: day.Format(time.DateOnly)}
			if doc.Text = changeLastDigits(doc.Text, random); !yield(doc) {
				return
			}
		}
	}
}

// joined carries over what a note has too much or too little, so that the mean is right.
func joined(sources []*casebook.Document) (notes []*casebook.Document) {
	var note strings.Builder
	words := 0
	for _, doc := range sources {
		for sentence := range strings.SplitAfterSeq(strings.TrimSpace(doc.Text)+"\n", ". ") {
			note.WriteString(sentence)
			if words += text.CountWords(sentence); words >= (len(notes)+1)*wordsPerNote {
				notes = append(notes, &casebook.Document{Lang: doc.Lang, Text: note.String()})
				note.Reset()
			}
		}
	}
	return notes
}

// changeLastDigits keeps each number plausible. One that stands alone, or is part of a name such as B12, stays.
func changeLastDigits(note string, random *rand.Rand) string {
	changed, isDigit := []byte(note), func(b byte) bool { return b >= '0' && b <= '9' }
	for start := 0; start < len(changed); start++ {
		end := start
		for end < len(changed) && isDigit(changed[end]) {
			end++
		}
		if end-start > 1 && start > 0 && changed[start-1] == ' ' {
			changed[end-1] = '0' + byte(random.IntN(10))
		}
		start = end
	}
	return string(changed)
}
