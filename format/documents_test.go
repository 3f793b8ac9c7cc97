package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"casebook"
	"casebook/format/source"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/text"
)

func readStdin(content, from string) ([]*casebook.Document, error) {
	return parallel.Collect(ReadDocuments([]string{"-"}, ReadOptions{From: from, Stdin: strings.NewReader(content)}))
}

func writeStdout(t tester, to string, docs ...*casebook.Document) string {
	var out bytes.Buffer
	w, err := CreateDocuments("-", WriteOptions{To: to, Stdout: &out})
	check(t, err)
	for _, doc := range docs {
		check(t, w.Write(doc))
	}
	check(t, w.Close())
	return out.String()
}

func TestTextAndOffsetsSurviveFiles(t *testing.T) {
	part := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"Hb", " ", "\r\n", "\n", "ž", "e\u0301", "😀", `"`, ",", "\t", "=", "\u2028", "\ufeff"})),
		func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, marked := part.Draw(t, "before"), part.Draw(t, "marked")
		start, end := len(before), len(before+marked)
		doc := &casebook.Document{ID: "007", Text: before + marked + part.Draw(t, "after"), Meta: casebook.Meta{"ward": "A;1"},
			Spans: []casebook.Span{{Label: "X", Start: start, End: end, Fragments: [][2]int{{start, end}}}}}
		line := writeStdout(t, "jsonl", doc)
		var inFile casebook.Document
		check(t, json.Unmarshal([]byte(line), &inFile))
		equal(t, string([]rune(inFile.Text)[inFile.Spans[0].Start:inFile.Spans[0].End]), marked)
		for _, name := range []string{"jsonl", "csv", "tsv"} {
			if name != "jsonl" {
				doc.Spans = nil
			}
			got, err := readStdin(writeStdout(t, name, doc), "")
			check(t, err)
			equal(t, got, []*casebook.Document{doc})
		}
	})
}

func TestNotesAsSaved(t *testing.T) {
	want := []*casebook.Document{{ID: "1", Text: "Horečka", Meta: casebook.Meta{"patient": "07", "date": "2024-03-24"}}}
	line := `{"id": 1, "text": "Horečka", "meta": {"patient": "07", "date": "2024-03-24", "ward": null}}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\ttext\tpatient\tdate\r\n1\tHorečka\t07\t24/03/2024\r\n")
	check(t, err)
	for _, c := range []struct {
		name, content string
		options       ReadOptions
	}{
		{"a.JSONL", "\ufeff\r\n" + line + "\r\n\r\n", ReadOptions{}},
		{"a.json", "[\n" + line + "\n]\n", ReadOptions{}},
		{"array.jsonl", "[" + line + "]", ReadOptions{}},
		{"indented.jsonl", strings.ReplaceAll(line, "{", "{\r\n "), ReadOptions{}},
		{"dots.jsonl", "\r" + strings.Replace(line, "2024-03-24", "24.3.2024", 1) + "\r", ReadOptions{}},
		{"export", line, ReadOptions{}},
		{"a.tsv", wide, ReadOptions{}},
		{"a.csv", "Notes;;;\nDatum;Pacient;Zpr\xe1va;ID\n24.3.2024;07;Hore\xe8ka;1\n", ReadOptions{Encoding: "cp1250"}},
		{"a.dat", "w,x,y,z\n1,Horečka,07,03/24/24", ReadOptions{From: "csv", IDColumn: "W", TextColumn: "x", PatientColumn: "y", DateColumn: "z", DateOrder: "mdy"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := parallel.Collect(ReadDocuments([]string{writeFile(t, c.name, c.content)}, c.options))
			check(t, err)
			equal(t, got, want)
		})
	}
}

func TestUnknownKeysAreKept(t *testing.T) {
	docs, err := readStdin(`{"id":"a","text":"x","src":{"n":[1.5]},"ext":{"k":1},"spans":[{"id":"s","label":"L","start":0,"end":1,"cui":"C1"}],`+
		`"relations":[{"label":"r","from":"s","to":"s","w":true}]}`, "")
	check(t, err)
	equal(t, writeStdout(t, "jsonl", docs...), `{"id":"a","text":"x","spans":[{"id":"s","label":"L","start":0,"end":1,"ext":{"cui":"C1"}}],`+
		`"relations":[{"label":"r","from":"s","to":"s","ext":{"w":true}}],"ext":{"k":1,"src":{"n":[1.5]}}}`+"\n")
}

func TestABrokenNoteCostsOnlyItself(t *testing.T) {
	for line, want := range map[string]string{
		`{"id":"b","text":"Novak \xe9"}`:                                      "note b: not valid JSON at column",
		"{\"id\":\"b\",\"text\":\"Novak \xe9\"}":                              "--encoding",
		`{"text":"Novak"}`:                                                    `no "id"`,
		`{"id":"b","body":"Novak"}`:                                           `note b: no "text"`,
		`{"id":"b","text":["Novak"]}`:                                         "text must be text in quotes",
		`{"id":"b","text":"Novak","text":"x"}`:                                `"text" comes twice`,
		`{"id":"a","text":"Novak"}`:                                           "duplicate id, first used at",
		`{"id":"b","text":"Novak","spans":[{"label":"L","end":1}]}`:           `span 1 needs "label", "start" and "end"`,
		`{"id":"b","text":"Novák","spans":[{"label":"L","start":0,"end":6}]}`: "the text has 5 characters",
		`{"id":"b","text":"Novak","relations":[{"from":"s","to":"t"}]}`:       "must be ids of this note's spans",
		`Mr Novak`: "not valid JSON at column 1",
	} {
		var ids []string
		var failure *casebook.NoteError
		path := writeFile(t, "n.jsonl", `{"id":"a","text":""}`+"\n"+line+"\n"+`{"id":"c","text":""}`)
		for doc, err := range ReadDocuments([]string{path}, ReadOptions{}) {
			if !errors.As(err, &failure) {
				ids = append(ids, doc.ID)
			}
		}
		equal(t, ids, []string{"a", "c"})
		equal(t, failure.Where, path+":2")
		if failsWith(t, failure, want); strings.Contains(failure.Error(), "Nov") {
			t.Errorf("the error quotes the note: %v", failure)
		}
	}
}

func TestAnUnusableFileIsFatal(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n1,2\n":             "--text-column",
		"text\nx\n":              "--id-column",
		"id,text,Text\n1,a,b\n":  `two columns are called "Text"`,
		"i\x00d\x00,\x00t\x00\n": "--encoding",
	} {
		_, err := readStdin(content, "csv")
		if _, ofNote := errors.AsType[*casebook.NoteError](err); ofNote {
			t.Errorf("%v is only a note's error", err)
		}
		failsWith(t, err, want)
	}
}

func TestAnAmbiguousDateIsWithheld(t *testing.T) {
	var warnings []string
	docs, err := parallel.Collect(ReadDocuments([]string{writeFile(t, "n.csv", "id,text,date\n1,a,03/04/2024\n2,b,05/06/2024\n")},
		ReadOptions{Warn: func(message string) { warnings = append(warnings, message) }}))
	check(t, err)
	equal(t, docs[0].Meta, casebook.Meta{"date_as_written": "03/04/2024"})
	equal(t, len(warnings), 1)
	failsWith(t, errors.New(warnings[0]), "--date-order")
}

func TestEmptyInputIsMentioned(t *testing.T) {
	var warnings []string
	docs, err := parallel.Collect(ReadDocuments([]string{writeFile(t, "a.jsonl", ""), writeFile(t, "b.txt", " \n"), writeFile(t, "c.txt", "padded\x00\x00\n")},
		ReadOptions{Warn: func(message string) { warnings = append(warnings, filepath.Base(message)) }}))
	check(t, err)
	equal(t, len(docs), 2)
	equal(t, warnings, []string{"a.jsonl: holds no notes", "b.txt: note b: the text is empty"})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("a"), len(p))), nil }

func TestSizeLimit(t *testing.T) {
	for from, start := range map[string]string{"jsonl": "{", "csv": "id,text\n1,", "txt": ""} {
		options := ReadOptions{From: from, Stdin: io.MultiReader(strings.NewReader(start), endless{})}
		if _, err := parallel.Collect(ReadDocuments([]string{"-"}, options)); !errors.Is(err, source.ErrTooLarge) {
			t.Errorf("%s: got the error %v", from, err)
		}
	}
}

func TestFolders(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"b.TXT", "ward/a.txt", "._b.txt", ".git/c.txt", "form.json"} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(root, name), []byte("\ufeffa\r\n"), 0o600))
	}
	docs, err := parallel.Collect(ReadDocuments([]string{root}, ReadOptions{}))
	check(t, err)
	equal(t, docs, []*casebook.Document{{ID: "b", Text: "a\r\n"}, {ID: "a", Text: "a\r\n"}})

	_, err = CreateAnswers(filepath.Join(root, "ward", "a.txt"), visitForm, WriteOptions{Inputs: []string{root}})
	failsWith(t, err, "is also an input")

	out := filepath.Join(t.TempDir(), "out")
	w, err := CreateDocuments(out, WriteOptions{To: "txt"})
	check(t, err)
	check(t, w.Write(docs[0]))
	failsWith(t, w.Write(&casebook.Document{ID: "../x"}), "cannot be a file's name")
	check(t, w.Close())
	again, err := parallel.Collect(ReadDocuments([]string{out}, ReadOptions{}))
	check(t, err)
	equal(t, again, docs[:1])
}

func FuzzReadDocuments(f *testing.F) {
	f.Add(`{"id":1,"text":"žá","meta":{"a":[1]},"spans":[{"label":"L","start":0,"end":2,"fragments":[[0,1]]}],"x":1e3}`)
	f.Add("[{\"id\":\"a\",\"text\":\"\"},\n{\"id\":\"b\",\"text\":\"\"}]")
	f.Add("id;text;date\n1;\"a\";1.2.2024 8:00\n")
	f.Fuzz(func(t *testing.T, content string) {
		for doc, err := range ReadDocuments([]string{"-"}, ReadOptions{Stdin: strings.NewReader(content)}) {
			if err != nil {
				continue
			}
			line := writeStdout(t, "jsonl", doc)
			again, err := readStdin(line, "jsonl")
			check(t, err)
			equal(t, again[0].Text, doc.Text)
			equal(t, len(again[0].Spans), len(doc.Spans))
		}
	})
}

// BenchmarkConvert reads a million words of gzipped JSONL and writes them again.
func BenchmarkConvert(b *testing.B) {
	paths := []string{shareddata.Path(b, "data/e3c/en/layer3.jsonl.gz")}
	words := 0
	for doc, err := range ReadDocuments(paths, ReadOptions{}) {
		check(b, err)
		words += text.CountWords(doc.Text)
	}
	for b.Loop() {
		w, err := CreateDocuments("-", WriteOptions{Stdout: io.Discard})
		check(b, err)
		for doc, err := range ReadDocuments(paths, ReadOptions{}) {
			check(b, errors.Join(err, w.Write(doc)))
		}
		check(b, w.Close())
	}
	b.ReportMetric(float64(words*b.N)/b.Elapsed().Seconds(), "words/s")
}
