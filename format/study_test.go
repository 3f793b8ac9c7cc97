package format

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"casebook"
	"casebook/format/field"
	"casebook/format/redcap"
	"casebook/internal/shareddata"
)

const largeDictionary = "formats/redcap/redcapdm/Example1_DataDictionary.csv"

func example(t testing.TB, name string) string {
	return filepath.Join(shareddata.Root(t), "examples", "redcap", name)
}

func sharedFiles(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(shareddata.Path(t, "formats"), pattern))
		if check(t, err); len(found) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		paths = append(paths, found...)
	}
	return paths
}

func loadForm(t tester, path string) *casebook.Form {
	t.Helper()
	form, err := ReadForm(path)
	check(t, err)
	return form
}

func parseForm(content, from string) (*casebook.Form, error) {
	return ReadFormWith("-", ReadOptions{From: from, Stdin: strings.NewReader(content)})
}

func exported(t tester, form *casebook.Form, to string) (content, warnings string) {
	t.Helper()
	var out strings.Builder
	check(t, WriteForm("-", form, WriteOptions{To: to, Stdout: &out, Warn: func(message string) { warnings += message + "\n" }}))
	return out.String(), warnings
}

func exportedAnswers(t tester, form *casebook.Form, options WriteOptions, lines ...casebook.Filled) (content, lost string, err error) {
	t.Helper()
	var out strings.Builder
	options.Stdout = &out
	w, err := CreateAnswers("-", form, options)
	check(t, err)
	for _, line := range lines {
		if err := w.Write(&casebook.Sheet{Filled: line}); err != nil {
			return "", "", err
		}
	}
	err = w.Close()
	return out.String(), w.Lost(), err
}

// line makes a filled form of items and their values in turn; a bar separates several values.
func line(id string, pairs ...string) casebook.Filled {
	filled := casebook.Filled{ID: id, Answers: []casebook.Answer{}}
	for pair := range slices.Chunk(pairs, 2) {
		filled.Answers = append(filled.Answers, casebook.Answer{Item: pair[0], Values: strings.Split(pair[1], "|")})
	}
	return filled
}

func csvRows(t tester, content string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(content, "\ufeff"))).ReadAll()
	check(t, err)
	return rows
}

func contentOf(t tester, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func sameItems(t tester, got, want *casebook.Form) {
	t.Helper()
	equal(t, len(got.Items), len(want.Items))
	items := field.Index(got)
	for i := range want.Items {
		if differences := field.Remainder(&want.Items[i], items[want.Items[i].ID]); differences != "" {
			t.Fatalf("item %s differs in %v:\n%+v\n%+v", want.Items[i].ID, differences, items[want.Items[i].ID], want.Items[i])
		}
	}
}

func TestRealDictionariesRoundTrip(t *testing.T) {
	for _, path := range sharedFiles(t, "redcap/redcapr/*/dictionary.csv", "redcap/redcapr/*/metadata.csv", "redcap/redcapdm/*Dictionary.csv") {
		asJSON, _ := exported(t, loadForm(t, path), "json")
		form, err := parseForm(asJSON, "json")
		check(t, err)
		written, warnings := exported(t, form, "redcap")
		equal(t, warnings, "")
		reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(strings.TrimPrefix(contentOf(t, path), "\ufeff"), ",NA", ",")))
		reader.FieldsPerRecord = -1
		want, err := reader.ReadAll()
		check(t, err)
		for i, row := range csvRows(t, written) {
			equal(t, strings.TrimRight(strings.Join(row, "\x00"), "\x00"), strings.TrimRight(strings.Join(want[i], "\x00"), "\x00"))
		}
	}
}

func TestImportColumnsAreThoseOfTheRealExports(t *testing.T) {
	for _, path := range sharedFiles(t, "redcap/redcapr/*/dictionary.csv", "redcap/redcapdm/*Dictionary.csv") {
		data := strings.NewReplacer("dictionary.csv", "data.csv", "DataDictionary", "DATA").Replace(path)
		export := csvRows(t, contentOf(t, data))
		if len(export) == 0 {
			continue
		}
		form := loadForm(t, path)
		// A dictionary does not say what repeats, or which instruments are surveys.
		implied := slices.DeleteFunc(slices.Clone(export[0]), func(name string) bool {
			return strings.HasPrefix(name, "redcap_") || strings.HasSuffix(name, "_timestamp")
		})
		equal(t, redcap.NewLayout(form).Columns(false, false), implied)

		records, err := ReadRecords(data, form, ReadOptions{})
		check(t, err)
		records.Describe()
		written, _, err := exportedAnswers(t, form, WriteOptions{To: "redcap", Records: records}, records.Filled()...)
		check(t, err)
		equal(t, csvRows(t, written), export[:1]) // and nothing in the records is new to them
	}
}

func TestDictionaryFields(t *testing.T) {
	items := field.Index(loadForm(t, example(t, "dictionary.csv")))
	equal(t, items["diabetes"].Label, "Diabetes")
	equal(t, items["diabetes"].Type, casebook.YesNo)
	equal(t, items["diabetes"].Codes, map[string]string{"yes": "1", "no": "2"})
	equal(t, items["weight"].Range, &casebook.Range{Min: new(30.5), Max: new(250.0)})
	equal(t, items["propranolol_why"].Section, "Preventive treatment")
	equal(t, []casebook.Skip{items["record_id"].Skip, items["mrn"].Skip, items["bp_pulse_pressure"].Skip, items["sex"].Skip},
		[]casebook.Skip{casebook.Identifier, casebook.Identifier, casebook.Calculated, ""})
}

func TestEditedItemsReachTheDictionary(t *testing.T) {
	form := loadForm(t, example(t, "dictionary.csv"))
	items := field.Index(form)
	items["diabetes"].Label, items["weight"].Range.Max, items["pregnant"].When = "Diabetes <type 2>", new(300.0), nil
	written, _ := exported(t, form, "redcap")
	again, err := parseForm(written, "redcap")
	check(t, err)
	items = field.Index(again)
	equal(t, []any{items["diabetes"].Label, *items["weight"].Range.Max, items["pregnant"].When == nil}, []any{"Diabetes <type 2>", 300.0, true})
	if !strings.Contains(written, "[bp_sys] - [bp_dia]") {
		t.Error("the formula was lost")
	}
}

func TestBranchingLogic(t *testing.T) {
	items := field.Index(loadForm(t, example(t, "dictionary.csv")))
	for logic, want := range map[string]string{
		`[diabetes] = '2'`:                   `{"item":"diabetes","op":"=","value":"no"}`,
		`[diabetes]=9`:                       `{"item":"diabetes","op":"=","value":"9"}`,
		`65 <= [weight]`:                     `{"item":"weight","op":">=","value":"65"}`,
		`[weight] <> ""`:                     `{"item":"weight","op":"answered"}`,
		`([symptoms(2)] = "0")`:              `{"not":{"item":"symptoms","op":"=","value":"2"}}`,
		`[e_arm_1][sex]="0"`:                 `{"item":"sex","op":"=","value":"0","event":"e_arm_1"}`,
		`[event-name] <> "a or b"`:           `{"item":"@event","op":"!=","value":"a or b"}`,
		`[sex][previous-instance] = 1`:       `{"expression":"[sex][previous-instance] = 1"}`,
		`[gone] = 1`:                         `{"expression":"[gone] = 1"}`,
		`([sex] = 1`:                         `{"expression":"([sex] = 1"}`,
		"# men\n[sex]=1 OR [sex]=0 AND f(1)": `{"any":[{"item":"sex","op":"=","value":"1"},{"all":[{"item":"sex","op":"=","value":"0"},{"expression":"f(1)"}]}]}`,
	} {
		var got bytes.Buffer
		check(t, lineWriter(&got)(redcap.ParseLogic(logic, items)))
		equal(t, strings.TrimSpace(got.String()), want)
	}
}

func TestImportFile(t *testing.T) {
	form, err := parseForm(`id,label,type,options,format,min,max
Has fever,fever,yesno,"Y, Yes | N, No | U, Unknown",,,
race,race,multichoice,"-99, Refused | A, Asian | 2, Black",,,
grade,grade,choice,very mild | severe,,,
be,base excess,number,,number_1dp_comma_decimal,-30,30
onset,onset,date,,,,
remark,remark,text,,,,
`, "csv")
	check(t, err)
	written, lost, err := exportedAnswers(t, form, WriteOptions{To: "redcap"},
		line("007", "Has fever", "no", "race", "-99|A", "grade", "severe", "be", "-2.5", "onset", "2024-03-01T10:00", "remark", "+++"),
		line("008"), casebook.Filled{ID: "009", Error: "failed"},
		line("010", "be", "45", "onset", "2024-03", "remark", "=1+1"))
	check(t, err)
	equal(t, written, `record_id,has_fever,race____99,race___a,race___2,grade,be,onset,remark,stdin_complete
007,N,1,1,,2,"-2,5",2024-03-01,+++,
008,,,,,,,,,
010,,,,,,,,'=1+1,
`)
	equal(t, lost, "left blank, because the value is not a number in the field's range: be\nleft blank, because the note gives only part of the date: onset")

	first, second := line("n1"), line("n2")
	first.Patient, second.Patient = "p", "p"
	_, _, err = exportedAnswers(t, form, WriteOptions{To: "redcap"}, first, second)
	failsWith(t, err, "n1 and n2 are two lines for one REDCap row")
}

func TestTablesAsGold(t *testing.T) {
	form := loadForm(t, example(t, "dictionary.csv"))
	want := []casebook.Filled{line("007", "enrolled", "2024-03-24", "diabetes", "no", "symptoms", "1|3", "weight", "64.5"), line("008")}
	want[0].Form, want[1].Form = form.ID, form.ID
	for _, content := range []string{
		"record_id,mrn,enrolled,diabetes,symptoms___1,symptoms___2,symptoms___3,weight\n007,1,2024-03-24,2,1,0,1,64.5\n008,2,,9,0,0,0,\n",
		"Record ID,Enrolled on,Diabetes,Symptoms (choice=Nausea),Symptoms (choice=Dizziness),Weight\n007,2024-03-24,No,Checked,Checked,64.50\n008,,Unknown,Unchecked,Unchecked,\n",
		"id,enrolled,diabetes,symptoms,weight\n007,45375,2.0,1|3,64.5 kg\n008,,,,\n",
		"\ufeffChart review;;\r\n\r\nPatient ID;ENROLLED;Diabetes;Symptoms;Weight\r\n007;24.3.2024;NO;nausea, Dizziness;64,5 \r\n;;;;\r\n008;;n/a;;\r\n",
	} {
		got, err := ReadFilled(writeFile(t, "gold.csv", content), form, ReadOptions{})
		check(t, err)
		equal(t, got, want)
	}
	for content, want := range map[string]string{
		"id,enrolled\n1,03/04/2024\n":                             "gold.csv:2: column enrolled: the day and the month could be either way round; say which with --date-order",
		"id,enrolled\n1,24/03/2024\n2,03/24/2024\n3,03/04/2024\n": "gold.csv:4: column enrolled",
		"id;weight\n1;1,200\n":                                    "could separate decimals or thousands",
		"id,weight\n1,60\n1,70\n":                                 "record 1 is also on line 2",
	} {
		_, err := ReadFilled(writeFile(t, "gold.csv", content), form, ReadOptions{})
		failsWith(t, err, want)
	}
}

func TestHints(t *testing.T) {
	for name, content := range map[string]string{
		"hints.yaml": "slp: {synonyms: [insomnia, poor sleep], pick: last}\ngone: {unit: kg}\n",
		"hints.json": `{"slp": {"synonyms": ["insomnia", "poor sleep"], "pick": "last"}, "gone": {}}`,
		"hints.csv":  "Field,Synonyms,Pick\nslp,insomnia; poor sleep,last\ngone,,\n",
	} {
		form, warning := loadForm(t, example(t, "dictionary.csv")), ""
		check(t, ApplyHints(form, writeFile(t, name, content), ReadOptions{Warn: func(message string) { warning = message }}))
		equal(t, field.Index(form)["slp"].Hints, casebook.Hints{Synonyms: []string{"insomnia", "poor sleep"}, Pick: casebook.Last})
		equal(t, strings.HasSuffix(warning, "does not have: gone"), true)
	}
	failsWith(t, ApplyHints(visitForm, writeFile(t, "h.yaml", "fever: {synonym: [x]}"), ReadOptions{}), "fever/synonym is no hint")
}

func TestSubmission(t *testing.T) {
	form := &casebook.Form{ID: "f", Lang: "it", Items: []casebook.Item{visitForm.Items[0], {ID: "q2", Label: "heart rate", Type: casebook.Choice,
		Options: []casebook.Option{{Code: "3", Label: "tachycardic"}}}}}
	written, _, err := exportedAnswers(t, form, WriteOptions{To: "cl4health"}, line("12", "q2", "3"), line("13_en", "fever", "no"))
	check(t, err)
	equal(t, written, `{"document_id":"12_it","predictions":[{"item":"fever","prediction":"unknown"},{"item":"heart rate","prediction":"tachycardic"}]}
{"document_id":"13_en","predictions":[{"item":"fever","prediction":"n"},{"item":"heart rate","prediction":"unknown"}]}
`)
}

func anyForm(t *rapid.T) *casebook.Form {
	words := rapid.StringMatching(`[a-zé=<&"|,-][a-z0-9é<&>"|,/]{0,6}( [a-z]{1,4})?`)
	form := &casebook.Form{ID: words.Draw(t, "id")}
	for _, id := range rapid.SliceOfNDistinct(words, 1, 6, rapid.ID).Draw(t, "ids") {
		item := casebook.Item{ID: id, Label: words.Draw(t, "label"), Section: rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "section"),
			Group: rapid.SampledFrom([]string{"", "g"}).Draw(t, "group"), Repeats: rapid.Bool().Draw(t, "repeats"),
			Type: rapid.SampledFrom([]casebook.ItemType{"yesno", "diagnosis", "result", "number", "date", "choice", "multichoice", "text"}).Draw(t, "type")}
		if item.Type == casebook.Choice || item.Type == casebook.MultiChoice {
			for _, code := range rapid.SliceOfNDistinct(words, 1, 3, rapid.ID).Draw(t, "codes") {
				item.Options = append(item.Options, casebook.Option{Code: code, Label: words.Draw(t, "option")})
			}
		}
		if item.Synonyms = rapid.SliceOfN(words, 0, 1).Draw(t, "synonyms"); len(form.Items) > 0 && rapid.Bool().Draw(t, "conditional") {
			item.When = &casebook.Condition{Not: &casebook.Condition{Item: form.Items[0].ID, Op: "answered"}}
		}
		form.Items = append(form.Items, item)
	}
	return form
}

func TestAnyFormSurvivesFHIRAndODMAndIsAcceptedAsADictionary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		form := anyForm(t)
		for _, to := range []string{"fhir", "odm", "redcap"} {
			written, _ := exported(t, form, to)
			again, err := parseForm(written, "")
			if check(t, err); to != "redcap" {
				sameItems(t, again, form)
			} else {
				equal(t, len(again.Items), len(form.Items)+1)
			}
		}
	})
}

func BenchmarkReadLargeDictionary(b *testing.B) {
	path := shareddata.Path(b, largeDictionary)
	for b.Loop() {
		equal(b, len(loadForm(b, path).Items), 2480)
	}
}
