package deid

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"casebook"
	"casebook/extract"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/ner"
	"casebook/text"
)

var (
	testKey  = []byte("a key for tests only")
	compiled = sync.OnceValue(func() *Deidentifier {
		d, _ := New(Options{Mode: Mark, Analyzer: extract.New(extract.Options{})})
		return d
	})
)

func deidentify(t testing.TB, options Options, docs ...*casebook.Document) []*casebook.Document {
	t.Helper()
	if options.Key == nil {
		options.Key = testKey
	}
	options.Analyzer = compiled().options.Analyzer
	d, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	d.lexicons = compiled().lexicons
	out, err := parallel.Collect(d.Run(parallel.Values(docs)))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func english(id, patient, content string) *casebook.Document {
	return &casebook.Document{ID: id, Lang: "en", Text: content, Meta: casebook.Meta{"patient": patient}}
}

func encoded(t testing.TB, doc *casebook.Document) string {
	t.Helper()
	line, err := format.MarshalDocument(doc)
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

func wantTexts(t *testing.T, docs []*casebook.Document, want ...string) {
	t.Helper()
	for i, doc := range docs {
		if doc.Text != want[i] {
			t.Errorf("note %d:\n got %s\nwant %s", i, doc.Text, want[i])
		}
	}
}

func TestNameIsFollowedThroughOnePatientsNotes(t *testing.T) {
	wantTexts(t, deidentify(t, Options{},
		english("a", "p1", "Zorblat rested. ZORBLAT ate; zorblat's Zor-\nblat. File 7 7123."),
		english("b", "p2", "Zorblat rested."),
		english("c", "p1", "Mr Zorblat, MRN 7712345, and Mrs Parkinson."),
		english("d", "p1", "Parkinson has Parkinson's disease. See 77 123 45."),
	), "[NAME] rested. [NAME] ate; [NAME]'s [NAME]. File 7 7123.", "Zorblat rested.",
		"Mr [NAME], MRN [ID], and Mrs [NAME].", "[NAME] has Parkinson's disease. See [ID].")
}

func TestMetadataIsKnownAndDropped(t *testing.T) {
	doc := &casebook.Document{ID: "x", Lang: "cs", Text: "Kohoutkovi podán lék, s Kohoutkem a Jitce. 4471 volat. Kardiologie.", Meta: casebook.Meta{
		"patient": "4471", "Příjmení": "Kohoutek", "firstName": "Jitka", "ward": "Kardiologie", "type": "zpráva", "date": "2024-03-01",
	}}
	out := deidentify(t, Options{KeepMeta: []string{"ward"}}, doc)
	wantTexts(t, out, "[NAME] podán lék, s [NAME] a [NAME]. [ID] volat. Kardiologie.")
	meta := out[0].Meta
	if len(meta) != 5 || meta["type"] != "zpráva" || meta["ward"] != "Kardiologie" || meta[MetaDeidentified] != "placeholders" || !strings.HasPrefix(meta["date"], "202") || meta["date"] >= "2024-02" {
		t.Errorf("meta is %v", meta)
	}
}

func TestNoFieldKeepsAnIdentifier(t *testing.T) {
	for _, mode := range []Mode{Placeholders, Surrogates} {
		by := casebook.Provenance{By: "Zorblat", Origin: "Zorblat-1"}
		attrs := casebook.Attrs{"who": "zorblat", "Zorblat": "yes", "when": "2021-03-05", "name": "Quux", "polarity": "negative"}
		doc := &casebook.Document{
			ID: "Zorblat_7712345", Lang: "en-Zorblat", Text: "Mr Zorblat has no fever.", Annotators: []string{"Zorblat"}, Ext: casebook.Ext{"x": "Zorblat"},
			Meta: casebook.Meta{"patient": "7712345", "type": "Letter on Zorblat", "date_as_written": "2021-03-05", "visit": "7712345", "Zorblat": "x"},
			Spans: []casebook.Span{
				{ID: "Zorblat-1", Label: "Zorblat", Start: 0, End: 6, Concept: "Zorblat", Ext: casebook.Ext{"text": "Zorblat"}},
				{ID: "s2", Label: "Sign", Start: 18, End: 23, Concept: "HP:0001945", Attrs: attrs, Note: "Dr Quux says MRN 7712345", Provenance: by},
			},
			Relations: []casebook.Relation{{ID: "Zorblat", Label: "of", From: "s2", To: "Zorblat-1", Attrs: attrs, Note: "ask Quux", Provenance: by, Ext: casebook.Ext{"x": "Quux"}}},
		}
		out := deidentify(t, Options{Mode: mode}, doc)[0]
		if leak := regexp.MustCompile(`(?i)zor|quux|7712345|2021-03-05`).FindString(encoded(t, out)); leak != "" {
			t.Errorf("%s leaves %q in %s", mode, leak, encoded(t, out))
		}
		sign := out.Spans[1]
		if out.Text[sign.Start:sign.End] != "fever" || sign.ID != "s2" || sign.Concept != "HP:0001945" || sign.Attrs["polarity"] != "negative" ||
			out.Relations[0].To != out.Spans[0].ID || sign.Origin != out.Spans[0].ID || sign.By != out.Annotators[0] {
			t.Errorf("%s breaks the annotations: %s", mode, encoded(t, out))
		}
	}
}

func TestFieldsThatOnlyTheirNameOrPlaceGivesAway(t *testing.T) {
	doc := english("a", "p", "A 93-year-old with fever.")
	doc.Meta["age"], doc.Meta["birth_year"], doc.Meta["ward"] = "93", "1931", "4"
	doc.Spans = []casebook.Span{
		{Label: "Number", Start: 2, End: 4, Attrs: casebook.Attrs{"value": "93"}},
		{Label: "Sign", Start: 19, End: 24, Attrs: casebook.Attrs{"ask": "tel:6175550199", "age": "54", "code": "ICD10:R50.9"}},
	}
	out := deidentify(t, Options{KeepMeta: []string{"age", "birth_year", "ward"}}, doc)[0]
	sign := out.Spans[1].Attrs
	if out.Meta["age"] != "90+" || out.Meta["birth_year"] != "[DATE]" || out.Meta["ward"] != "4" || out.Spans[0].Attrs != nil ||
		sign["ask"] != "tel:[PHONE]" || sign["age"] != "54" || sign["code"] != "ICD10:R50.9" {
		t.Errorf("got %s", encoded(t, out))
	}
}

func TestHiddenCharactersDoNotHideAKnownName(t *testing.T) {
	wantTexts(t, deidentify(t, Options{}, english("a", "p", "Mr Zor\u200dbl&auml;t."), english("b", "p", "Then zorb\u2060lät and Z O R B L Ä T left.")),
		"Mr [NAME].", "Then [NAME] and [NAME] left.")
}

func TestCorrectedSpansAreApplied(t *testing.T) {
	const first = "Mr Smith got a Quantum Maverick from bubbles."
	mark := func() []*casebook.Document {
		return deidentify(t, Options{Mode: Mark}, english("a", "p", first), english("b", "p", "Then bubbles saw Dr Jones."))
	}
	marked := mark()
	if doc := marked[0]; doc.ID != "a" || doc.Meta[MetaDeidentified] != "" || bracketed(doc) != "Mr «Smith» got a «Quantum Maverick» from bubbles." {
		t.Fatalf("marked %s", encoded(t, doc))
	}
	if again := deidentify(t, Options{Mode: Mark}, marked...); encoded(t, again[0]) != encoded(t, marked[0]) {
		t.Errorf("marking twice gives %s", encoded(t, again[0]))
	}
	marked[0].Spans[1] = casebook.Span{Label: "NAME", Start: 37, End: 44}
	wantTexts(t, deidentify(t, Options{}, marked...), "Mr [NAME] got a Quantum Maverick from [NAME].", "Then [NAME] saw Dr [NAME].")

	marked = mark()
	marked[0].Spans[1].Status = casebook.Rejected
	marked[1].Text += " Call 617-555-0199."
	wantTexts(t, deidentify(t, Options{}, marked...), "Mr [NAME] got a Quantum Maverick from bubbles.", "Then bubbles saw Dr [NAME]. Call [PHONE].")

	marked = mark()[:1]
	marked[0].Spans = nil // as after a tool that drops them
	wantTexts(t, deidentify(t, Options{}, marked...), "Mr [NAME] got a [NAME] from bubbles.")
	wantTexts(t, deidentify(t, Options{Checked: true}, marked...), first)
}

// jobTagger stands in for a model with a label of its own.
type jobTagger struct{ ner.Tagger }

func (jobTagger) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	at := strings.Index(doc.Text, "astronaut")
	return []casebook.Span{{Label: "Job", Start: at, End: at + len("astronaut"), Confidence: 0.2}}, nil
}

func TestEveryLabelOfAModelCounts(t *testing.T) {
	options := Options{Model: &ner.Model{Tagger: jobTagger{}, Info: ner.Info{Threshold: 0.5}}}
	doc := english("a", "p", "Mr Smith is an astronaut.")
	wantTexts(t, deidentify(t, options, doc), "Mr [NAME] is an [OTHER_ID].")
	wantTexts(t, deidentify(t, options, deidentify(t, Options{Mode: Mark}, doc)...), "Mr [NAME] is an [OTHER_ID].")
}

func TestLanguageWithoutPackIsNotWritten(t *testing.T) {
	d, _ := New(Options{Key: testKey})
	for doc, err := range d.Run(parallel.Values([]*casebook.Document{{ID: "n1", Lang: "sk", Text: "Pán Zorblat"}})) {
		if doc != nil || !ofNote(err) || strings.Contains(err.Error(), "Zorblat") {
			t.Errorf("got %v, %v", doc, err)
		}
	}
}

var pieces = strings.Fields(`Mr Dr. Smith Zorblat Nováková Jan paní Parkinson's disease Hospital St. of in at lives , . : - ( ) / ' @ + # Name: MRN tel
	12 3 2021 March 5th 03/04/2021 1.2. 95 years 555-123-4567 60200 Street via é 😀 O J. de Address: www x.org mg the patient fever II
	| ; " ____ &amp; <br> \n ^ [at] ３ 李 DrAhn PID Sincerely bed novak SON`)

func randomCorpus(t *rapid.T) []*casebook.Document {
	docs := make([]*casebook.Document, rapid.IntRange(1, 4).Draw(t, "notes"))
	for i := range docs {
		doc := english(strconv.Itoa(i), rapid.SampledFrom([]string{"", "p", "q"}).Draw(t, "patient"), "")
		doc.Lang = rapid.SampledFrom([]string{"en", "en", "cs", "de", "es", "fr", "it"}).Draw(t, "lang")
		for range rapid.IntRange(0, 25).Draw(t, "words") {
			start := len(doc.Text)
			doc.Text += rapid.SampledFrom(pieces).Draw(t, "piece")
			doc.Spans = append(doc.Spans, casebook.Span{Label: "Word", Start: start, End: len(doc.Text)})
			doc.Text += rapid.SampledFrom([]string{" ", " ", " ", "", "\n", "\t"}).Draw(t, "gap")
		}
		docs[i] = doc
	}
	return docs
}

func TestOrderChangesNothingAndSpansMove(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		options := Options{Mode: rapid.SampledFrom([]Mode{Placeholders, Surrogates, Mark}).Draw(r, "mode")}
		docs := randomCorpus(r)
		forward := deidentify(t, options, docs...)
		reversed := slices.Clone(docs)
		slices.Reverse(reversed)
		for i, out := range slices.Backward(deidentify(t, options, reversed...)) {
			at := len(docs) - 1 - i
			if encoded(t, out) != encoded(t, forward[at]) {
				r.Fatalf("%s\nbecomes\n%s", encoded(t, forward[at]), encoded(t, out))
			}
			for k, was := range docs[at].Spans {
				now := out.Text[out.Spans[k].Start:out.Spans[k].End]
				if now == "" || options.Mode == Placeholders && now != docs[at].Text[was.Start:was.End] && !strings.Contains(now, "[") {
					r.Fatalf("span %d of %q is now %q", k, docs[at].Text, now)
				}
			}
		}
	})
}

func TestShortNoteTakesTheLanguageOfTheWholeCorpus(t *testing.T) {
	docs := []*casebook.Document{{ID: "short", Text: "Herr Zorblat"}}
	for i := range 300 {
		docs = append(docs, &casebook.Document{ID: strconv.Itoa(i), Text: "ok"})
	}
	docs = append(docs, &casebook.Document{ID: "last", Lang: "de", Text: "Kein Fieber."})
	wantTexts(t, deidentify(t, Options{}, docs...)[:1], "Herr [NAME]")
}

func BenchmarkRun(b *testing.B) {
	docs, words := readShared(b, "data/e3c/en/layer3.jsonl.gz", "en"), 0
	for i, doc := range docs {
		doc.Meta = casebook.Meta{"patient": strconv.Itoa(i / 5)}
		words += text.CountWords(doc.Text)
	}
	for b.Loop() {
		deidentify(b, Options{}, docs...)
	}
	b.ReportMetric(float64(words*b.N)/b.Elapsed().Seconds(), "words/s")
}
