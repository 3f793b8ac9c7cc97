// Package growth checks that streams hold no more as they get longer. It counts live bytes, never time.
package growth

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"casebook"
	"casebook/deid"
	"casebook/extract"
	"casebook/fill"
	"casebook/format"
	"casebook/internal/parallel"
)

type stream = iter.Seq2[*casebook.Document, error]

var form = &casebook.Form{ID: "f", Lang: "en", Items: []casebook.Item{{ID: "fever", Label: "fever", Type: casebook.YesNo}}}

func liveBytes() int {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// notes yields n notes with long ids, five to a patient, and calls atEnd after the last.
func notes(n int, atEnd func()) stream {
	return func(yield func(*casebook.Document, error) bool) {
		for i := range n {
			doc := &casebook.Document{ID: fmt.Sprintf("%0200d", i), Lang: "en", Text: "No fever" + strings.Repeat(" ", 500) + "today.",
				Meta: casebook.Meta{casebook.MetaPatient: fmt.Sprint("p", i/5)}}
			if !yield(doc, nil) {
				return
			}
		}
		atEnd()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drain[T any](values iter.Seq2[T, error], each func(T) error) {
	for value, err := range values {
		must(0, each(must(value, err)))
	}
}

func ignore[T any](T) error { return nil }

func writeNotes(path string, docs stream) {
	w := must(format.CreateDocuments(path, format.WriteOptions{}))
	drain(docs, w.Write)
	must(0, w.Close())
}

func TestStreamsHoldLittleOfEachNote(t *testing.T) {
	// A note has over 700 bytes. What stays is a digest of its id, and what is known of its patient.
	const few, many, mostBytesPerNote = 4000, 14000, 150
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the notes in flight are few on any machine
	dir, filler := t.TempDir(), must(fill.New(form, fill.Options{}))
	reading := func(name string) func(int, func()) {
		return func(n int, measure func()) {
			path := filepath.Join(dir, name)
			writeNotes(path, notes(n, func() {}))
			drain(format.ReadDocuments([]string{path}, format.ReadOptions{}), func(*casebook.Document) error {
				if n--; n == 0 {
					measure()
				}
				return nil
			})
		}
	}
	filling := func(to string) func(int, func()) {
		return func(n int, measure func()) {
			w := must(format.CreateAnswers("", form, format.WriteOptions{To: to, Stdout: io.Discard}))
			defer w.Abort()
			drain(filler.Notes(notes(n, func() {})), w.Write)
			measure()
		}
	}
	for name, run := range map[string]func(n int, measure func()){
		"read JSONL":    reading("notes.jsonl"),
		"read CSV":      reading("notes.csv"),
		"read CoNLL":    reading("notes.conll"),
		"write CSV":     func(n int, measure func()) { writeNotes(filepath.Join(dir, "out.csv"), notes(n, measure)) },
		"fill to JSONL": filling("jsonl"),
		"fill to XLSX":  filling("xlsx"),
		"fill patients": func(n int, measure func()) { drain(filler.Patients(notes(n, measure)), ignore) },
	} {
		var before, after int
		run(few, func() { before = liveBytes() })
		run(many, func() { after = liveBytes() })
		if each := (after - before) / (many - few); each > mostBytesPerNote {
			t.Errorf("%s holds %d bytes of each note", name, each)
		}
	}
}

func TestNewNumbersDoNotPileUp(t *testing.T) {
	analyzer, next := extract.New(extract.Options{}), 0
	read := func(notes int) int {
		for range notes {
			var text bytes.Buffer
			for range 100 {
				next++
				fmt.Fprintf(&text, "Bed %d. ", next)
			}
			must(analyzer.Analyze(&casebook.Document{ID: "n", Lang: "en", Text: text.String()}))
		}
		return liveBytes()
	}
	if before, after := read(50), read(450); after-before > 2<<20 {
		t.Errorf("45,000 numbers left %d bytes", after-before)
	}
	runtime.KeepAlive(analyzer)
}

func TestAPastedAttachmentIsScrambledInLinearWork(t *testing.T) {
	d := must(deid.New(deid.Options{Mode: deid.Surrogates, Key: bytes.Repeat([]byte("k"), deid.ShortestKey)}))
	checkLinear(t, 5_000, func(digits int) {
		doc := &casebook.Document{ID: "n", Lang: "en", Text: "MRN " + strings.Repeat("12", digits/2)}
		drain(d.Run(parallel.Values([]*casebook.Document{doc})), func(out *casebook.Document) error {
			if strings.Contains(out.Text, doc.Text[len("MRN "):]) {
				t.Error("the number stayed")
			}
			return nil
		})
	})
}

func TestManyOptionsAreReadInLinearWork(t *testing.T) {
	analyzer := extract.New(extract.Options{})
	checkLinear(t, 400, func(options int) {
		item := casebook.Item{ID: "a", Label: "diagnosis", Type: casebook.Choice}
		for i := range options {
			item.Options = append(item.Options, casebook.Option{Code: fmt.Sprintf("%0100d", i), Label: fmt.Sprint("type ", i)})
		}
		filler := must(fill.New(&casebook.Form{ID: "f", Lang: "en", Items: []casebook.Item{item}}, fill.Options{Analyzer: analyzer}))
		must(filler.Fill(&casebook.Document{ID: "n", Lang: "en", Text: "No fever."}))
	})
}

// checkLinear compares the bytes that work allocates on an amount and on ten times that.
func checkLinear(t *testing.T, amount int, work func(amount int)) {
	t.Helper()
	allocated := func(amount int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		work(amount)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	work(amount) // compiles the language
	if small, large := allocated(amount), allocated(10*amount); large > 20*small {
		t.Errorf("ten times the input allocates %d bytes, up from %d", large, small)
	}
}
