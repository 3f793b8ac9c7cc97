package agree

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/metric"
)

func merge(t testing.TB, options Options, panels ...Panel) *Merged {
	t.Helper()
	merged, err := Merge(panels, options)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func describe(doc *casebook.Document) string {
	var spans []string
	for _, s := range doc.Spans {
		spans = append(spans, fmt.Sprintf("%s/%s%v", doc.Text[s.Start:s.End], s.Label, s.Ext[ExtSupporters]))
	}
	return strings.Join(spans, " ")
}

func TestMethods(t *testing.T) {
	three := []string{"[fever]S, [chest pain]S, [rash]S", "[fever]S, [chest pain]S, rash", "[fever]S, chest [pain]S, rash"}
	for _, c := range []struct {
		options  Options
		versions []string
		want     string
	}{
		{Options{}, three, "fever/S[a b c] chest pain/S[a b c]"},
		{Options{Set: FuzzySet}, three, "rash/S[a]"},
		{Options{Set: BothSets}, three, "fever/S[a b c] chest pain/S[a b c] rash/S[a]"},
		{Options{Method: Majority}, three, "fever/S[a b c] chest pain/S[a b c]"},
		{Options{Method: Unanimous}, three, "fever/S[a b c] pain/S[a b c]"},
		{Options{Method: Unanimous, Exact: true}, three, "fever/S[a b c]"},
		{Options{Method: Union}, three, "fever/S[a b c] chest pain/S[a b] pain/S[c] rash/S[a]"},
		{Options{Method: Majority}, []string{"[fever]S", "fever"}, ""},
		{Options{}, []string{"[fever]S and [cough]S", "[fever]S and cough"}, "fever/S[a b]"},
		{Options{}, []string{"[fever]S and cough"}, "fever/S[a]"},
		{Options{}, []string{"[[CT]P]A", "[[CT]P]A", "[CT]P"}, "CT/A[a b] CT/P[a b c]"},
		{Options{}, []string{"[fever]S [cough]S", "[fever]S [cough]S", "[fever cough]S"}, "fever/S[a b c] cough/S[a b c]"},
		{Options{}, []string{"[dry]S [cough]S", "[dry cough]S", "[dry cough]S"}, "dry cough/S[a b c]"},
		{Options{}, []string{"[left [lung]A]A", "[left [lung]A]A", "[left lung]A"}, "left lung/A[a b c] lung/A[a b]"},
		{Options{}, []string{"[hepato]A:", "[hepato]A:", "hepato:"}, "hepato/A[a b]"},
		{Options{}, []string{"[fever ]S.", "[fever]S ."}, "fever/S[a b]"},
		{Options{}, []string{"[acute asthma]D?", "acute [asthma]D"}, "asthma/D[a b]"},
		{Options{}, []string{"[acute asthma]D", "acute [asthma]D?"}, "acute asthma/D[a b]"},
	} {
		if got := describe(merge(t, c.options, panelOf(c.versions...)).Docs[0]); got != c.want {
			t.Errorf("%+v of %q:\n got %s\nwant %s", c.options, c.versions, got, c.want)
		}
	}
}

func TestConfidenceFollowsSupport(t *testing.T) {
	spans := merge(t, Options{Set: BothSets}, panelOf(
		"[fever]S, [cough]S, [rash]S?, [itch]S", "[fever]S, [cough]S, [rash]S?, itch", "[fever]S, cough, rash, itch")).Docs[0].Spans
	for _, order := range [][2]int{{0, 1}, {1, 2}, {1, 3}} {
		if more, less := spans[order[0]], spans[order[1]]; more.Confidence <= less.Confidence || less.Confidence <= 0 {
			t.Errorf("%+v is not surer than %+v", more, less)
		}
	}
}

func TestMergesAttributesAndRelations(t *testing.T) {
	panel := panelOf("[Hb]N [9]V", "[Hb]N [9]V", "[Hb]N [9]V")
	for w, polarity := range []string{"negative", "negative", "positive"} {
		panel.Works[w].Spans[0].Attrs = casebook.Attrs{"polarity": polarity, "Confidence": "High"}
		panel.Works[w].Relations = []casebook.Relation{{Label: polarity, From: "T2", To: "T1"}}
	}
	panel.Works[2].Spans[0].Attrs["time"], panel.Works[2].Spans[0].Note = "past", "haemoglobin"
	doc := merge(t, Options{}, panel).Docs[0]
	if got := fmt.Sprint(doc.Spans[0].Attrs, doc.Spans[0].Note, len(doc.Relations)); got != "map[polarity:negative]haemoglobin1" {
		t.Fatalf("got %s", got)
	}
	if r := doc.Relations[0]; r.Label != "negative" || r.From != doc.Spans[1].ID || r.To != doc.Spans[0].ID {
		t.Errorf("got %+v", r)
	}
}

func TestUntouchedSuggestionsAreCountedApart(t *testing.T) {
	merged := merge(t, Options{}, panelOf("[aspirin]M~ for [fever]S", "[aspirin]M~ for [fever]S"))
	if spans := merged.Docs[0].Spans; merged.Untouched != 1 || merged.Consensus != 1 || spans[0].Ext[ExtUntouched] != true || spans[1].Ext[ExtUntouched] != nil {
		t.Errorf("got %+v with %+v", merged, spans)
	}
}

// simulate has each annotator find a true span with their skill, and otherwise miss it or mark another word.
func simulate(random *rand.Rand, notes int, skills []float64, perNote int) (panels []Panel, truth [][]casebook.Span) {
	for n := range notes {
		doc := &casebook.Document{ID: fmt.Sprint(n)}
		var words, spans []casebook.Span
		for range 80 {
			word := casebook.Span{Label: fmt.Sprint("L", random.IntN(3)), Start: len(doc.Text)}
			for range 3 {
				doc.Text += string(rune('a' + random.IntN(26)))
			}
			word.End, doc.Text = len(doc.Text), doc.Text+" "
			if words = append(words, word); random.IntN(6) == 0 {
				spans = append(spans, word)
			}
		}
		panel := Panel{Doc: doc}
		for _, person := range slices.Sorted(slices.Values(random.Perm(len(skills))[:perNote])) {
			work := Work{Annotator: fmt.Sprint("p", person)}
			for _, span := range spans {
				if random.Float64() >= skills[person] {
					from := random.IntN(len(words) - 2)
					span.Start, span.End = words[from].Start, words[from+random.IntN(2)].End
				}
				work.Spans = append(work.Spans, span)
			}
			panel.Works = append(panel.Works, work)
		}
		panels, truth = append(panels, panel), append(truth, spans)
	}
	return panels, truth
}

func exactF1(docs []*casebook.Document, truth [][]casebook.Span) float64 {
	var c metric.Counts
	for i, doc := range docs {
		wrong, missed := unmatched(distinct(doc.Spans), distinct(truth[i]))
		c.Add(metric.Counts{TP: len(doc.Spans) - len(wrong), FP: len(wrong), FN: len(missed)})
	}
	return c.F1()
}

func TestAutoLearnsWhomToTrust(t *testing.T) {
	for _, c := range []struct {
		skills  []float64
		perNote int
		gain    float64
	}{
		{[]float64{0.95, 0.95, 0.2, 0.2, 0.2}, 3, 0.1},
		{[]float64{0.95, 0.95, 0.2, 0.2, 0.2}, 5, 0.1},
		{[]float64{0.85, 0.85, 0.85}, 3, -0.005},
		{[]float64{0.85, 0.85, 0.85}, 2, -0.005},
	} {
		panels, truth := simulate(rand.New(rand.NewPCG(1, 2)), 60, c.skills, c.perNote)
		auto, majority := exactF1(merge(t, Options{}, panels...).Docs, truth), exactF1(merge(t, Options{Method: Majority}, panels...).Docs, truth)
		t.Logf("%v, %d a note: auto %.3f, majority %.3f", c.skills, c.perNote, auto, majority)
		if auto < majority+c.gain {
			t.Errorf("the model gains less than %v", c.gain)
		}
	}
}

func TestPropertiesOfMerging(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		panels, _ := simulate(random, 1+random.IntN(4), []float64{random.Float64(), random.Float64(), random.Float64(), 1}, 1+random.IntN(4))
		union := merge(t, Options{Method: Union}, panels...).Docs
		agreed := merge(t, Options{Method: Unanimous, Exact: true}, panels...).Docs
		for _, method := range []Method{Auto, Majority, Unanimous} {
			docs := merge(t, Options{Method: method}, panels...).Docs
			if !reflect.DeepEqual(docs, merge(t, Options{Method: method}, panels...).Docs) {
				t.Errorf("seed %d: %s differs between runs", seed, method)
			}
			for i, doc := range docs {
				invented, _ := unmatched(distinct(doc.Spans), distinct(union[i].Spans))
				lost, _ := unmatched(distinct(agreed[i].Spans), distinct(doc.Spans))
				unsure := slices.ContainsFunc(doc.Spans, func(s casebook.Span) bool { return !(s.Confidence > 0 && s.Confidence <= 1) })
				if len(invented)+len(lost) > 0 || unsure {
					t.Errorf("seed %d: %s invents %v, loses %v or has no confidence in %s", seed, method, invented, lost, describe(doc))
				}
			}
		}
	}
}

// TestPICO scores each method by token against the medical student's spans. See docs/annotation.md.
func TestPICO(t *testing.T) {
	team, err := Read([]string{shareddata.Path(t, "data/pico/crowd.jsonl")}, ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	gold, err := parallel.Collect(format.ReadDocuments([]string{shareddata.Path(t, "data/pico/gold.jsonl")}, format.ReadOptions{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{Auto, Majority, Unanimous, Union} {
		units := make([]metric.Counts, len(gold))
		for i, doc := range merge(t, Options{Method: method}, team.Panels...).Docs {
			words := wordsOf(doc.Text)
			got, want := labelsByWord(doc.Spans, words), labelsByWord(gold[i].Spans, words)
			for word := range got {
				if want[word] != nil {
					units[i].TP++
				}
			}
			units[i].FP, units[i].FN = len(got)-units[i].TP, len(want)-units[i].TP
		}
		all := metric.Pool(units, metric.Whole(len(units)))
		t.Logf("%-9s precision %.3f, recall %.3f, F1 %.3f %.3f", method, all.Precision(), all.Recall(), all.F1(), metric.Bootstrap{}.F1(units))
		if method == Auto && all.F1() < 0.79 {
			t.Error("F1 is below 0.79")
		}
	}
}

func BenchmarkTeam(b *testing.B) {
	panels, _ := simulate(rand.New(rand.NewPCG(1, 2)), 2000, []float64{0.9, 0.9, 0.8, 0.7, 0.5}, 3)
	b.Run("agree", func(b *testing.B) {
		for b.Loop() {
			Measure(panels)
		}
	})
	b.Run("consensus", func(b *testing.B) {
		for b.Loop() {
			merge(b, Options{}, panels...)
		}
	})
}
