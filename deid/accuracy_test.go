package deid

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/ner"
	"casebook/text"
)

var showMistakes = flag.Bool("mistakes", false, "list the tokens that were left, or removed in error")

// tokenCounts compares words and numbers, whatever their labels.
type tokenCounts struct{ removed, left, spurious int }

func (c tokenCounts) leftShare() float64 { return 100 * float64(c.left) / float64(c.left+c.removed) }
func (c tokenCounts) precision() float64 {
	return 100 * float64(c.removed) / float64(c.removed+c.spurious)
}

func (c tokenCounts) String() string {
	return fmt.Sprintf("%d of %d identifier tokens left (%.2f%%), precision %.1f", c.left, c.left+c.removed, c.leftShare(), c.precision())
}

// titleToken matches what the measure sets aside.
var titleToken = regexp.MustCompile(`^(?i:dr|dra|mr|mrs|ms|prof|sr|sra)$`)

// measure marks the gold's bare texts, and counts a token as removed only if a span covers all of it.
func measure(t testing.TB, gold []*casebook.Document, options Options) (c tokenCounts) {
	t.Helper()
	bare := make([]*casebook.Document, len(gold))
	for i, doc := range gold {
		bare[i] = &casebook.Document{ID: fmt.Sprint(i), Lang: doc.Lang, Text: doc.Text}
	}
	options.Mode = Mark
	for i, marked := range deidentify(t, options, bare...) {
		content := marked.Text
		for _, token := range text.Tokenize(nil, content) {
			start, end := int(token.Start), int(token.End)
			if token.Kind == text.Symbol || titleToken.MatchString(token.In(content)) {
				continue
			}
			wanted := slices.ContainsFunc(gold[i].Spans, func(s casebook.Span) bool { return s.Start < end && start < s.End })
			removed := slices.ContainsFunc(marked.Spans, func(s casebook.Span) bool { return s.Start <= start && end <= s.End })
			mistake := "spurious"
			switch {
			case wanted && removed:
				c.removed++
			case wanted:
				c.left, mistake = c.left+1, "left"
			case removed:
				c.spurious++
			}
			if *showMistakes && wanted != removed {
				fmt.Printf("%s %q\n", mistake, strings.ToValidUTF8(content[max(0, start-35):start]+"«"+token.In(content)+"»"+content[end:min(len(content), end+25)], ""))
			}
		}
	}
	return c
}

func readShared(t testing.TB, name, code string) []*casebook.Document {
	t.Helper()
	docs, err := parallel.Collect(format.ReadDocuments([]string{shareddata.Path(t, name)}, format.ReadOptions{Lang: code}))
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

func TestAccuracyOnASQ(t *testing.T) {
	c := measure(t, readShared(t, "data/asq-phi/queries.jsonl", "en"), Options{})
	if t.Log(c); c.leftShare() > 2 || c.precision() < 80 {
		t.Error("want at most 2% left, with precision 80")
	}
}

// TestAccuracyOnMEDDOCAN trains a model, which takes too long for every run.
func TestAccuracyOnMEDDOCAN(t *testing.T) {
	if os.Getenv("CI") == "" && os.Getenv("SLOW") == "" {
		t.Skip("trains a model; set SLOW=1")
	}
	model, err := ner.Train(context.Background(), readShared(t, "data/meddocan/train", "es"), ner.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	dev := readShared(t, "data/meddocan/dev", "es")
	t.Log("rules alone:", measure(t, dev, Options{}))
	c := measure(t, dev, Options{Model: model})
	if t.Log("with the model:", c); c.leftShare() > 2 || c.precision() < 90 {
		t.Error("want at most 2% left, with precision 90")
	}
}

// readLetters reads invented letters, which are separated by "====" and have their identifiers in «guillemets».
func readLetters(t testing.TB, path string, respell ...func(string) string) (docs []*casebook.Document) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for letter := range strings.SplitSeq(string(content), "====\n") {
		doc := &casebook.Document{ID: fmt.Sprint(len(docs)), Lang: strings.TrimSuffix(filepath.Base(path), ".txt")}
		for _, change := range respell {
			letter = change(letter)
		}
		for part := range strings.SplitSeq(letter, "«") {
			identifier, rest, marked := strings.Cut(part, "»")
			if marked {
				doc.Spans = append(doc.Spans, casebook.Span{Label: "gold", Start: len(doc.Text), End: len(doc.Text) + len(identifier)})
			}
			doc.Text += identifier + rest
		}
		docs = append(docs, doc)
	}
	return docs
}

var letterLanguages = []string{"cs", "de", "en", "es", "fr", "it"}

// TestAccuracyOnLetters guards the letters and the harder records that the rules were developed on, and reports on those written afterwards.
func TestAccuracyOnLetters(t *testing.T) {
	for set, mostLeft := range map[string]float64{"development": 2, "records": 9, "heldout": 15} {
		for _, code := range letterLanguages {
			t.Run(set+"/"+code, func(t *testing.T) {
				c := measure(t, readLetters(t, filepath.Join("testdata", set, code+".txt")), Options{})
				if t.Log(c); c.leftShare() > mostLeft || c.precision() < 90 {
					t.Errorf("want at most %g%% left, with precision 90", mostLeft)
				}
			})
		}
	}
}

func withoutAccents(s string) string {
	return strings.Join(strings.FieldsFunc(norm.NFD.String(s), unicode.IsMark), "")
}

func TestAccuracyOnRespelledLetters(t *testing.T) {
	for name, spelling := range map[string]struct {
		respell  func(string) string
		mostLeft float64
	}{"capitals": {strings.ToUpper, 8}, "lower case": {strings.ToLower, 11}, "no accents": {withoutAccents, 2}} {
		var letters []*casebook.Document
		for _, code := range letterLanguages {
			letters = append(letters, readLetters(t, filepath.Join("testdata", "development", code+".txt"), spelling.respell)...)
		}
		c := measure(t, letters, Options{})
		if t.Log(name, c); c.leftShare() > spelling.mostLeft || c.precision() < 90 {
			t.Errorf("%s: want at most %g%% left, with precision 90", name, spelling.mostLeft)
		}
	}
}
