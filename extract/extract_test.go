package extract_test

import (
	"errors"
	"iter"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/format"
	"casebook/internal/shareddata"
	"casebook/metric"
	"casebook/vocab"
)

var analyzer = extract.New(extract.Options{})

func analyze(t testing.TB, lang, text string) *extract.Analysis {
	t.Helper()
	return analyzeDoc(t, &casebook.Document{ID: "n", Lang: lang, Text: text})
}

func analyzeDoc(t testing.TB, doc *casebook.Document) *extract.Analysis {
	t.Helper()
	a, err := analyzer.Analyze(doc)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// cases yields the language and the rest of each line of a file in testdata.
func cases(t *testing.T, name string) iter.Seq2[string, string] {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(string(content)) {
			lang, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			if lang != "#" && !yield(lang, strings.ReplaceAll(rest, `\n`, "\n")) {
				return
			}
		}
	}
}

func TestQualifiers(t *testing.T) {
	marked := regexp.MustCompile(`\[([^|]*)\|([^]]*)]`)
	for lang, line := range cases(t, "qualifiers.txt") {
		a := analyze(t, lang, marked.ReplaceAllString(line, "$1"))
		for _, at := range marked.FindAllStringSubmatchIndex(line, -1) {
			start := len(marked.ReplaceAllString(line[:at[0]], "$1"))
			q := a.QualifySpan(start, start+at[3]-at[2])
			var got []string
			for name, set := range map[string]bool{"no": q.Negated, "hedged": q.Hedged, "hypothetical": q.Hypothetical, "other": q.Other, "past": q.Past && !q.Negated && !q.Other, "ended": q.Ended} {
				if set {
					got = append(got, name)
				}
			}
			if slices.Sort(got); strings.Join(got, " ") != line[at[4]:at[5]] {
				t.Errorf("%s: %s is %q", line, line[at[2]:at[3]], got)
			}
		}
	}
}

func TestMeasurements(t *testing.T) {
	for lang, line := range cases(t, "measurements.txt") {
		text, want, _ := strings.Cut(line, " =>")
		a := analyze(t, lang, text)
		var got []string
		for _, m := range a.Measurements {
			name := a.Text(m.Name)
			if m.Test != nil {
				name = m.Test.ID
			}
			got = append(got, name+"="+a.Text(m.Value))
		}
		if strings.Join(got, "; ") != strings.TrimSpace(want) {
			t.Errorf("%s\n\tgot %s", line, strings.Join(got, "; "))
		}
	}
}

func TestConcepts(t *testing.T) {
	for _, c := range []struct{ lang, text, want string }{
		{"en", "Haemoptysis and oedema", "hemoptysis edema"},
		{"en", "pneumonai, diabetis, hypertenson, C0VID", "pneumonia diabetes-mellitus hypertension covid-19"},
		{"en", "diabetes insipidus and pulmonary hypertension", "diabetes-insipidus pulmonary-hypertension"},
		{"en", "In addition all was well, secondary to rest.", ""},
		{"en", "Mitral stenosis (MS) was found. MS is severe.", "mitral-stenosis mitral-stenosis mitral-stenosis"},
		{"en", "HT: Triatec, Cardicor.", "ramipril bisoprolol"},
		{"en", "Abuse of alcohol; failure of the liver.", "alcohol-abuse liver-failure"},
		{"cs", "Selhání respirační.", "respiratory-failure"},
		{"it", "ipotesi di un'ansa", ""},
		{"it", "Fa fatica. In anamnesi: BPCO, FA.", "chronic-obstructive-pulmonary-disease atrial-fibrillation"},
		{"cs", "s horečkou, po horečce, bez horeček", "fever fever fever"},
		{"cs", "febrilní; afebrilní", "fever afebrile"},
		{"cs", "dus\u030cnost, dusnosti", "dyspnea dyspnea"},
		{"de", "Übelkeit, Uebelkeit", "nausea nausea"},
	} {
		var got []string
		for _, m := range analyze(t, c.lang, c.text).Mentions {
			if m.Concept.Kind != vocab.Test {
				got = append(got, m.Concept.ID)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestDates(t *testing.T) {
	const ambiguous = ""
	for _, c := range []struct {
		lang, text string
		want       []string
	}{
		{"en", "Seen 2024-03-01, March 3rd, 2024, 3 Mar 2024, in May 2023 and in 2019.", []string{"2024-03-01", "2024-03-03", "2024-03-03", "2023-05", "2019"}},
		{"en", "Seen 03/04/2024.", []string{ambiguous}},
		{"en", "Seen 03/04/2024 and 25/04/2024.", []string{"2024-04-03", "2024-04-25"}},
		{"en", "Seen 03/04/2024 and 04/25/2024.", []string{"2024-03-04", "2024-04-25"}},
		{"en", "Seen 31/02/2024.", []string{ambiguous}},
		{"en", "BP 120/80, LDH 2010 U/l, CK of 1999, dose 1-0-1; it may help.", nil},
		{"it", "il 03/04/2024 e il 5 marzo 2023", []string{"2024-04-03", "2023-03-05"}},
		{"cs", "dne 3. 4. 2024, 3.4.2024 a 5. března 2023", []string{"2024-04-03", "2024-04-03", "2023-03-05"}},
		{"es", "el 5 de marzo de 2023", []string{"2023-03-05"}},
	} {
		var got []string
		for _, date := range analyze(t, c.lang, c.text).Dates {
			got = append(got, date.ISO)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestSections(t *testing.T) {
	a := analyze(t, "en", "PMH: asthma. HT: ramipril. BP 120/80. A: patent B: clear\nPlan:\n- chest CT\n\nShe left.")
	var got []string
	for _, s := range a.Sentences {
		got = append(got, s.Section)
	}
	if want := []string{"history", "medication", "", "exam", "exam", "plan", "plan", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConvert(t *testing.T) {
	scale := func(id string) *vocab.Scale { return vocab.BuiltIn().Concept(id).Scale }
	for _, c := range []struct {
		x        float64
		from, to string
		scale    *vocab.Scale
		want     float64 // zero if it cannot be done
	}{
		{91, "g/l", "g/dl", nil, 9.1},
		{12500, "/mm3", "10^9/l", nil, 12.5},
		{12.5, "10^3/ul", "10^9/l", nil, 12.5},
		{102.2, "°f", "°c", nil, 39},
		{8, "kpa", "mmhg", nil, 60},
		{154, "lb", "kg", nil, 69.85},
		{10, "mmol/l", "mg/dl", scale("glucose"), 180.16},
		{2, "mg/dl", "umol/l", scale("creatinine"), 176.8},
		{10, "mmol/l", "mg/dl", nil, 0},
		{80, "%", "10^9/l", scale("neutrophil-count"), 0},
	} {
		got, ok := extract.Convert(c.x, c.from, c.to, c.scale)
		if ok != (c.want != 0) || ok && math.Abs(got-c.want) > c.want/500 {
			t.Errorf("%g %s in %s: got %g, %t", c.x, c.from, c.to, got, ok)
		}
	}
}

func TestRulesNeverRunWithoutAPack(t *testing.T) {
	for _, doc := range []*casebook.Document{
		{ID: "n", Lang: "pt", Text: "Sem febre."},
		{ID: "n", Text: "Pacient bol prijatý pre bolesť na hrudníku, horúčku nemá, dýchanie je čisté a ťažkosti neudáva."},
		{ID: "n", Text: "118"},
	} {
		_, err := analyzer.Analyze(doc)
		if _, ok := errors.AsType[*casebook.NoteError](err); !ok || !strings.Contains(err.Error(), "--lang") {
			t.Errorf("%s: got %v, want an error that names the remedy", doc.Text, err)
		}
	}
}

func TestAnEmptyNoteNeedsNoLanguage(t *testing.T) {
	if a := analyze(t, "", " \r\n"); len(a.Tokens) != 0 {
		t.Errorf("got %v", a.Tokens)
	}
}

// TestNegEx prints the figure of docs/accuracy.md.
func TestNegEx(t *testing.T) {
	var counts metric.Counts
	for doc, err := range format.ReadDocuments([]string{shareddata.Path(t, "data/negex/findings.jsonl")}, format.ReadOptions{}) {
		if err != nil {
			t.Fatal(err)
		}
		for i, span := range analyzeDoc(t, doc).Qualified().Spans {
			got, want := span.Attrs[casebook.AttrPolarity] == casebook.Negative, doc.Spans[i].Attrs[casebook.AttrPolarity] == casebook.Negative
			switch {
			case got && want:
				counts.TP++
			case got:
				counts.FP++
			case want:
				counts.FN++
			}
		}
	}
	if t.Logf("%+v, F1 %.1f", counts, 100*counts.F1()); counts.F1() < 0.97 {
		t.Error("want at least 97")
	}
}
