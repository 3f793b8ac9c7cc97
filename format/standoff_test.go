package format

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"casebook"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
)

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func readCorpus(t fataler, path string) []*casebook.Document {
	t.Helper()
	docs, err := parallel.Collect(ReadDocuments([]string{path}, ReadOptions{}))
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

// through writes documents in a format, and reads them back.
func through(t fataler, docs []*casebook.Document, to, path string) []*casebook.Document {
	t.Helper()
	w, err := CreateDocuments(path, WriteOptions{To: to})
	for _, doc := range docs {
		if err == nil {
			err = w.Write(doc)
		}
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return readCorpus(t, path)
}

// meaning is a document as JSON, without the order of its annotations and what its formats keep for themselves.
func meaning(doc *casebook.Document) []byte {
	own := func(ext casebook.Ext) casebook.Ext {
		kept := casebook.Ext{}
		for key, value := range ext {
			if !strings.HasPrefix(key, "brat.") && !strings.HasPrefix(key, "xmi.") {
				kept[key] = value
			}
		}
		return kept
	}
	d := *doc
	d.Ext, d.Spans, d.Relations = own(d.Ext), slices.Clone(d.Spans), slices.Clone(d.Relations)
	for i := range d.Spans {
		d.Spans[i].Ext = own(d.Spans[i].Ext)
	}
	for i := range d.Relations {
		d.Relations[i].Ext = own(d.Relations[i].Ext)
	}
	slices.SortFunc(d.Spans, func(a, b casebook.Span) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(d.Relations, func(a, b casebook.Relation) int {
		return cmp.Compare(a.ID+a.From+a.To+a.Label, b.ID+b.From+b.To+b.Label)
	})
	data, _ := MarshalDocument(&d)
	return data
}

func TestCorporaSurviveBratAndXMI(t *testing.T) {
	for _, corpus := range []string{"data/e3c/it/layer1", "formats/uima/ctakes-output/mts_sample_note_97_1152.txt.xmi",
		"formats/brat/brat-tutorials/news", "formats/brat/bratiaa-4-annotators/example-project", "data/czech-sample"} {
		docs := readCorpus(t, shareddata.Path(t, corpus))
		docs = docs[:min(len(docs), 20)]
		back := docs
		for _, to := range []string{"brat", "jsonl", "xmi", "brat"} {
			back = through(t, back, to, filepath.Join(t.TempDir(), "out"))
			for i := range docs {
				if len(back) != len(docs) || !bytes.Equal(meaning(back[i]), meaning(docs[i])) {
					t.Fatalf("%s: note %s changed through %s", corpus, docs[i].ID, to)
				}
			}
		}
	}
}

func anyDocument(t *rapid.T) *casebook.Document {
	characters := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "è", " ", "\n", "\r\n", "\t", "😀", "<", "&", "\f", "\uFEFF", `"`}), 0, 12).Draw(t, "text")
	word := rapid.SampledFrom([]string{"", "Fever", "two words", "Token", "value", "true", "a:b\n<", "begin", "7", "identifier", "Relation"})
	name := word.Filter(func(s string) bool { return s != "" })
	doc := &casebook.Document{ID: rapid.SampledFrom([]string{"n1", "a/b", ".x", "n.txt"}).Draw(t, "id"), Text: strings.Join(characters, ""),
		Lang: rapid.SampledFrom([]string{"", "it"}).Draw(t, "lang"), Meta: rapid.MapOfN(name, name, 0, 1).Draw(t, "meta")}
	provenance := rapid.SampledFrom([]casebook.Provenance{{}, {By: "ana", Status: casebook.Suggested}, {Status: casebook.Rejected, Origin: "s9"}})
	for i := range rapid.IntRange(0, 3).Draw(t, "spans") {
		cuts := rapid.SliceOfN(rapid.IntRange(0, len(characters)), 4, 4).Draw(t, "cuts")
		slices.Sort(cuts)
		at := func(i int) int { return len(strings.Join(characters[:cuts[i]], "")) }
		span := casebook.Span{
			ID: rapid.SampledFrom([]string{"T", "s", ""}).Draw(t, "prefix") + fmt.Sprint(3-i), Label: name.Draw(t, "label"), Start: at(0), End: at(3),
			Attrs: rapid.MapOfN(name, word, 0, 2).Draw(t, "attrs"), Concept: word.Draw(t, "concept"), Note: word.Draw(t, "note"),
			Confidence: rapid.SampledFrom([]float64{0, 0.25}).Draw(t, "confidence"), Provenance: provenance.Draw(t, "provenance"),
		}
		if len(slices.Compact(slices.Clone(cuts))) == 4 {
			span.Fragments = [][2]int{{at(0), at(1)}, {at(2), at(3)}}
		}
		doc.Spans = append(doc.Spans, span)
		if i > 0 && rapid.Bool().Draw(t, "related") {
			doc.Relations = append(doc.Relations, casebook.Relation{Label: name.Draw(t, "relation"), From: span.ID, To: doc.Spans[0].ID,
				Attrs: rapid.MapOfN(name, word, 0, 1).Draw(t, "attrs"), Note: word.Draw(t, "note"), Provenance: provenance.Draw(t, "provenance")})
		}
	}
	return doc
}

func TestAnyDocumentSurvivesBratAndXMI(t *testing.T) {
	root, run := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		doc := anyDocument(t)
		for _, to := range []string{"brat", "xmi"} {
			run++
			back := through(t, []*casebook.Document{doc}, to, filepath.Join(root, fmt.Sprint(run)))
			if got, want := meaning(back[0]), meaning(doc); !bytes.Equal(got, want) {
				t.Fatalf("through %s\n got %s\nwant %s", to, got, want)
			}
		}
	})
}

func TestAnnotatorsEditsWinOverWhatWasSaved(t *testing.T) {
	suggested := casebook.Provenance{By: "rules", Status: casebook.Suggested}
	doc := &casebook.Document{ID: "n", Lang: "en", Text: "fever and cough", Spans: []casebook.Span{
		{ID: "a", Label: "Sign", End: 5, Provenance: suggested}, {ID: "b", Label: "Sign", Start: 10, End: 15, Provenance: suggested},
	}, Relations: []casebook.Relation{{Label: "with", From: "a", To: "b"}}}
	folder := filepath.Join(t.TempDir(), "out")
	through(t, []*casebook.Document{doc}, "brat", folder)
	edited := "T1\tSign 0 5\tfever\nT2\tDisease 10 15\tcough\nR1\twith Arg1:T1 Arg2:T2\n"
	if err := os.WriteFile(filepath.Join(folder, "n.ann"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	doc.Spans[1], doc.Relations[0].To = casebook.Span{ID: "T2", Label: "Disease", Start: 10, End: 15}, "T2"
	if got := meaning(readCorpus(t, folder)[0]); !bytes.Equal(got, meaning(doc)) {
		t.Errorf("read %s", got)
	}
}

func TestFolderPerAnnotator(t *testing.T) {
	docs := readCorpus(t, shareddata.Path(t, "formats/brat/bratiaa-4-annotators/example-project"))
	if len(docs) != 7 || !slices.Equal(docs[0].Annotators, []string{"Lisa", "Maria", "Max", "Peter"}) || docs[0].Spans[0].By != "Lisa" {
		t.Errorf("read %d notes, the first by %v", len(docs), docs[0].Annotators)
	}
}

func TestItalianE3C(t *testing.T) {
	counts := map[string]int{}
	entities := map[string][]string{}
	quotes := func(doc *casebook.Document) (texts []string) {
		for _, s := range doc.Spans {
			if s.Label == "CLINENTITY" {
				texts = append(texts, doc.Text[s.Start:s.End])
			}
		}
		slices.Sort(texts)
		return slices.Compact(texts)
	}
	for _, split := range []string{"train", "test"} {
		for _, doc := range readCorpus(t, shareddata.Path(t, "data/e3c/it/entities-"+split+".jsonl")) {
			entities[doc.ID] = quotes(doc)
		}
	}
	for _, doc := range readCorpus(t, shareddata.Path(t, "data/e3c/it/layer1")) {
		counts[doc.Lang]++
		for _, s := range doc.Spans {
			counts[s.Label]++
		}
		if !slices.Equal(quotes(doc), entities[doc.ID]) {
			t.Errorf("the entities of %s are not those of its JSONL", doc.ID)
		}
	}
	if got := [4]int{counts["it"], counts["CLINENTITY"], counts["RML"], counts["EVENT"]}; got != [4]int{86, 869, 383, 3385} {
		t.Errorf("read %v notes, entities, results and events", got)
	}
}

func BenchmarkReadItalianE3C(b *testing.B) {
	path := shareddata.Path(b, "data/e3c/it/layer1")
	for b.Loop() {
		readCorpus(b, path)
	}
}
