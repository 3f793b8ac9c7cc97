package fill_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"casebook"
	"casebook/fill"
)

// everyItem returns a filler of all the items in testdata/items.txt, and all the notes there.
func everyItem(t testing.TB) (filler *fill.Filler, notes []string) {
	t.Helper()
	content, err := os.ReadFile("testdata/items.txt")
	if err != nil {
		t.Fatal(err)
	}
	var items []string
	for line := range strings.Lines(string(content)) {
		if line[0] == '{' {
			items = append(items, fmt.Sprintf(`{"id": "i%d", %s`, len(items), line[1:]))
		} else if text, _, isCase := strings.Cut(line, " =>"); isCase && line[0] == '\t' {
			notes = append(notes, text[len("\ten "):])
		}
	}
	for _, doc := range readNotes(t, "testdata/emergency/notes.jsonl") {
		notes = append(notes, doc.Text)
	}
	return fillerOf(t, fill.Options{}, items...), notes
}

func checkEvidence(t testing.TB, sheet *casebook.Sheet) {
	t.Helper()
	text := sheet.Notes[0].Text
	for _, answer := range sheet.Answers {
		all := slices.Clone(answer.Evidence)
		for _, detail := range answer.Details {
			all = append(all, detail.Evidence...)
		}
		if len(answer.Evidence) == 0 || len(answer.Details) != 0 && len(answer.Details) != len(answer.Values) {
			t.Fatalf("%q: %+v lacks evidence or details", text, answer)
		}
		for _, e := range all {
			if e.Start >= e.End || text[e.Start:e.End] != e.Text || !utf8.ValidString(e.Text) {
				t.Fatalf("%q: evidence %+v is not the text at its offsets", text, e)
			}
		}
	}
}

var languages = []string{"en", "it", "cs", "es", "fr", "de"}

// TestEvidenceIsTheTextAtItsOffsets shuffles words of real cases with awkward characters, which also finds any index out of range.
func TestEvidenceIsTheTextAtItsOffsets(t *testing.T) {
	filler, notes := everyItem(t)
	words := strings.Fields(strings.Join(notes, " "))
	awkward := []string{"\r\n", "\r\n\r\n", "😀", "👩‍⚕️", "e\u0301", "\u00a0", "\ufeff", "(", ")", "[", ":", "/", "-", ",", ".", "?", "0", "'", "x", "%", "²", ";"}
	random, answers := rand.New(rand.NewPCG(1, 2)), 0
	for range 6000 {
		var text strings.Builder
		for range random.IntN(6) {
			at := random.IntN(len(words))
			for _, word := range words[at:min(len(words), at+random.IntN(5))] {
				text.WriteString(word + []string{" ", " ", " ", ""}[random.IntN(4)])
			}
			if random.IntN(2) == 0 {
				text.WriteString(awkward[random.IntN(len(awkward))])
			}
		}
		sheet := fillNote(t, filler, languages[random.IntN(len(languages))], text.String())
		checkEvidence(t, sheet)
		answers += len(sheet.Answers)
	}
	if answers < 500 {
		t.Errorf("only %d answers were checked", answers)
	}
}

func TestLineEndsAndAccentEncodingChangeNoAnswer(t *testing.T) {
	filler, _ := everyItem(t)
	values := func(lang, text string) map[string]string {
		sheet, byItem := fillNote(t, filler, lang, text), map[string]string{}
		checkEvidence(t, sheet)
		for _, answer := range sheet.Answers {
			byItem[answer.Item] = strings.ReplaceAll(norm.NFC.String(strings.Join(answer.Values, ";")), "\r", "")
		}
		return byItem
	}
	for _, doc := range readNotes(t, "testdata/emergency/notes.jsonl") {
		plain := strings.ReplaceAll(doc.Text, ". ", ".\n")
		saved := "😀\r\n" + norm.NFD.String(strings.ReplaceAll(plain, "\n", "\r\n"))
		if got, want := values(doc.Lang, saved), values(doc.Lang, plain); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", doc.ID, got, want)
		}
	}
}

func FuzzFill(f *testing.F) {
	filler, notes := everyItem(f)
	for i, note := range notes {
		f.Add(uint8(i), note, notes[len(notes)-1-i])
	}
	f.Fuzz(func(t *testing.T, language uint8, text, label string) {
		if !utf8.ValidString(text) || len(label) > 200 {
			t.Skip("readers refuse such input")
		}
		lang := languages[int(language)%len(languages)]
		checkEvidence(t, fillNote(t, filler, lang, text))
		form := &casebook.Form{ID: "f"}
		for _, kind := range []casebook.ItemType{casebook.YesNo, casebook.Diagnosis, casebook.Result, casebook.Number, casebook.Date, casebook.Text} {
			form.Items = append(form.Items, casebook.Item{ID: string(kind), Label: label, Type: kind})
		}
		form.Items = append(form.Items, casebook.Item{ID: "c", Label: label, Type: casebook.Choice, Options: []casebook.Option{{Code: "1", Label: label}, {Code: "2", Label: "normal"}}})
		if labelled, err := fill.New(form, fill.Options{Analyzer: sharedAnalyzer}); err == nil {
			checkEvidence(t, fillNote(t, labelled, lang, text+label))
		}
	})
}
