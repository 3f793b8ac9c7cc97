package agree

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/shareddata"
)

var markup = regexp.MustCompile(`\[([^\[\]]*)\](\w+)([?~]?)`)

// panelOf makes a panel from each annotator's version of a text, in which
// "[fever]S" is a span with label S, "?" after it is doubt and "~" a suggestion.
func panelOf(versions ...string) Panel {
	var panel Panel
	for w, text := range versions {
		work := Work{Annotator: string(rune('a' + w))}
		for at := markup.FindStringSubmatchIndex(text); at != nil; at = markup.FindStringSubmatchIndex(text) {
			start := at[0] - strings.Count(text[:at[0]], "[")
			span := casebook.Span{ID: fmt.Sprint("T", len(work.Spans)+1), Label: text[at[4]:at[5]], Start: start, End: start + at[3] - at[2]}
			switch text[at[6]:at[7]] {
			case "?":
				span.Attrs = casebook.Attrs{"Confidence": "Low"}
			case "~":
				span.Provenance = casebook.Provenance{By: "machine", Status: casebook.Suggested}
			}
			work.Spans, text = append(work.Spans, span), text[:at[0]]+text[at[2]:at[3]]+text[at[1]:]
		}
		panel.Doc, panel.Works = &casebook.Document{ID: "n1", Text: text}, append(panel.Works, work)
	}
	return panel
}

func TestMatchesThePythonPackages(t *testing.T) {
	var fixture struct {
		Cases []struct {
			Docs   [][]string
			All, A map[string]float64
		}
	}
	data, err := os.ReadFile("testdata/parity.json")
	if err == nil {
		err = json.Unmarshal(data, &fixture)
	}
	if err != nil || len(fixture.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	words := strings.NewReplacer("-", "w ", "A", "[w]A ", "B", "[w]B ", "C", "[w]C ", "X", "[[w]A]B ")
	for i, c := range fixture.Cases {
		var panels []Panel
		for _, rows := range c.Docs {
			panel := Panel{}
			for w, letters := range rows {
				if one := panelOf(words.Replace(letters)); letters != "" {
					one.Works[0].Annotator = fmt.Sprint(w)
					panel.Doc, panel.Works = one.Doc, append(panel.Works, one.Works[0])
				}
			}
			panels = append(panels, panel)
		}
		report := Measure(panels)
		for m, want := range map[*Measures]map[string]float64{&report.Measures: c.All, &report.ByLabel[0].Measures: c.A} {
			got := map[string]Figure{"cohen": m.Cohen.Mean, "fleiss": m.Fleiss, "alpha": m.Krippendorff}
			for name := range want {
				if !(math.Abs(float64(got[name])-want[name]) < 1e-12) {
					t.Errorf("case %d: %s is %v, want %v", i, name, float64(got[name]), want[name])
				}
			}
		}
	}
}

func TestMatchesBratiaa(t *testing.T) {
	dir := shareddata.Path(t, "formats/brat/bratiaa-4-annotators")
	project := dir + "/example-project"
	for _, paths := range [][]string{{project}, {project + "/Lisa", project + "/Maria", project + "/Max", project + "/Peter"}} {
		team, err := Read(paths, ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		report := Measure(team.Panels)
		for kind, pick := range map[string]func(Measures) Spread{
			"instance": func(m Measures) Spread { return m.ExactF1 },
			"token":    func(m Measures) Spread { return m.TokenF1 },
		} {
			published, err := os.ReadFile(dir + "/" + kind + "-agreement-report.md")
			if err != nil {
				t.Fatal(err)
			}
			lines := []string{fmt.Sprintf("Mean F1: %v, SD F1: %v", pick(report.Measures).Mean, pick(report.Measures).SD)}
			for _, row := range slices.Concat(report.ByLabel, report.ByDocument) {
				lines = append(lines, fmt.Sprintf("| %s | %v | %v |", row.Label+row.Document, pick(row.Measures).Mean, pick(row.Measures).SD))
			}
			want := strings.ReplaceAll(strings.Join(strings.Fields(string(published)), " "), ".ann", "")
			for _, line := range lines {
				if !strings.Contains(want, line) || len(lines) != 1+4+7 {
					t.Errorf("the %s report has no %q, one of %d rows", kind, line, len(lines))
				}
			}
		}
	}
}

func TestNothingSharedIsUndefined(t *testing.T) {
	for name, panels := range map[string][]Panel{
		"no documents":   nil,
		"one annotator":  {panelOf("[fever]S")},
		"nothing marked": {panelOf("fever", "fever")},
	} {
		data, err := json.Marshal(Measure(panels).Measures)
		if err != nil || regexp.MustCompile(`:[-\d]`).Match(data) {
			t.Errorf("%s: got %s, %v", name, data, err)
		}
	}
}

func TestOverlapMatchesOneToOne(t *testing.T) {
	report := Measure([]Panel{panelOf("[fever and cough]S [rash]S", "[fever]S and [cough]S [rash]D")})
	if report.ExactF1.Mean != 0 || report.OverlapF1.Mean != 2.0/5 {
		t.Errorf("exact %v, overlap %v", report.ExactF1.Mean, report.OverlapF1.Mean)
	}
	want := "[{boundary [S] 1 [{fever and cough 1 n1}]} {label [D S] 1 [{rash 1 n1}]} {missed [S] 1 [{cough 1 n1}]}]"
	if got := fmt.Sprint(report.Disagreements); got != want {
		t.Errorf("got %s", got)
	}
}

func TestUntouchedSuggestionsAreReportedApart(t *testing.T) {
	report := Measure([]Panel{panelOf("[aspirin]M~ for [fever]S", "[aspirin]M~ for fever")})
	if report.Untouched != 1 || report.ExactF1.Mean != 0 || report.WithUntouched.ExactF1.Mean != 2.0/3 {
		t.Errorf("got %+v and %+v", report, report.WithUntouched)
	}
}

func TestGatherCountsOnlyThoseWhoFinished(t *testing.T) {
	by := func(name string, status casebook.Status, origin string) casebook.Provenance {
		return casebook.Provenance{By: name, Status: status, Origin: origin}
	}
	doc := &casebook.Document{ID: "n1", Text: "dry cough, fever", Annotators: []string{"ana", "ben", "eva", "ivo"}, Spans: []casebook.Span{
		{ID: "s1", Label: "S", Start: 4, End: 9, Provenance: by("machine", casebook.Suggested, "")},
		{ID: "a1", Label: "S", Start: 0, End: 9, Provenance: by("ana", casebook.Corrected, "s1")},
		{ID: "a2", Label: "S", Start: 11, End: 16, Provenance: by("ana", "", "")},
		{ID: "b1", Label: "S", Start: 4, End: 9, Provenance: by("ben", casebook.Rejected, "s1")},
		{ID: "e1", Label: "S", Start: 4, End: 9, Provenance: by("eva", casebook.Accepted, "s1")},
		{ID: "d1", Label: "S", Start: 0, End: 3, Provenance: by("dan", "", "")},
	}}
	team, err := Gather([]Source{{Docs: []*casebook.Document{doc}}})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(team.Unfinished)
	for _, work := range team.Panels[0].Works {
		got += " " + work.Annotator + ":"
		for _, span := range work.Spans {
			got += span.ID
		}
	}
	if want := "map[dan:1] ana:a1a2 ben: eva:e1 ivo:s1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var flow Workflow
	flow.Add(team.Panels[0])
	want := Workflow{Made: Stage{1, 1}, Handed: Stage{4, 4}, Kept: Stage{2, 2}, Corrected: Stage{1, 2}, Rejected: Stage{1, 1}, New: Stage{1, 1}, Total: Stage{4, 5}}
	if flow != want {
		t.Errorf("got %+v", flow)
	}
}

func TestSuggestionsDecidedInPlace(t *testing.T) {
	copyOf := func(person string, second casebook.Status) Source {
		return Source{Name: "file", Docs: []*casebook.Document{{ID: "n1", Text: "fever, cough", Annotators: []string{person}, Spans: []casebook.Span{
			{Label: "S", End: 5, Provenance: casebook.Provenance{By: "machine", Status: casebook.Accepted}},
			{Label: "S", Start: 7, End: 12, Provenance: casebook.Provenance{By: "machine", Status: second}},
		}}}}
	}
	team, err := Gather([]Source{copyOf("ana", casebook.Accepted), copyOf("ben", casebook.Rejected)})
	if err != nil {
		t.Fatal(err)
	}
	if r := Measure(team.Panels); fmt.Sprint(r.Annotators, r.Untouched, r.WithUntouched.ExactF1.Mean) != "[ana ben] 1 0.667" {
		t.Errorf("got %+v", r)
	}
}
