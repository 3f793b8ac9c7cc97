package formgen

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/encoder"
)

// staged is an encoder that finds each text nearest to the names listed for it, and labels alike if one lists the other.
type staged map[string][]string

func (s staged) Nearest(texts, names []string, _ int) ([][]encoder.Match, error) {
	all := make([][]encoder.Match, len(texts))
	for i, text := range texts {
		for rank, name := range s[text] {
			all[i] = append(all[i], encoder.Match{Index: slices.Index(names, name), Likeness: 0.95 - float32(rank)/100})
		}
	}
	return all, nil
}

func (s staged) Embed(texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if alike := s[text]; alike != nil {
			text = alike[0]
		}
		vectors[i] = make([]float32, len(texts))
		vectors[i][slices.Index(texts, text)] = 1
	}
	return vectors, nil
}

func diagnosed(diagnoses ...string) (docs []*casebook.Document) {
	for i, diagnosis := range diagnoses {
		docs = append(docs, invented(string(rune('a'+i)), "en", "Diagnosis: ["+diagnosis+"|DiseaseDisorder]."))
	}
	return docs
}

func TestAnEncoderSpeaksOnlyWhereTheVocabularyIsSilent(t *testing.T) {
	apart := diagnosed("zorbl", "quibbic", "gout", "glaucoma", "gout", "gouty arthritis", "tophaceous gout", "gout of the knee")
	whole := diagnosed("zorbl", "gastritis", "gastritis", "gout", "gout")
	stomach := []string{"gastritis", "gastroparesis"}
	for _, c := range []struct {
		name    string
		docs    []*casebook.Document
		nearest staged
		used    bool
		remark  string
	}{
		{"neighbours that agree", apart, staged{"zorbl": stomach, "quibbic": stomach}, true, "the groups use that"},
		{"neighbours that only sound alike", apart, staged{"zorbl": stomach, "quibbic": {"gastritis", "myopia", "vitiligo"}}, false, "related 1 of"},
		{"a known term", apart, staged{"glaucoma": {"gout"}}, false, "could relate no"},
		{"forms that would be emptier", whole, staged{"zorbl": stomach}, false, "those without it"},
	} {
		plain, d := build(t, Options{}, c.docs...), build(t, Options{Encoder: &Encoder{c.nearest}}, c.docs...)
		joined, same := d.Notes[0].Group != nil && d.Notes[0].Group == d.Notes[1].Group, reflect.DeepEqual(groupIDs(d), groupIDs(plain))
		if joined != c.used || same == c.used || !strings.Contains(strings.Join(d.Remarks, " "), c.remark) {
			t.Errorf("%s: groups %v, and without it %v; %q", c.name, groupIDs(d), groupIDs(plain), d.Remarks)
		}
	}
}

func TestAnEncodersMergesAreOnlyProposed(t *testing.T) {
	form := &casebook.Form{ID: "f", Lang: "en"}
	alike := staged{"zorbling": {"zorbles"}, "cough": {"fever"}, "blip grade 2": {"blip grade 3"}, "ZRB": {"zorbles"}, "quibs": {"quibbing"}}
	for _, label := range []string{"zorbling", "zorbles", "cough", "fever", "blip grade 2", "blip grade 3", "ZRB", "quibs", "quibbing"} {
		form.Items = append(form.Items, casebook.Item{ID: "history_" + strings.ReplaceAll(label, " ", "_"), Label: label, Type: casebook.YesNo})
	}
	got, err := (&Encoder{alike}).ProposeMerges([]Filling{{Form: form}}, []Revision{{Status: Accepted, Action: Drop, Item: "history_quibbing"}}, analyzer)
	want := Revision{Status: Proposed, Action: Merge, Item: "history_zorbling", Label: "zorbling", To: "zorbles", Reason: "the encoder finds the labels alike (cosine 1.00)"}
	if err != nil || !slices.Equal(got, []Revision{want}) {
		t.Errorf("%+v, %v", got, err)
	}
}
