package conll_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"casebook"
	"casebook/format/conll"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
)

func summary(docs []*casebook.Document) string {
	var parts []string
	for _, doc := range docs {
		parts = append(parts, fmt.Sprintf("%s %q", doc.ID, doc.Text))
		for _, span := range doc.Spans {
			parts = append(parts, span.Label+"="+doc.Text[span.Start:span.End])
		}
	}
	return strings.Join(parts, " ")
}

func parse(file string) ([]*casebook.Document, error) {
	return parallel.Collect(conll.Read("f", strings.NewReader(file)))
}

func TestParse(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"IOB1":          {"a I-X\nb I-X\nc B-X\nd I-Y\n\ne I-Y", `f "a b c d\ne" X=a b X=c Y=d Y=e`},
		"IOBES":         {"a\tS-X\nb\tB-X\nc\tE-X\nd\tI-X\n", `f "a b c d" X=a X=b c X=d`},
		"BILOU":         {"a U-X-ray\nb B-X\nc L-X\n", `f "a b c" X-ray=a X=b c`},
		"no labels":     {"a B\nb I\nI O\n", `f "a b I" Entity=a b`},
		"Windows":       {"\uFEFFa\tB-X \r\nb\tI-X\t\r\n \r\nc\tO\r\n", `f "a b\nc" X=a b`},
		"old Mac":       {"a B-X\rb I-X\r\rc O\r", `f "a b\nc" X=a b`},
		"hash as token": {"# a comment\n# B-X\n3 I-X\n", `f "# 3" X=# 3`},
		"documents":     {"-DOCSTART- -X- O O\n\na NN I-NP B-X\n\n-DOCSTART- -X- O O\n\nb NN B-VP O\n", `f-1 "a" X=a f-2 "b"`},
		"offsets":       {"# doc_id = 7\né\t2\t3\tB-X\n-\t3\t4\tI-X\n\nb\t6\t7\tO\n", `7 "  é-\n b" X=é-`},
		"nested":        {"1\ta\tB-X\tB-Y\n2\tb\tI-X\tO\n", `f "a b" X=a b Y=a`},
		"tag not last":  {"a B-X 0.9\nb O 0.1\n", `f "a b" X=a`},
		"empty":         {"\n\n", ""},
		"short line":    {"a O\nb\nc O\n", "line 2 has 1 columns, but most lines have 2"},
		"bad tag":       {"a O\nb X\nc O\n", "line 2, column 2: not a tag such as O, B-Label or I-Label"},
		"no tags":       {"a\nb\n", "line 1: no column holds tags such as O, B-Label and I-Label"},
	} {
		docs, err := parse(c.file)
		got := summary(docs)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRoundTripKeepsOffsets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	words := []string{"Hb", "9.1", "#", "=", "žíla", "😀", ".", "O", "B"}
	for range 300 {
		doc := &casebook.Document{ID: " note \"1\"", Lang: "cs", Meta: casebook.Meta{"patient": "p\n7"}}
		for range 1 + random.IntN(12) {
			doc.Text += []string{"", " ", "  "}[random.IntN(3)]
			word := words[random.IntN(len(words))]
			if random.IntN(3) == 0 {
				doc.Spans = append(doc.Spans, casebook.Span{Label: "X", Start: len(doc.Text), End: len(doc.Text) + len(word)})
			}
			doc.Text += word
		}
		var lost conll.Lost
		file := conll.Append(nil, doc, &lost)
		back, err := parse(string(file))
		if err != nil || len(back) != 1 {
			t.Fatalf("%v in\n%s", err, file)
		}
		if back[0].Text = strings.ReplaceAll(back[0].Text, "\n", " "); !reflect.DeepEqual(back[0], doc) || lost != (conll.Lost{}) {
			t.Fatalf("got %+v and lost %v, want %+v, from\n%s", back[0], lost, doc, file)
		}
	}
}

func TestLossesAreCounted(t *testing.T) {
	doc := &casebook.Document{Text: "left arm and leg", Relations: make([]casebook.Relation, 1), Spans: []casebook.Span{
		{Label: "Side", Start: 0, End: 4}, {Label: "Body site", Start: 0, End: 9, Concept: "arm"},
		{Label: "Site", Start: 9, End: 16, Fragments: [][2]int{{9, 10}, {13, 16}}},
	}}
	var lost conll.Lost
	back, _ := parse(string(conll.Append(nil, doc, &lost)))
	if got := summary(back); got != `f "left arm and leg" Body_site=left arm Site=a Site=leg` || lost != (conll.Lost{Spans: 1, Split: 1, Details: 1, Relations: 1}) {
		t.Errorf("got %s, and lost %+v", got, lost)
	}
}

func TestOtherToolsFiles(t *testing.T) {
	for name, want := range map[string]string{
		"bconv/BC5CDR-example.conll":              "Disease=cardiac asystole",
		"bconv/NCBIdevset-example.conll":          "9174057 \"Mutations in the arginine-rich",
		"bconv/elliptic-coordination.conll":       "MESH:D010051=Ovarian Cancers",
		"dkpro-core/2002/germeval2014_test.conll": "OTH=Troia - Traum und Wirklichkeit LOC=Troia",
		"dkpro-core/2002/ner2002_test.conll":      "PER=Wolff LOC=Argentina",
		"dkpro-core/2003/en-orig.conll":           `." ORG=U.N. PER=Ekeus LOC=Baghdad`,
		"doccano/labeling.trailing.conll":         "LOC=JAPAN PER=CHINA",
		"doccano/labeling.invalid.conll":          "line 1 has 3 columns",
	} {
		content, err := os.ReadFile(filepath.Join(shareddata.Path(t, "formats/conll"), name))
		if err != nil {
			t.Fatal(err)
		}
		docs, err := parse(string(content))
		if got := fmt.Sprint(summary(docs), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %.300s, want %s in it", name, got, want)
		}
	}
}
