package formgen

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
)

var analyzer = extract.New(extract.Options{})

var markup = regexp.MustCompile(`\[([^|\]]+)\|([^\]]+)\]`)

// invented makes a note from text such as "No [fever|SignSymptom polarity=negative]. [Hb|Lab_name #a] [9|Lab_value >a]".
func invented(id, lang, marked string) *casebook.Document {
	doc := &casebook.Document{ID: id, Lang: lang}
	last := 0
	for i, at := range markup.FindAllStringSubmatchIndex(marked, -1) {
		doc.Text += marked[last:at[0]]
		fields := strings.Fields(marked[at[4]:at[5]])
		span := casebook.Span{ID: fmt.Sprint(i), Label: fields[0], Start: len(doc.Text), End: len(doc.Text) + at[3] - at[2], Attrs: casebook.Attrs{}}
		for _, field := range fields[1:] {
			switch name, value, _ := strings.Cut(field, "="); field[0] {
			case '#':
				span.ID = field[1:]
			case '>':
				doc.Relations = append(doc.Relations, casebook.Relation{Label: "pertains_to", From: span.ID, To: field[1:]})
			default:
				span.Attrs[name] = value
			}
		}
		doc.Text, doc.Spans, last = doc.Text+marked[at[2]:at[3]], append(doc.Spans, span), at[1]
	}
	doc.Text += marked[last:]
	return doc
}

func build(t testing.TB, options Options, docs ...*casebook.Document) *Dataset {
	t.Helper()
	options.Analyzer = analyzer
	d, err := Build(parallel.Values(docs), options)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// oneForm builds a single form from English notes, and returns each note's answers by item id, as the paper writes them.
func oneForm(t *testing.T, options Options, notes ...string) (*Dataset, []map[string]string) {
	t.Helper()
	var docs []*casebook.Document
	for i, note := range notes {
		docs = append(docs, invented(fmt.Sprint("n", i), "en", note))
	}
	options.Groups = 1
	d := build(t, options, docs...)
	var all []map[string]string
	for _, n := range d.Notes {
		answers := map[string]string{}
		for _, a := range n.Group.Gold(n).Answers {
			at := slices.IndexFunc(n.Group.Form.Items, func(item casebook.Item) bool { return item.ID == a.Item })
			answers[a.Item] = PaperAnswer(&n.Group.Form.Items[at], &a)
		}
		all = append(all, answers)
	}
	return d, all
}

func expect(t *testing.T, answers map[string]string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if answers[pair[0]] != pair[1] {
			t.Errorf("%s is %q, want %q, in %q", pair[0], answers[pair[0]], pair[1], answers)
		}
	}
}

func TestHistoryFollowsTable6(t *testing.T) {
	_, gold := oneForm(t, Options{},
		"[Asthma|DiseaseDisorder polarity=positive modality=actual permanence=permanent], [fever|SignSymptom polarity=positive modality=hedged permanence=finite], "+
			"[cough|SignSymptom polarity=positive modality=hypothetical], [nausea|SignSymptom polarity=negative]. [Gout|DiseaseDisorder polarity=positive modality=generic] is common.",
		"She had [pyrexia|SignSymptom polarity=positive]. Today no [fever|SignSymptom polarity=negative]. Her mother had [gout|DiseaseDisorder].")
	expect(t, gold[0], "history_asthma", "Certainly yes, chronic", "history_fever", "Probably yes, certainly not chronic",
		"history_cough", "Possibly yes, possibly chronic", "history_nausea", "Certainly no", "history_gout", "")
	expect(t, gold[1], "history_gout", "")
	if !strings.HasPrefix(gold[1]["history_fever"], "Certainly yes") {
		t.Errorf("a later denial undid the fever: %q", gold[1])
	}
}

func TestNarrowerConditionsAnswerBroaderItemsButDoNotDenyThem(t *testing.T) {
	_, gold := oneForm(t, Options{}, "He has [pain|SignSymptom].", "He has a severe [headache|SignSymptom].", "No [headache|SignSymptom].", "He is [afebrile|SignSymptom].")
	expect(t, gold[1], "history_pain", "Certainly yes, possibly chronic")
	expect(t, gold[2], "history_pain", "", "history_headache", "Certainly no")
	expect(t, gold[3], "history_fever", "Certainly no")
}

func TestThePapersRulesForResults(t *testing.T) {
	d, gold := oneForm(t, Options{}, "[Anemia|DiseaseDisorder]: [Hb|Lab_name #a] [9.1|Lab_value >a] [g/dl|Lab_unit], later [haemoglobin|Lab_name #b] [11 g/dl|Lab_value >b]. "+
		"[Sodium|Lab_name #c] and [chest X-ray|Lab_name #d] were [normal|Lab_value >c >d]. [Creatinine|Lab_name] [2 mg/dl|Lab_value]. "+
		"[Heart rate|Lab_name #e] [80|Lab_value >e]. [ECG|Lab_name #f] [normal|Lab_value >f]. Given [prednisone|Medication_name] ([60 mg|Medication_strength]).")
	expect(t, gold[0], "exam_hemoglobin", `9.1 g/dl [\MULTI_ANSWER] 11 g/dl`, "exam_sodium", "normal", "exam_chest_x_ray", "normal",
		"exam_creatinine", "", "drug_prednisone", "prednisone (60 mg)")
	var sections []string
	for _, item := range d.Groups[0].Form.Items {
		sections = append(sections, item.Section)
	}
	if !slices.Equal(slices.Compact(sections), Sections) {
		t.Errorf("sections are %q", sections)
	}
}

func TestWhatACorpusLacksIsDerivedAndSaid(t *testing.T) {
	d, gold := oneForm(t, Options{}, "No [fever|SignSymptom]. [Sodium|Lab_name] [130 mmol/l|Lab_value], [zeta factor|Lab_name] [4|Lab_value].")
	expect(t, gold[0], "history_fever", "Certainly no", "exam_sodium", "130 mmol/l", "exam_zeta_factor", "4")
	if remarks := strings.Join(d.Remarks, " "); !strings.Contains(remarks, "no polarity") || !strings.Contains(remarks, "does not link results") {
		t.Errorf("remarks are %q", remarks)
	}
	_, gold = oneForm(t, Options{}, "[Fever|SignSymptom]. Sodium 130 mmol/l.")
	expect(t, gold[0], "exam_sodium", "130 mmol/l")
}

func TestDiagnosisSelection(t *testing.T) {
	for note, want := range map[string]string{
		"He came with [fever|SignSymptom] and [cough|SignSymptom]. A diagnosis of [pneumonia|DiseaseDisorder] was made.":                                 "pneumonia",
		"[Tuberculosis|DiseaseDisorder] was ruled out. Biopsy confirmed [sarcoidosis|DiseaseDisorder].":                                                  "sarcoidosis",
		"The final diagnosis was [pneumonia|DiseaseDisorder] and [heart failure|DiseaseDisorder].":                                                       "pneumonia; heart failure",
		"No [fever|SignSymptom]. His father was diagnosed with [lung cancer|DiseaseDisorder].":                                                           "",
		"Past medical history: [asthma|DiseaseDisorder], diagnosed in childhood.\n\nHe attends for a routine visit and is well.":                         "past: asthma",
		"She was diagnosed with [gout|DiseaseDisorder] ten years ago. Now CT showed [acute appendicitis|DiseaseDisorder], and she was taken to theatre.": "acute appendicitis",
	} {
		d, _ := oneForm(t, Options{}, note)
		final, earlier := d.Diagnoses(d.Notes[0])
		got := strings.Join(final, "; ")
		if len(earlier) > 0 {
			got += "past: " + strings.Join(earlier, "; ")
		}
		if got != want {
			t.Errorf("got %q, want %q, in %s", got, want, note)
		}
	}
}

func TestTheUsersDiagnosesOverrideTheSelector(t *testing.T) {
	const note = "A diagnosis of [pneumonia|DiseaseDisorder] was made. He also has [pyrexia|SignSymptom]."
	d, gold := oneForm(t, Options{Diagnoses: map[string][]string{"n0": {"fever"}, "n1": nil, "n9": {"gout"}}}, note, note, note)
	expect(t, gold[0], "diagnosis_fever", "Yes", "diagnosis_pneumonia", "")
	expect(t, gold[1], "diagnosis_pneumonia", "")
	expect(t, gold[2], "diagnosis_pneumonia", "Yes")
	answers := d.Groups[0].Gold(d.Notes[0]).Answers
	if last := answers[len(answers)-1]; last.By != byTable || last.Evidence[0].Text != "pyrexia" || !strings.Contains(d.Warnings[0], "n9") {
		t.Errorf("answer %+v, warnings %q", last, d.Warnings)
	}
}

func TestHistoryThatOnlyTestNotesFillIsLeftOut(t *testing.T) {
	d, gold := oneForm(t, Options{Split: Split{TrainIDs: []string{"n0"}}},
		"[Fever|SignSymptom].", "[Pyrexia|SignSymptom], [cough|SignSymptom]. [Sodium|Lab_name] [130|Lab_value].")
	expect(t, gold[1], "history_cough", "", "exam_sodium", "130", "history_fever", "Certainly yes, possibly chronic")
	if item := d.Groups[0].Form.Items[0]; len(item.Synonyms) > 0 {
		t.Errorf("a test note's wording is a hint: %q", item.Synonyms)
	}
}

func TestRevisionsRefillTheGold(t *testing.T) {
	d, gold := oneForm(t, Options{Revisions: []Revision{
		{Status: Accepted, Action: Merge, Item: "history_vomiting", To: "gastrointestinal disorder"},
		{Status: Accepted, Action: Merge, Item: "history_gone", Label: "diarrhoea", To: "history_gastrointestinal_disorder"},
		{Status: Accepted, Action: Rename, Item: "history_cough", To: "any cough"},
		{Status: Accepted, Action: Drop, Item: "history_fever"},
		{Status: Proposed, Action: Drop, Item: "history_cough"},
		{Status: Accepted, Action: Drop, Item: "history_absent"},
	}}, "[Vomiting|SignSymptom], [fever|SignSymptom] and [cough|SignSymptom].", "No [diarrhea|SignSymptom].")
	expect(t, gold[0], "history_gastrointestinal_disorder", "Certainly yes, possibly chronic", "history_vomiting", "", "history_fever", "")
	expect(t, gold[1], "history_gastrointestinal_disorder", "")
	if items := d.Groups[0].Form.Items; items[0].Label != "any cough" || len(items[1].Includes) != 2 || len(d.Warnings) != 1 {
		t.Errorf("items %+v, warnings %q", items, d.Warnings)
	}
}

// cohorts are three families of disease in three languages, and one note that is like no other.
func cohorts(copies int) (docs []*casebook.Document) {
	families := [][3]string{
		{"myocardial infarction", "angina instabile", "insuficiencia cardíaca"},
		{"lymphoma", "leucemia", "linfoma de Hodgkin"},
		{"hip fracture", "frattura del femore", "fractura de tibia"},
	}
	for i := range copies * 9 {
		family, language := i%3, i/3%3
		note := fmt.Sprintf("%s [%s|DiseaseDisorder].", []string{"Diagnosis:", "Diagnosi:", "Diagnóstico:"}[language], families[family][language])
		doc := invented(fmt.Sprintf("%d-%03d", family, i), []string{"en", "it", "es"}[language], note)
		doc.Meta = casebook.Meta{casebook.MetaPatient: fmt.Sprint(i % 12)}
		docs = append(docs, doc)
	}
	return append(docs, invented("odd", "en", "Diagnosis: [glaucoma|DiseaseDisorder]."))
}

func groupIDs(d *Dataset) (ids [][]string) {
	for _, g := range d.Groups {
		var members []string
		for _, n := range g.Notes {
			members = append(members, n.ID+" "+n.SplitName())
		}
		ids = append(ids, members)
	}
	return ids
}

func TestGroupsFollowDiagnosesAcrossLanguages(t *testing.T) {
	d := build(t, Options{Split: Split{TestShare: 0.5}}, cohorts(2)...)
	if len(d.Groups) != 3 || d.Notes[len(d.Notes)-1].Group != nil {
		t.Fatalf("groups are %q", groupIDs(d))
	}
	isTest := map[string]bool{}
	for _, n := range d.Notes[:len(d.Notes)-1] {
		patient := n.Meta[casebook.MetaPatient]
		if earlier, seen := isTest[patient]; seen && earlier != n.Test || n.ID[0] != n.Group.Notes[0].ID[0] {
			t.Fatalf("groups are %q", groupIDs(d))
		}
		isTest[patient] = n.Test
	}
	for _, wanted := range []int{2, 6} {
		if d := build(t, Options{Groups: wanted}, cohorts(2)...); len(d.Groups) != wanted {
			t.Errorf("asked for %d groups, got %q", wanted, groupIDs(d))
		}
	}
}

func TestOrderAndCoresDoNotMatter(t *testing.T) {
	docs, options := cohorts(12), Options{Split: Split{TestShare: 0.5}}
	want := groupIDs(build(t, options, docs...))
	slices.Reverse(docs)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if got := groupIDs(build(t, options, docs...)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

type sameDirection struct{ seen [][]Phrase }

func (s *sameDirection) Embed(diagnoses [][]Phrase) ([]Vector, error) {
	s.seen = diagnoses
	return slices.Repeat([]Vector{{{0, 1}}}, len(diagnoses)), nil
}

func TestSimilarityIsThePapersFormula(t *testing.T) {
	embedder := &sameDirection{}
	d, _ := oneForm(t, Options{Embedder: embedder},
		"Diagnosis: [pneumonia|DiseaseDisorder]. [Qqa|SignSymptom] in the [qqx|AnatomicalSite_name] and [qqy|AnatomicalSite_name].",
		"[Qqa|SignSymptom], [qqb|SignSymptom], [qqc|SignSymptom], [qqd|SignSymptom] in the [qqx|AnatomicalSite_name] and [qqz|AnatomicalSite_name].")
	if got, want := d.grouping.compare(0, 1), (Similarity{1, 0.25, 0.5, 3 + (0.25+0.5)/2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if related := embedder.seen[0][0].Related; len(related) == 0 || len(related) > mostRelated {
		t.Errorf("pneumonia is widened with %q", related)
	}
}
