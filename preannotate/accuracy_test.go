package preannotate

import (
	"maps"
	"slices"
	"testing"

	"casebook"
	"casebook/format"
	"casebook/internal/shareddata"
)

// TestMACCROBAT scores the suggestions, by overlap, for the classes that this corpus also has. See docs/preannotate.md.
func TestMACCROBAT(t *testing.T) {
	classes := map[string]struct {
		ours, theirs      []string
		precision, recall float64
	}{
		"condition":       {[]string{"DiseaseDisorder", "SignSymptom"}, []string{"Disease_disorder", "Sign_symptom", "History", "Family_history"}, 0.75, 0.66},
		"site":            {[]string{"AnatomicalSite_name"}, []string{"Biological_structure"}, 0.64, 0.56},
		"test, procedure": {[]string{"Lab_name", "Procedure"}, []string{"Diagnostic_procedure", "Therapeutic_procedure"}, 0.72, 0.58},
		"value":           {[]string{"Lab_value"}, []string{"Lab_value", "Distance", "Area", "Volume", "Mass", "Weight", "Height"}, 0.77, 0.51},
		"drug":            {[]string{"Medication_name"}, []string{"Medication"}, 0.80, 0.60},
		"dose":            {[]string{"Medication_strength", "Medication_dosage"}, []string{"Dosage"}, 0.86, 0.51},
		"date, time":      {[]string{"DateTime"}, []string{"Date", "Time", "Duration"}, 0.80, 0.69},
	}
	type tally struct{ hit, all float64 }
	count := func(sum *tally, spans []casebook.Span, labels []string, others []casebook.Span, otherLabels []string) {
		for _, s := range spans {
			if !slices.Contains(labels, s.Label) {
				continue
			}
			sum.all++
			if slices.ContainsFunc(others, func(o casebook.Span) bool {
				return o.Start < s.End && s.Start < o.End && slices.Contains(otherLabels, o.Label)
			}) {
				sum.hit++
			}
		}
	}
	p, precision, recall := annotator(t, Options{}), map[string]*tally{}, map[string]*tally{}
	for name := range classes {
		precision[name], recall[name] = &tally{}, &tally{}
	}
	for gold, err := range format.ReadDocuments([]string{shareddata.Path(t, "data/maccrobat")}, format.ReadOptions{}) {
		if err != nil {
			t.Fatal(err)
		}
		doc := annotate(t, p, "en", gold.Text)
		for name, class := range classes {
			count(precision[name], doc.Spans, class.ours, gold.Spans, class.theirs)
			count(recall[name], gold.Spans, class.theirs, doc.Spans, class.ours)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		p, r := precision[name].hit/precision[name].all, recall[name].hit/recall[name].all
		t.Logf("%-15s precision %.1f, recall %.1f", name, 100*p, 100*r)
		if !(p >= classes[name].precision && r >= classes[name].recall) {
			t.Errorf("%s has fallen", name)
		}
	}
}
