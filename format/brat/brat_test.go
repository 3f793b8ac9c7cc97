package brat

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/format/source"
	"casebook/internal/shareddata"
)

func parsed(t *testing.T, text, ann string) *casebook.Document {
	t.Helper()
	doc := &casebook.Document{ID: "n", Text: text}
	if _, err := Parse(doc, ann); err != nil {
		t.Fatal(err)
	}
	return doc
}

// sortedLines ignores the order of lines and the white space at their ends.
func sortedLines(ann string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(ann, "\uFEFF")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

const everyKind = `R1	treats Arg1:E1 Arg2:T2
T1	Drug 0 7	Aspirin
T2	Symptom 12 16;26 30	head pain
T3	Symptom 21 30	neck pain
E1	Drug:T1 Reason:T2 Reason2:T3
E2	Drug:T1
A1	Negated E2
M1	Severity T2 mild
A2	Severity T2 severe
A3	Checked R1 true
N1	Reference T2 HP:0002315	Headache
N2	Reference T2 MESH:D006261	Headache
#1	AnnotatorNotes E1	taken	at home
#2	AnnotatorNotes R1	unsure
#3	AnnotatorNotes sent:1	a title?
*	Same T2 T3 T1
`

func TestEveryKindOfLine(t *testing.T) {
	doc := parsed(t, "Aspirin for head and neck pain", everyKind)
	headache, second := doc.Spans[1], doc.Spans[3]
	if want := [][2]int{{12, 16}, {26, 30}}; !reflect.DeepEqual(headache.Fragments, want) || headache.Concept != "HP:0002315" || headache.Attrs["Severity"] != "mild" {
		t.Errorf("T2 is %+v", headache)
	}
	if doc.Spans[0].Note != "taken\tat home" || doc.Spans[0].Attrs != nil || second.ID != "E2" || second.Attrs["Negated"] != "true" {
		t.Errorf("the two events on T1 are %+v and %+v", doc.Spans[0], second)
	}
	var links []string
	for _, r := range doc.Relations {
		links = append(links, r.From+" "+r.Label+" "+r.To)
	}
	if want := []string{"T1 treats T2", "T1 Reason T2", "T1 Reason2 T3", "T2 Same T3", "T3 Same T1"}; !slices.Equal(links, want) {
		t.Errorf("relations are %q", links)
	}
	if got := Render(doc); !slices.Equal(sortedLines(got), sortedLines(everyKind)) {
		t.Errorf("written again as\n%s", got)
	}
}

func TestQuotedTextChoosesHowOffsetsCount(t *testing.T) {
	for name, c := range map[string]struct {
		text, ann string
		remarked  bool
	}{
		"code points":  {"è 😀 fever", "T1\tS 4 9\tfever", false},
		"BOM":          {"\uFEFFfever", "\uFEFFT1\tS 1 6\tfever\r\n", false},
		"CRLF as two":  {"a\r\nb\r\nfever", "T1\tS 6 11\tfever", false},
		"CRLF as one":  {"a\r\nb\r\nfever\r\n", "T1\tS 4 9\tfever", true},
		"UTF-16":       {"è 😀 fever", "T1\tS 5 10\tfever", true},
		"both":         {"😀\r\n\r\nfever", "T1\tS 4 9\tfever", true},
		"nothing said": {"fever", "T1\tS 0 5", false},
	} {
		doc := &casebook.Document{Text: c.text}
		remark, err := Parse(doc, c.ann)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if s := doc.Spans[0]; c.text[s.Start:s.End] != "fever" || (remark != "") != c.remarked {
			t.Errorf("%s: read %q with remark %q", name, c.text[s.Start:s.End], remark)
		}
	}
}

func TestFaultsNameTheirLineAndNotTheText(t *testing.T) {
	for ann, want := range map[string]string{
		"T2\tS 1 6\tRossi":         "quotes other text",
		"T2\tS 6 99\tfever":        "not a range",
		"T2\tS 6 x\tfever":         "needs a type",
		"T1\tS 6 11\tfever":        "used twice",
		"R1\tr Arg1:T1 Arg2:T9":    "does not have",
		"A1\tNegated T9":           "does not have",
		"E1\tS:T9":                 "does not have",
		"Rossi has a fever, today": "not a brat annotation",
	} {
		_, err := Parse(&casebook.Document{Text: "Rossi fever"}, "T1\tName 0 5\tRossi\n\n"+ann)
		var fault *source.LineError
		if !errors.As(err, &fault) || fault.Line != 3 || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Rossi") {
			t.Errorf("%q gave %v", ann, err)
		}
	}
}

func TestSpanOverLineBreakIsWrittenAsFragments(t *testing.T) {
	doc := &casebook.Document{Text: "chest\r\npain", Spans: []casebook.Span{{Label: "sign or symptom", End: 11, Note: "two\nlines"}}}
	if got, want := Render(doc), "T1\tsign_or_symptom 0 5;7 11\tchest pain\n#1\tAnnotatorNotes T1\ttwo lines\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestPublicFilesAreWrittenAsTheyWere(t *testing.T) {
	for _, pattern := range []string{"data/maccrobat", "data/czech-sample", "formats/brat/brat-tutorials/news",
		"formats/brat/brat-tutorials/bio", "formats/brat/dkpro-core", "formats/brat/brat-ncbi-disease"} {
		paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, pattern), "*.ann"))
		if len(paths) == 0 {
			t.Fatalf("no files in %s", pattern)
		}
		for _, path := range paths {
			ann, _ := os.ReadFile(path)
			text, _ := os.ReadFile(strings.TrimSuffix(path, "ann") + "txt")
			doc := &casebook.Document{Text: string(text)}
			if _, err := Parse(doc, string(ann)); err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			want, got := sortedLines(string(ann)), sortedLines(Render(doc))
			for i := range min(len(want), len(got)) {
				if want[i] != got[i] {
					t.Errorf("%s: %q became %q", path, want[i], got[i])
					break
				}
			}
			if len(want) != len(got) {
				t.Errorf("%s: %d lines became %d", path, len(want), len(got))
			}
		}
	}
}

func TestConfigHierarchyAndMacros(t *testing.T) {
	c, err := ParseConfig("[entities]\n!Problem\n\tSign\n\t\tPain\n\tDisease\n[relations]\n<P>=Sign|Disease\n# why\nCauses  Arg1:<P>, Arg2:Sign\n[events]\n[attributes]\nNegated\tArg:<ENTITY>\n")
	if err != nil {
		t.Fatal(err)
	}
	want := []Type{{Name: "Problem", Unselectable: true}, {Name: "Sign", Parent: "Problem"}, {Name: "Pain", Parent: "Sign"}, {Name: "Disease", Parent: "Problem"}}
	if !reflect.DeepEqual(c.Entities, want) || !slices.Equal(c.Relations[0].Args[0].Choices, []string{"Sign", "Disease"}) {
		t.Errorf("read %+v", c)
	}
	if again, _ := ParseConfig(c.String()); !reflect.DeepEqual(again, c) {
		t.Errorf("written as\n%s", c)
	}
}
