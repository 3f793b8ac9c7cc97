//go:build unix

package main

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"casebook"
	"casebook/format"
	"casebook/text"
)

const wordsPerNote, notesPerPatient = 280, 15

// writeNotes joins the source into notes of full length, has bench/cohort splice those into as many
// as are wanted, and gives each a patient, a date and digits of its own. It returns their words.
func writeNotes(dir string) (words int, err error) {
	joined, spliced := filepath.Join(dir, "joined.jsonl"), filepath.Join(dir, "spliced.jsonl")
	if err := write(joined, join(format.ReadDocuments([]string{*source}, format.ReadOptions{}))); err != nil {
		return 0, err
	}
	if err := goCommand("run", "./bench/cohort", "-notes", fmt.Sprint(*notes), "-o", spliced, joined); err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	err = write(filepath.Join(dir, "notes.jsonl"), func(yield func(*casebook.Document, error) bool) {
		for doc, err := range format.ReadDocuments([]string{spliced}, format.ReadOptions{}) {
			if err == nil {
				day := time.Date(2020, time.January, 1+random.IntN(1500), 0, 0, 0, 0, time.UTC)
				doc.Meta = casebook.Meta{casebook.MetaPatient: fmt.Sprint("p", random.IntN(*notes/notesPerPatient+1)), casebook.MetaDate: day.Format(time.DateOnly)}
				doc.Text = changeLastDigits(doc.Text, random)
				words += text.CountWords(doc.Text)
			}
			if !yield(doc, err) {
				return
			}
		}
	})
	return words, errors.Join(err, os.Remove(joined), os.Remove(spliced))
}

// join carries over what a note has too much or too little, so that the mean is right.
func join(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		var note strings.Builder
		words, made := 0, 0
		for doc, err := range docs {
			if err != nil {
				yield(nil, err)
				return
			}
			for sentence := range strings.SplitAfterSeq(strings.TrimSpace(doc.Text)+"\n", ". ") {
				note.WriteString(sentence)
				if words += text.CountWords(sentence); words < (made+1)*wordsPerNote {
					continue
				}
				if made++; !yield(&casebook.Document{ID: fmt.Sprint(made), Lang: doc.Lang, Text: note.String()}, nil) {
					return
				}
				note.Reset()
			}
		}
	}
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

func write(path string, docs iter.Seq2[*casebook.Document, error]) error {
	w, err := format.CreateDocuments(path, format.WriteOptions{})
	if err != nil {
		return err
	}
	defer w.Abort()
	for doc, err := range docs {
		if err == nil {
			err = w.Write(doc)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}
