package fill_test

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/fill"
	"casebook/format"
	"casebook/internal/shareddata"
)

func notesOf(texts ...string) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		for i, words := range texts {
			date, words, _ := strings.Cut(words, " ")
			if !yield(&casebook.Document{ID: fmt.Sprint("n", i+1), Lang: "en", Text: words, Meta: casebook.Meta{"patient": "p", "date": date}}, nil) {
				return
			}
		}
	}
}

func brief(sheet *casebook.Sheet) string {
	parts := strings.Fields(sheet.Event)
	if sheet.Instance > 0 {
		parts = append(parts, fmt.Sprint("#", sheet.Instance))
	}
	for _, answer := range sheet.Answers {
		parts = append(parts, answer.Item+"="+strings.Join(answer.Values, "|"))
	}
	return strings.Join(parts, " ")
}

func briefs(sheets iter.Seq2[*casebook.Sheet, error]) string {
	var lines []string
	for sheet, err := range sheets {
		if err != nil {
			lines = append(lines, err.Error())
		} else {
			lines = append(lines, brief(sheet))
		}
	}
	return strings.Join(lines, "\n")
}

func tableForm(t testing.TB, table string) *casebook.Form {
	t.Helper()
	form, err := format.ReadFormWith("-", format.ReadOptions{From: "csv", Stdin: strings.NewReader(table)})
	if err != nil {
		t.Fatal(err)
	}
	return form
}

func studyFiller(t testing.TB, form *casebook.Form, study fill.Study) *fill.Filler {
	t.Helper()
	filler, err := fill.New(form, fill.Options{Analyzer: sharedAnalyzer, Study: study})
	if err != nil {
		t.Fatal(err)
	}
	return filler
}

func largeFiller(t testing.TB) *fill.Filler {
	form, err := format.ReadForm(shareddata.Path(t, "formats/redcap/redcapdm/Example1_DataDictionary.csv"))
	if err != nil {
		t.Fatal(err)
	}
	return studyFiller(t, form, fill.Study{})
}

func TestEachDrugHasItsOwnFields(t *testing.T) {
	filler := largeFiller(t)
	const stopped = "topiramato=1 topiramato_trat=0 topiramato_motivo="
	for _, c := range []struct{ lang, letter, want string }{
		{"es", "Acude a revisión. Se suspende topiramato por mala tolerancia. Refiere cefalea diaria.", stopped + "1"},
		{"es", "Tomaba topiramato 50 mg cada 12 horas. Se retira por falta de eficacia.", stopped + "0"},
		{"es", "No continúa con topiramato, que fue retirado en marzo por ineficacia.", stopped + "0"},
		{"es", "Ha dejado de tomar topiramato por efectos secundarios.", stopped + "1"},
		{"es", "Se suspende topiramato por ineficacia y propranolol por intolerancia.", stopped + "0 propranolol=1 propranolol_trat=0 propranolol_motivo=1"},
		{"es", "Continúa con topiramato. Se suspende el tabaco.", "topiramato=1 topiramato_trat=1"},
		{"es", "Serología (b): negativa.", ""},
		{"es", "Si no mejora, valorar topiramato.", ""},
		{"en", "We have stopped topiramate because it was not effective.", stopped + "0"},
		{"en", "Topamax was discontinued last month due to side effects.", stopped + "1"},
	} {
		sheet, err := filler.Fill(&casebook.Document{ID: "n", Lang: c.lang, Text: c.letter})
		if err != nil || brief(sheet) != c.want {
			t.Errorf("%s\ngot  %s (%v)\nwant %s", c.letter, brief(sheet), err, c.want)
		}
	}
}

func TestItemsTakeTheirMeaningFromTheForm(t *testing.T) {
	for _, c := range []struct{ name, rows, note, want string }{
		{"parent", "a,Headache,yesno,,,,\nb,Severity,choice,mild|severe,,,[a]=1\nc,Nausea,yesno,,,,\nd,Severity,choice,mild|severe,,,[c]=1",
			"Severe headache and mild nausea.", "a=yes b=severe c=yes d=mild"},
		{"variable name", "metformin_dose,Dose (mg),number,,,,\nramipril_dose,Dose (mg),number,,,,", "Takes ramipril 5 mg and metformin 850 mg.", "metformin_dose=850 ramipril_dose=5"},
		{"field note", "a,Result,number,,,creatinine,\nb,Result,number,,,sodium,", "Sodium 131 mmol/l.", "b=131"},
		{"unit in the note", "a,Weight,text,,,kg,", "Weight 3500 g.", "a=3.5"},
		{"section", "a,Diabetes,yesno,,Past illnesses,,\nb,Diabetes,yesno,,Family history,,", "His mother has diabetes.", "b=yes"},
		{"site", "a,Pain,yesno,,Knee,,\nb,Pain,yesno,,Shoulder,,", "She has pain in the shoulder.", "b=yes"},
		{"course", "w,Warfarin,yesno,,,,\na,Start date,date,,,,[w]=1\nb,\"If yes, stop date\",date,,,,[w]=1",
			"Warfarin was started on 2023-01-15 and stopped on 2023-07-20.", "w=yes a=2023-01-15 b=2023-07-20"},
		{"not asked twice", "a,Diabetes,yesno,,,,\nb,Complications,yesno,,,,[a]=1", "He has diabetes.", "a=yes"},
		{"twins", "f1,Fever,yesno,,Day 1,,\nf2,Fever,yesno,,Day 2,,\nc,Cough,yesno,,,,", "Fever and cough.", "c=yes"},
		{"twins that exclude each other", "s,Sex,choice,male|female,,,\na,Fever,yesno,,,,[s]='male'\nb,Fever,yesno,,,,[s]='female'", "A woman with fever.", "s=female b=yes"},
		{"logic that cannot be evaluated", "a,Fever,yesno,,,,\"datediff([a],'today','y')>1\"", "Fever.", ""},
		{"qualified yes", `a,Lymphadenopathy,choice,"Yes, painful|Yes, painless|No",,,` + "\n" + `b,Cough,choice,"Yes, severe|Yes, mild|No",,,`, "Headache and a severe cough.", "b=Yes, severe"},
		{"left alone", "a,Weight,calc,,,,\nb,Fever,descriptive,,,,", "Fever. Weight 70 kg.", ""},
	} {
		filler := studyFiller(t, tableForm(t, "id,label,type,options,section,note,when\n"+c.rows), fill.Study{})
		if got := briefs(filler.Notes(notesOf("2024-01-01 " + c.note))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOtherTakesOnlyWhatIsLeft(t *testing.T) {
	filler := studyFiller(t, tableForm(t, "id,label,type,group\na,Cough,yesno,g\nb,Other symptoms,yesno,g\n"), fill.Study{})
	if got := briefs(filler.Notes(notesOf("2024-01-01 She has a cough.", "2024-01-01 She has a cough and nausea."))); got != "a=yes\na=yes b=yes" {
		t.Errorf("got %q", got)
	}
}

func TestAnInstrumentTellsTwinsApart(t *testing.T) {
	form := tableForm(t, "id,label,type,group\na,Fever,yesno,admission\nb,Fever,yesno,daily\n")
	report, err := studyFiller(t, form, fill.Study{}).Check("en")
	if err != nil || report[0].Understood || !slices.Equal(report[0].SameAs, []string{"b"}) {
		t.Errorf("got %+v, %v", report, err)
	}
	if got := briefs(studyFiller(t, form, fill.Study{Instruments: []string{"daily"}}).Notes(notesOf("2024-01-01 Fever."))); got != "b=yes" {
		t.Errorf("got %q", got)
	}
}

func TestRowsOfARepeatingInstrument(t *testing.T) {
	const vitals = "d,Date,date\nsys,Systolic blood pressure,number\nhr,Heart rate,number"
	for _, c := range []struct {
		rows  string
		notes []string
		want  string
	}{
		{vitals, []string{"2024-03-10 HR 80. Later BP 120/80, HR 90."}, "#1 d=2024-03-10 hr=80\n#2 d=2024-03-10 sys=120 hr=90"},
		{vitals, []string{"2024-03-10 Today BP 128/80. HR 70.\n\nOn 2024-03-01 she was seen. BP 150/90."}, "#1 d=2024-03-01 sys=150\n#2 d=2024-03-10 sys=128 hr=70"},
		{vitals, []string{"2024-03-10 Yesterday BP 150/90. Today BP 120/80."}, "#1 sys=150\n#2 d=2024-03-10 sys=120"},
		{vitals, []string{"2024-03-01 BP 150/90.", "2024-03-10 On 2024-03-01 BP 150/90. Today BP 120/80."}, "#1 d=2024-03-01 sys=150\n#2 d=2024-03-10 sys=120"},
		{"m,Medication,text\nmg,Dose (mg),number", []string{"2024-03-10 Takes aspirin, ramipril 5 mg and metformin 850 mg."}, "#1 m=aspirin\n#2 m=ramipril 5 mg mg=5\n#3 m=metformin 850 mg mg=850"},
	} {
		form := tableForm(t, "id,label,type,group,repeats\n"+strings.ReplaceAll(c.rows+"\n", "\n", ",g,y\n"))
		if got := briefs(studyFiller(t, form, fill.Study{}).Patients(notesOf(c.notes...))); got != "\n"+c.want {
			t.Errorf("%s\ngot%s\nwant\n%s", c.notes, got, c.want)
		}
	}
}

func TestVisits(t *testing.T) {
	for table, want := range map[string]string{
		"event,from,to\nv1,0,7\nv2,30,60":                                          "v1 f=yes\nv2 f=no",
		"event,from,to,repeats\nv1,,2024-01-01,\nv2,2024-01-02,2024-12-31,y":       "v1 f=yes\nv2 #1 f=no\nv2 #2 c=yes",
		"patient,event,date,before,after\np,v1,24/02/2024,14,0\nq,v1,1/1/2024,0,0": "v1 f=no",
		"event,from,to,instruments\nv1,0,400,b":                                    "v1 c=yes",
		"event,from,to\nv1,0,50\nv2,40,50":                                         "note n2: its date is in the windows of both v1 and v2; make them end before the next begins\nv1 f=yes",
	} {
		form, path := tableForm(t, "id,label,type,group\nf,Fever,yesno,a\nc,Cough,yesno,b\n"), filepath.Join(t.TempDir(), "visits.csv")
		if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
			t.Fatal(err)
		}
		windows, err := format.ReadVisits(path, form, false, format.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		notes := notesOf("2024-01-01 Fever.", "2024-02-10 No fever.", "2024-09-01 Cough.")
		if got := briefs(studyFiller(t, form, fill.Study{}).Visits(notes, windows, func(*casebook.Document) {})); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", table, got, want)
		}
	}
}

// BenchmarkLargeDictionary fills 2,480 fields from Spanish case reports, on one core.
func BenchmarkLargeDictionary(b *testing.B) {
	filler := largeFiller(b)
	var docs []*casebook.Document
	for doc, err := range format.ReadDocuments([]string{shareddata.Path(b, "data/e3c/es/layer1")}, format.ReadOptions{Lang: "es"}) {
		if err != nil {
			b.Fatal(err)
		}
		docs = append(docs, doc)
	}
	for b.Loop() {
		for _, doc := range docs {
			if _, err := filler.Fill(doc); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.N*len(docs))/b.Elapsed().Seconds(), "notes/s")
}
