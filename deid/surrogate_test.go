package deid

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"casebook"
)

func TestDatesKeepTheirForm(t *testing.T) {
	for code, cases := range map[string]map[string]string{
		"en": {
			"March 5th, 2021": "January 24th, 2021", "2021-03-05": "2021-01-24", "3/25/21": "2/13/21", "25/03/2021": "13/02/2021",
			"5-MAR-21": "24-JAN-21", "March 2021": "February 2021", "3/2021": "2/2021", "20210305": "20210124", "March '21": "February '21",
			"13 April": "4 March", "2021-03-05T10:22:00Z": "2021-01-24T10:22:00Z", "12th of April 2021": "3rd of March 2021",
			"03/04/2021": "", "1 May 1930": "", "7/14/28": "", "30 February 2021": "", "1950": "", "Easter": "",
		},
		"cs": {"5. 3. 2021": "24. 1. 2021", "5.3.": "25.1.", "5. září 2021": "27. července 2021", "březnu 2021": "únoru 2021", "III/2020": "II/2020"},
		"es": {"5 de marzo de 2021": "24 de enero de 2021", "03/04/2021": "22/02/2021"},
	} {
		l, err := compiled().lexicons[code]()
		if err != nil {
			t.Fatal(err)
		}
		w := &rewriter{doc: &casebook.Document{Meta: casebook.Meta{"date": "2024-01-01"}}, shift: -40, order: dayOrder{dayFirst: l.dayFirst}}
		w.lex = l
		for written, want := range cases {
			if got := w.shiftWritten(written); got != want {
				t.Errorf("%s: %q becomes %q, want %q", code, written, got, want)
			}
		}
	}
}

func TestSurrogatesHoldAcrossAPatientsNotes(t *testing.T) {
	docs := []*casebook.Document{english("a", "p", "Mrs Emily Zorblat, MRN 7712345, came on 2021-03-05."), english("b", "p", "ZORBLAT (771-2345) left on 2021-03-15, aged 94.")}
	docs[1].Meta["date"] = "2021-03-15"
	out := deidentify(t, Options{Mode: Surrogates}, docs...)
	a := regexp.MustCompile(`^Mrs (\w+) (\w+), MRN (\d{7}), came on (\S+)\.$`).FindStringSubmatch(out[0].Text)
	b := regexp.MustCompile(`^(\w+) \((\d{3})-(\d{4})\) left on (\S+), aged 90\+\.$`).FindStringSubmatch(out[1].Text)
	if a == nil || b == nil {
		t.Fatalf("got %q and %q", out[0].Text, out[1].Text)
	}
	came, _ := time.Parse(time.DateOnly, a[4])
	if a[1] == "Emily" || a[2] == "Zorblat" || strings.ToUpper(a[2]) != b[1] || a[3] == "7712345" || a[3] != b[2]+b[3] ||
		a[4] == "2021-03-05" || came.AddDate(0, 0, 10).Format(time.DateOnly) != b[4] || out[1].Meta["date"] != b[4] {
		t.Errorf("got %q and %q", out[0].Text, out[1].Text)
	}
	if other := deidentify(t, Options{Mode: Surrogates, Key: NewKey()}, docs...); other[0].ID == out[0].ID || other[0].Text == out[0].Text {
		t.Errorf("another key gives %s %q too", other[0].ID, other[0].Text)
	}
}

func TestSurrogateKeepsTheEnding(t *testing.T) {
	out := deidentify(t, Options{Mode: Surrogates}, &casebook.Document{ID: "a", Lang: "cs", Text: "pan Novák, Novákovi, Nováková, paní Jana, Janou"})[0]
	m := regexp.MustCompile(`^pan (\S+), (\S+)ovi, (\S+)ová, paní (\S+)a, (\S+)ou$`).FindStringSubmatch(out.Text)
	if m == nil || m[1] == "Novák" || m[1] != m[2] || m[1] != m[3] || m[4] == "Jan" || m[4] != m[5] {
		t.Errorf("got %q", out.Text)
	}
}

// TestPseudonymsNeverChange pins what users rely on to link one release's output to another's.
func TestPseudonymsNeverChange(t *testing.T) {
	doc := english("n1", "p7", "")
	doc.Meta["date"] = "2024-03-01"
	const want = "note-87eae76aaf6b52987fb4 patient-3cc9af8bebf4137edf4a 2023-07-09"
	if out := deidentify(t, Options{}, doc)[0]; out.ID+" "+out.Meta["patient"]+" "+out.Meta["date"] != want {
		t.Errorf("got %s %s %s, want %s", out.ID, out.Meta["patient"], out.Meta["date"], want)
	}
}
