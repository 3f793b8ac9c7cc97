package xmi

import (
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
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

func readFile(t testing.TB, path string) (*casebook.Document, string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	doc, _, err := Parse("n", string(data))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return doc, string(data)
}

func wrap(text, structures string) string {
	return `<x:XMI xmlns:x="http://www.omg.org/XMI" xmlns:a="http:///uima/cas.ecore" xmlns:b="http:///webanno/custom.ecore">` + "\n" +
		structures + `<a:Sofa x:id="1" sofaID="_InitialView" sofaString="` + text + `"/><a:View sofa="1" members="2 3"/></x:XMI>`
}

// linked has spans with the ids of the sofa and of a link, and a value that looks like the id of a link.
const linked = `<b:Token x:id="9" sofa="1" begin="0" end="2"/>
<b:TIMEX3 x:id="1" sofa="1" begin="0" end="2" value="7"/>
<b:EVENT x:id="2" sofa="1" begin="3" end="5" polarity="POS" TLINK=""/>
<b:RML x:id="3" sofa="1" begin="7" end="10" PERTAINSTO="7"/><b:RMLPERTAINSTOLink x:id="7" role="PERTAINS" target="2"/>
<b:PHI x:id="7" sofa="1" begin="11" end="14" kind="NAME"><source>a &amp; b</source><source>c</source></b:PHI>
<b:Rel x:id="8" sofa="1" begin="3" end="5" Governor="7" Dependent="2" value="has" sure="no"/>`

func TestSpansLabelsAndRelations(t *testing.T) {
	doc, _, err := Parse("n", wrap("&#128512; Hb&#13;&#10;9.1 Ana", linked))
	if err != nil {
		t.Fatal(err)
	}
	var spans []string
	for _, s := range doc.Spans {
		spans = append(spans, s.Label+" "+doc.Text[s.Start:s.End]+" "+s.Attrs["value"]+s.Attrs["source"])
	}
	if want := []string{"TIMEX3 😀 7", "EVENT Hb ", "RML 9.1 ", "NAME Ana a & b|c"}; !slices.Equal(spans, want) {
		t.Errorf("spans are %q", spans)
	}
	want := []casebook.Relation{{ID: "8", Label: "has", From: "7", To: "2", Attrs: casebook.Attrs{"sure": "no"}}, {ID: "7", Label: "PERTAINS", From: "3", To: "2"}}
	if !reflect.DeepEqual(doc.Relations, want) {
		t.Errorf("relations are %+v", doc.Relations)
	}
}

func TestEditsReachTheFileAndTheRestStays(t *testing.T) {
	doc, _, _ := Parse("n", wrap("&#128512; Hb&#13;&#10;9.1 Ana", linked))
	doc.Spans[1].Attrs = casebook.Attrs{"degree": "MOST"}
	doc.Spans[0] = casebook.Span{ID: "new", Label: "two words", End: 4}
	doc.Relations = doc.Relations[:1]
	written, err := Render(doc, "n", nil)
	if err != nil {
		t.Fatal(err)
	}
	back, _, err := Parse("n", written)
	if err != nil {
		t.Fatal(err)
	}
	if want := append(slices.Clone(doc.Spans[1:]), doc.Spans[0]); !reflect.DeepEqual(back.Spans, want) || !reflect.DeepEqual(back.Relations, doc.Relations) {
		t.Errorf("read back %+v and %+v", back.Spans, back.Relations)
	}
	if !strings.Contains(written, "b:Token") || strings.Contains(written, "TIMEX3") || !strings.Contains(written, `PERTAINSTO=""`) {
		t.Errorf("wrote %s", written)
	}
	doc.Text = strings.Replace(doc.Text, "Ana", "XXX", 1)
	if written, _ = Render(doc, "n", nil); strings.Contains(written, "Token") {
		t.Error("the source of another text was used")
	}
}

func TestFaultsNameTheirLineAndNotTheText(t *testing.T) {
	whole := wrap("Rossi", "")
	for content, want := range map[string]string{
		wrap("Rossi", `<b:E x:id="2" sofa="1" begin="0" end="9"/>`):  "not a range",
		wrap("😀Rossi", `<b:E x:id="2" sofa="1" begin="1" end="3"/>`): "not a range",
		wrap("Rossi", `<b:E x:id="2"/><b:E x:id="2"/>`):              "used twice",
		wrap("Rossi &nbsp;", ""):                                     "does not allow",
		wrap("Rossi", "<b:E>"):                                       "does not match",
		whole[:strings.Index(whole, "Rossi")+5]:                      "cut short",
		strings.TrimSuffix(whole, "</x:XMI>"):                        "cut short",
	} {
		_, _, err := Parse("n", content)
		var fault *source.LineError
		if !errors.As(err, &fault) || fault.Line != 2 || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Rossi") {
			t.Errorf("%s gave %v", content, err)
		}
	}
}

func TestCTAKES(t *testing.T) {
	doc, _ := readFile(t, shareddata.Path(t, "formats/uima/ctakes-output/mts_sample_note_97_1152.txt.xmi"))
	nausea := false
	for _, s := range doc.Spans {
		if !strings.HasSuffix(s.Label, "Mention") && !strings.HasSuffix(s.Label, "Annotation") || s.Confidence != 0 {
			t.Errorf("imported %+v", s)
		}
		nausea = nausea || doc.Text[s.Start:s.End] == "Nausea" && s.Concept == "C0027497" && s.Attrs["polarity"] == "1"
	}
	if !nausea {
		t.Error("nausea is not read with its concept and polarity")
	}
}

// elements reads a file with the standard library, which shares no code with this package's parser.
func elements(t *testing.T, source string) (all []any) {
	decoder := xml.NewDecoder(strings.NewReader(source))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			all = append(all, token.Copy())
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				all = append(all, text)
			}
		}
	}
}

func TestPublicFilesAreWrittenAsTheyWere(t *testing.T) {
	files := 0
	for _, root := range []string{"formats", "data/e3c/es/layer1"} {
		_ = filepath.WalkDir(shareddata.Path(t, root), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Ext(path) != ".xmi" && !strings.Contains(path, "ES10") {
				return nil
			}
			source, _ := os.ReadFile(path)
			doc, _, err := Parse("n", string(source))
			if err != nil {
				if strings.Contains(string(source), "sofaString") {
					t.Errorf("%s: %v", path, err)
				}
				return nil
			}
			files++
			written, err := Render(doc, "n", nil)
			if err != nil || !reflect.DeepEqual(elements(t, written), elements(t, string(source))) {
				t.Errorf("%s changed (%v)", path, err)
			}
			return nil
		})
	}
	if files < 150 {
		t.Errorf("only %d files were read", files)
	}
}
