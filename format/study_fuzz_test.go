package format

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"casebook"
	"casebook/format/field"
	"casebook/format/redcap"
	"casebook/format/source"
	"casebook/format/visit"
)

// FuzzStudyForms checks that whatever reads as a form can be written in every format, with answers.
func FuzzStudyForms(f *testing.F) {
	formats := []string{"redcap", "csv", "fhir", "odm"}
	form := loadForm(f, example(f, "dictionary.csv"))
	form.Items = form.Items[:8]
	for i, to := range formats {
		written, _ := exported(f, form, to)
		f.Add(uint8(i), written)
	}
	f.Fuzz(func(t *testing.T, from uint8, content string) {
		form, err := parseForm(content, formats[int(from)%len(formats)])
		if err != nil {
			return
		}
		for _, to := range formats {
			if written, _ := exported(t, form, to); !utf8.ValidString(written) {
				t.Errorf("%s is not UTF-8", to)
			}
			_, _, _ = exportedAnswers(t, form, WriteOptions{To: to}, everyAnswer(form)...) // may be refused, but may not panic
		}
	})
}

// FuzzLogic checks that any text gives a valid condition, which can be written.
func FuzzLogic(f *testing.F) {
	form := loadForm(f, example(f, "dictionary.csv"))
	items, layout := field.Index(form), redcap.NewLayout(form)
	f.Add(`([sex] = "1" or not([symptoms(2)] = '0')) and [e][weight] >= 6.5 && [event-name] <> "" or f([a], 1)`)
	f.Fuzz(func(t *testing.T, logic string) {
		probe := casebook.Form{Items: append([]casebook.Item{{ID: "new", Label: "new", Type: casebook.Text, When: redcap.ParseLogic(logic, items)}}, form.Items...)}
		check(t, probe.Validate())
		equal(t, layout.Logic(probe.Items[0].When) == "", probe.Items[0].When == nil)
	})
}

// FuzzStudyTables reads anything as records and as date windows.
func FuzzStudyTables(f *testing.F) {
	f.Add(contentOf(f, example(f, "export.csv")))
	f.Add("event,patient,from,to,before,anchor\nv1,,0,30,3,enrolled\nv2,7,2024-01-01,,,\n")
	dictionary := loadForm(f, example(f, "dictionary.csv"))
	f.Fuzz(func(t *testing.T, content string) {
		form := new(*dictionary) // Describe changes it
		form.Items = slices.Clone(form.Items)
		if records, err := ReadRecords("-", form, ReadOptions{Stdin: strings.NewReader(content)}); err == nil {
			records.Describe()
			_, _, _ = exportedAnswers(t, form, WriteOptions{To: "redcap", Records: records}, records.Filled()...)
		}
		file, err := source.Open("-", ReadOptions{Stdin: strings.NewReader(content)})
		if err != nil {
			return
		}
		if windows, err := visit.Read(file); err == nil {
			_, _ = windows.Events("7", "2024-03-01", func(string) string { return "2024-02-20" })
		}
	})
}

// FuzzStudyNotes checks that every note that reads is UTF-8, with its spans inside it.
func FuzzStudyNotes(f *testing.F) {
	for content := range annotated {
		f.Add(content)
	}
	f.Add(reference("a", "text/html", "<p>a<sup>2</sup>"))
	f.Add(trackedBody)
	f.Fuzz(func(t *testing.T, content string) {
		_ = field.PlainText(content)
		for from, content := range map[string]string{"labelstudio": content, "doccano": content, "pubtator": content, "fhir": content, "docx": wordFile(t, content)} {
			for doc, err := range ReadDocuments([]string{"-"}, ReadOptions{From: from, Stdin: strings.NewReader(content)}) {
				if err != nil {
					continue
				}
				equal(t, utf8.ValidString(doc.Text), true)
				for _, span := range doc.Spans {
					equal(t, utf8.ValidString(doc.Text[span.Start:span.End]), true)
				}
			}
		}
	})
}
