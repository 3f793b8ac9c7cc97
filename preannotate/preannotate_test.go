package preannotate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/vocab"
)

var shortLabels = strings.NewReplacer("AnatomicalSite_", "Site_", "Medication_", "Med_", "DiseaseDisorder", "Disease", "SignSymptom", "Sign")

// describe lists the spans as text/label, with what each belongs to, its polarity and its note.
func describe(doc *casebook.Document) []string {
	quotes, owners := map[string]string{}, map[string]string{}
	for _, s := range doc.Spans {
		quotes[s.ID] = doc.Text[s.Start:s.End]
	}
	for _, r := range doc.Relations {
		owners[r.From] = ">" + quotes[r.To]
	}
	var spans []string
	for _, s := range doc.Spans {
		span := quotes[s.ID] + "/" + shortLabels.Replace(s.Label) + owners[s.ID]
		if s.Attrs[casebook.AttrPolarity] == casebook.Negative {
			span += "-"
		}
		if s.Note != "" {
			span += "=" + s.Note
		}
		spans = append(spans, span)
	}
	return spans
}

func annotator(t testing.TB, options Options) *Annotator {
	t.Helper()
	p, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func annotate(t *testing.T, p *Annotator, lang, text string) *casebook.Document {
	t.Helper()
	doc, err := p.Annotate(&casebook.Document{ID: "n1", Lang: lang, Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// expect checks that each of the spans, separated by bars, is suggested; one after "!" must not start any.
func expect(t *testing.T, p *Annotator, lang, text, spans string) {
	t.Helper()
	got := describe(annotate(t, p, lang, text))
	for want := range strings.SplitSeq(spans, " | ") {
		unwanted, forbidden := strings.CutPrefix(want, "!")
		if forbidden && slices.ContainsFunc(got, func(s string) bool { return strings.HasPrefix(s, unwanted) }) || !forbidden && !slices.Contains(got, want) {
			t.Errorf("%q: want %s in\n\t%s", text, want, strings.Join(got, " | "))
		}
	}
}

func TestExamples(t *testing.T) {
	content, err := os.ReadFile("testdata/examples.tsv")
	if err != nil {
		t.Fatal(err)
	}
	p := annotator(t, Options{})
	for line := range strings.Lines(string(content)) {
		if cells := strings.Split(strings.TrimSpace(line), "\t"); line[0] != '#' {
			expect(t, p, cells[0], strings.ReplaceAll(cells[1], `\n`, "\n"), cells[2])
		}
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUserTables(t *testing.T) {
	dir, builder := t.TempDir(), vocab.NewBuilder()
	for name, content := range map[string]string{
		"mkn.csv":     "kod;nazev\nC50;Karcinom prsní žlázy\nC50.8;Duktální invazivní karcinom prsní žlázy, NS\n",
		"zkratky.tsv": "zkratka\tvýznam\nTK\ttlak krve\nHKŽ\thorečka\nv\tvéna\nkl. obr.\tklinický obraz\nXY\tjedno\nXY\tdruhé\n",
		"leky.csv":    "KOD_SUKL;NAZEV;ATC_WHO\n1;ZORBIX RETARD;C07AB02\n2;CIMZIA;L04AB05\n3;MOČOVINA;B05BC02\n",
	} {
		if err := builder.AddFile(write(t, dir, name, content), ""); err != nil {
			t.Fatal(err)
		}
	}
	p := annotator(t, Options{Analyzer: extract.New(extract.Options{Vocab: builder.Build()})})
	expect(t, p, "cs", "Středně diferencovaný duktální invazivní karcinom prsní žlázy.", "duktální invazivní karcinom prsní žlázy/Disease | !karcinom")
	expect(t, p, "cs", "TK v normě, bez HKŽ. Kl. obr. stejný, XY.",
		"TK/Abbreviation=tlak krve | HKŽ/Abbreviation=horečka | HKŽ/Sign- | Kl. obr./Abbreviation=klinický obraz | XY/Abbreviation=jedno; druhé | !v/")
	expect(t, p, "cs", "Po Zorbixu i Cimzii lépe, čímž končí. Močovina 5 mmol/l.", "Zorbixu/Med_name | Cimzii/Med_name | !čímž | Močovina/Lab_name | !Močovina/Med")
}

func TestUserSchema(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "aids.txt", "\uFEFF# aids\r\nwalking frame\r\n\r\nframe\r\nTED\r\npain\r\n")
	schema, err := ReadSchema(write(t, dir, "schema.yaml", `
classes:
  - {label: Problem, finds: [disease, finding]}
  - {label: Cancer, concepts: [cancer]}
  - {label: Aid, term_files: [aids.txt], terms: [wheel-chair]}
  - {label: Stage, patterns: ['stage (?P<span>[IV]+)\b', 'x*']}
`))
	if err != nil {
		t.Fatal(err)
	}
	got := describe(annotate(t, annotator(t, Options{Schema: schema}), "en", "Lymphoma, stage IV. Chest pain. No walking frames. Ted has TED and a wheel chair. Hb 9."))
	want := "Lymphoma/Cancer | IV/Stage | Chest pain/Problem | pain/Aid | walking frames/Aid- | TED/Aid | wheel chair/Aid"
	if strings.Join(got, " | ") != want {
		t.Errorf("got %s", strings.Join(got, " | "))
	}
}

func TestBadSchemas(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       "no classes",
		"classes: [{label: A, term: [x]}]":       "field term not found",
		"classes: [{terms: [x]}]":                "class 1 has no label",
		"classes: [{label: A, finds: [x]}]":      `do not find "x"`,
		"classes: [{label: A, concepts: [x]}]":   `concept "x"`,
		"classes: [{label: A, patterns: ['(']}]": "missing closing )",
	} {
		schema, err := parseSchema(content)
		if err == nil {
			_, err = New(Options{Schema: schema})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

type fixedTagger []casebook.Span

func (f fixedTagger) Tag(*casebook.Document) ([]casebook.Span, error) { return slices.Clone(f), nil }

func TestModelSetsBoundaries(t *testing.T) {
	model := fixedTagger{{Label: "SignSymptom", Start: 3, End: 13}, {Label: "Lab_value", Start: 18, End: 21}}
	expect(t, annotator(t, Options{Model: model}), "en", "No wild cough. Hb 9.1", "wild cough/Sign- | !cough | 9.1/Lab_value>Hb")
}

func TestNoPackIsAnError(t *testing.T) {
	_, err := annotator(t, Options{}).Annotate(&casebook.Document{ID: "n1", Lang: "sk", Text: "Bez horúčky."})
	if _, ofNote := errors.AsType[*casebook.NoteError](err); !ofNote {
		t.Errorf("got %v", err)
	}
}

// Shuffled pieces of the examples must give valid suggestions, and a second run nothing more.
func TestPropertiesOnScrambledNotes(t *testing.T) {
	content, err := os.ReadFile("testdata/examples.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var pieces []string
	for line := range strings.Lines(string(content)) {
		if cells := strings.Split(line, "\t"); len(cells) == 3 {
			pieces = append(pieces, strings.Fields(cells[1])...)
		}
	}
	pieces = append(pieces, ":", "-", "/", "_", ".", "x", "😀", "\r\n", "1", "0", "(", ")")
	p, random := annotator(t, Options{}), rand.New(rand.NewPCG(1, 2))
	for n := range 6000 {
		var text string
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))] + []string{" ", " ", " ", "", "\n"}[random.IntN(5)]
		}
		doc := annotate(t, p, []string{"cs", "en", "de"}[n%3], strings.TrimSpace(text))
		seen := map[string]bool{}
		for _, s := range doc.Spans {
			key := fmt.Sprint(s.Start, s.End, s.Label)
			if quote := doc.Text[s.Start:s.End]; quote == "" || quote != strings.TrimSpace(quote) || seen[key] || seen[s.ID] || s.Provenance != suggested {
				t.Fatalf("%q: bad span %+v", doc.Text, s)
			}
			seen[key], seen[s.ID] = true, true
		}
		if slices.ContainsFunc(doc.Relations, func(r casebook.Relation) bool { return !seen[r.From] || !seen[r.To] }) {
			t.Fatalf("%q: loose relation in %+v", doc.Text, doc.Relations)
		}
		if again, err := p.Annotate(doc); err != nil || !reflect.DeepEqual(describe(doc), describe(again)) {
			t.Fatalf("%q: a second run turns %q into %q, %v", doc.Text, describe(doc), describe(again), err)
		}
	}
}
