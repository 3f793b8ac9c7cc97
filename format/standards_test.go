package format

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"casebook"
	"casebook/format/field"
	"casebook/internal/shareddata"
)

// realForms reads every real form, except the largest, which adds nothing but time.
func realForms(t *testing.T) map[string]*casebook.Form {
	forms := map[string]*casebook.Form{"visit": visitForm}
	for _, path := range sharedFiles(t, "redcap/redcapr/*/dictionary.csv", "redcap/isaric-arc/ARC.csv", "fhir-r4/examples/Questionnaire-*",
		"odm/cdisc-examples/*/*.xml", "odm/redcap-project-xml/*/*.xml", "odm/odmlib/[co]*.xml", "../data/dyspnea/form.json") {
		forms[path] = loadForm(t, path)
	}
	return forms
}

// everyAnswer gives lines that answer each item that can be filled, and the repeating ones twice.
func everyAnswer(form *casebook.Form) []casebook.Filled {
	lines := []casebook.Filled{line("p 1"), line("p 1"), line("p 1")}
	event := casebook.Event{}
	if len(form.Events) > 0 {
		event = form.Events[0]
	}
	for _, item := range form.Items {
		value := map[casebook.ItemType]string{"yesno": "no", "diagnosis": "yes", "number": "2.5", "date": "2024-03-01T10:30", "result": "<5 mg/l"}[item.Type]
		if value == "" && len(item.Options) > 0 {
			value = item.Options[len(item.Options)-1].Code
		} else if value == "" {
			value = "=1 <a>&\"\f\r\n"
		}
		for i := range lines {
			if lines[i].Event, lines[i].Instance, lines[i].Patient = event.ID, i, "p 1"; item.Skip == "" && event.Asks(&item) && event.HasRows(&item) == (i > 0) {
				lines[i].Answers = append(lines[i].Answers, casebook.Answer{Item: item.ID, Values: []string{value}})
			}
		}
	}
	return lines
}

func TestODMValidatesAndRoundTrips(t *testing.T) {
	xsd := shareddata.Path(t, "formats/odm/xsd-1.3.2/ODM1-3-2.xsd")
	if _, err := exec.LookPath("xmllint"); err != nil {
		shareddata.Missing(t, "xmllint")
	}
	args := []string{"--nonet", "--noout", "--schema", xsd}
	for name, form := range realForms(t) {
		written, _ := exported(t, form, "odm")
		again, err := parseForm(written, "")
		check(t, err)
		sameItems(t, again, form)
		data, _, err := exportedAnswers(t, form, WriteOptions{To: "odm"}, everyAnswer(form)...)
		if check(t, err); !strings.Contains(data, "<ItemData ") && !strings.Contains(name, "phq-9") {
			t.Errorf("%s: no data was written", name)
		}
		args = append(args, writeFile(t, filepath.Base(name)+".form.xml", written), writeFile(t, filepath.Base(name)+".data.xml", data))
	}
	if out, err := exec.Command("xmllint", args...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestODMItems(t *testing.T) {
	form := loadForm(t, sharedFiles(t, "odm/cdisc-examples/Protocol*/*.xml")[0])
	conditional := slices.IndexFunc(form.Items, func(item casebook.Item) bool {
		return item.When != nil && item.When.Not != nil && item.When.Not.Item == "I_SMOKING"
	})
	equal(t, *form.Items[conditional].When.Not, casebook.Condition{Item: "I_SMOKING", Op: "=", Value: "no"})
	if written, _ := exported(t, form, "odm"); !strings.Contains(written, `xml:lang="ko"`) {
		t.Error("the translations were lost")
	}
	weekly := form.Items[slices.IndexFunc(form.Items, func(item casebook.Item) bool { return item.Group == "F_WEEK_1_2" && item.Type == casebook.Date })]
	data, lost, err := exportedAnswers(t, form, WriteOptions{To: "odm"}, line("p", weekly.ID, "2024-03-01"))
	check(t, err)
	equal(t, []bool{strings.Contains(data, `<StudyEventData StudyEventOID="SE.UNASSIGNED">`), strings.Contains(lost, "--event")}, []bool{true, true})
	project := loadForm(t, sharedFiles(t, "odm/redcap-project-xml/repeating*/project.xml")[0])
	equal(t, []bool{field.Index(project)["bp_systolic"].Repeats, field.Index(project)["sex"].Repeats}, []bool{true, false})
	_, err = ReadForm(sharedFiles(t, "odm/odmlib/test_clinical_data_01.xml")[0])
	failsWith(t, err, "has no Study")
}

// fhirItem is what the invariants speak of, in a Questionnaire or a response.
type fhirItem struct {
	LinkID, Type, EnableBehavior, AnswerValueSet string
	Required, Repeats, ReadOnly                  *bool
	MaxLength                                    *int
	Code, AnswerOption, Initial                  []any
	EnableWhen                                   []map[string]any
	Item                                         []fhirItem
	Answer                                       []map[string]json.RawMessage
}

// checkInvariants checks que-1 to que-13 of the R4 StructureDefinition.
func checkInvariants(t *testing.T, items []fhirItem, seen map[string]bool) {
	for _, i := range items {
		is := func(types string) bool { return slices.Contains(strings.Fields(types), i.Type) }
		hasOptions := i.AnswerOption != nil || i.AnswerValueSet != ""
		for key, broken := range map[int]bool{
			1: is("group") && i.Item == nil || is("display") && i.Item != nil, 2: seen[i.LinkID], 3: is("display") && i.Code != nil,
			4: i.AnswerOption != nil && i.AnswerValueSet != "", 5: hasOptions && !is("choice open-choice decimal integer date dateTime time string quantity"),
			6: is("display") && (i.Required != nil || i.Repeats != nil),
			7: slices.ContainsFunc(i.EnableWhen, func(w map[string]any) bool { return w["operator"] == "exists" && w["answerBoolean"] == nil }),
			8: is("group display") && i.Initial != nil, 9: is("display") && i.ReadOnly != nil,
			10: i.MaxLength != nil && !is("boolean decimal integer string text url open-choice"), 11: i.AnswerOption != nil && i.Initial != nil,
			12: len(i.EnableWhen) > 1 && i.EnableBehavior == "", 13: len(i.Initial) > 1 && i.Repeats == nil,
		} {
			if broken {
				t.Errorf("item %s breaks que-%d", i.LinkID, key)
			}
		}
		seen[i.LinkID] = true
		checkInvariants(t, i.Item, seen)
	}
}

// checkResponse checks qrs-1, and that each answer has the place and the type that its question demands.
func checkResponse(t *testing.T, answered, asked []fhirItem) (answers int) {
	for n, a := range answered {
		at := slices.IndexFunc(asked, func(q fhirItem) bool { return q.LinkID == a.LinkID })
		if at < 0 || a.Answer != nil && a.Item != nil || asked[at].Repeats == nil && (len(a.Answer) > 1 || n > 0 && answered[n-1].LinkID == a.LinkID) {
			t.Fatalf("the answer to %s is out of place", a.LinkID)
		}
		q := asked[at]
		answers += len(a.Answer) + checkResponse(t, a.Item, q.Item)
		for _, answer := range a.Answer {
			kind := strings.NewReplacer("choice", "coding", "text", "string").Replace(q.Type)
			if answer["value"+strings.ToUpper(kind[:1])+kind[1:]] == nil {
				t.Errorf("the answer to %s is no %s", a.LinkID, kind)
			}
			var children []fhirItem
			if answer["item"] != nil {
				check(t, json.Unmarshal(answer["item"], &children))
			}
			answers += checkResponse(t, children, q.Item)
		}
	}
	return answers
}

func TestFHIRValidatesAndRoundTrips(t *testing.T) {
	definitions, err := jsonschema.UnmarshalJSON(strings.NewReader(contentOf(t, shareddata.Path(t, "formats/fhir-r4/schema/fhir.schema.json"))))
	check(t, err)
	delete(definitions.(map[string]any), "id")
	compiler := jsonschema.NewCompiler()
	check(t, compiler.AddResource("urn:fhir", definitions))
	validate := func(name, kind, content string) (resource struct{ Item []fhirItem }) {
		schema, err := compiler.Compile("urn:fhir#/definitions/" + kind)
		check(t, err)
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(content))
		check(t, err)
		if err := schema.Validate(value); err != nil {
			t.Errorf("%s: %.600s", name, err)
		}
		check(t, json.Unmarshal([]byte(content), &resource))
		return resource
	}
	for name, form := range realForms(t) {
		written, _ := exported(t, form, "fhir")
		questionnaire := validate(name, "Questionnaire", written)
		checkInvariants(t, questionnaire.Item, map[string]bool{})
		again, err := parseForm(written, "")
		check(t, err)
		if sameItems(t, again, form); strings.Contains(name, "Questionnaire-") {
			var got, want any
			check(t, json.Unmarshal([]byte(written), &got))
			check(t, json.Unmarshal([]byte(contentOf(t, name)), &want))
			equal(t, got, want)
		}
		responses, _, err := exportedAnswers(t, form, WriteOptions{To: "fhir"}, everyAnswer(form)...)
		check(t, err)
		if checkResponse(t, validate(name, "QuestionnaireResponse", responses).Item, questionnaire.Item) == 0 && !strings.Contains(name, "phq-9") {
			t.Errorf("%s: no answer was written", name)
		}
	}
}

func TestQuestionnaireItems(t *testing.T) {
	items := field.Index(loadForm(t, sharedFiles(t, "fhir-r4/examples/Questionnaire-3141.json")[0]))
	equal(t, []any{items["1.1.1.1.1"].Label, items["1.1"].Codes["yes"], items["2.1.2"].Skip}, []any{"Angina Pectoris", "Y", casebook.NoOptions})
	equal(t, items["1.1.1.2"].When, &casebook.Condition{Item: "1.1", Op: "=", Value: "yes"})
	equal(t, len(loadForm(t, sharedFiles(t, "fhir-r4/examples/Questionnaire-gcs.json")[0]).Items[1].Options), 6)
	_, err := ReadForm(sharedFiles(t, "fhir-r4/examples/QuestionnaireResponse-bb.json")[0])
	failsWith(t, err, "this is a FHIR QuestionnaireResponse")
}

func TestFormsPastALimitAreRefused(t *testing.T) {
	nested := strings.Repeat(`"item":[{"linkId":"%d","type":"group",`, 101)
	var ids []any
	for i := range 101 {
		ids = append(ids, i)
	}
	for content, want := range map[string]string{
		`{"resourceType":"Questionnaire",` + fmt.Sprintf(nested, ids...) + `"text":""` + strings.Repeat("}]", 101) + "}": "limit of 100 levels",
		"<ODM>" + strings.Repeat("<a>", 200):                      "limit of 100 levels",
		`<!DOCTYPE ODM [<!ENTITY a "b">]><ODM><Study>&a;</Study>`: "invalid character entity",
	} {
		_, err := parseForm(content, "")
		failsWith(t, err, want)
	}
}
