package format

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
)

// submission is a line of a CL4Health 2026 submission.
type submission struct {
	DocumentID  string       `json:"document_id"`
	Predictions []prediction `json:"predictions"`
}

type prediction struct {
	Item       string `json:"item"`
	Prediction string `json:"prediction"`
}

// encodeSubmission writes every item by its label, with "unknown" where there is no answer. A note that failed has no line.
func encodeSubmission(w io.Writer, form *casebook.Form) Encoder[*casebook.Sheet] {
	write := lineWriter(w)
	return eachValue[*casebook.Sheet](func(sheet *casebook.Sheet) error {
		if sheet.Error != "" {
			return nil
		}
		line, values := submission{DocumentID: sheet.ID}, field.Answers(&sheet.Filled)
		if !strings.HasSuffix(sheet.ID, "_en") && !strings.HasSuffix(sheet.ID, "_it") {
			language := form.Lang
			if len(sheet.Notes) > 0 {
				language = cmp.Or(sheet.Notes[0].Lang, language)
			}
			if language != "en" && language != "it" {
				return fmt.Errorf("note %s: a CL4Health id ends in _en or _it; say which with --lang", sheet.ID)
			}
			line.DocumentID += "_" + language
		}
		for i := range form.Items {
			item := &form.Items[i]
			labels := slices.Clone(values[item.ID])
			for j, value := range labels {
				if at := field.OptionIndex(item.Options, field.Code(item, value)); at >= 0 {
					labels[j] = item.Options[at].Label
				} else if field.IsYesNo(item) {
					labels[j] = cmp.Or(item.Codes[value], value[:1])
				}
			}
			line.Predictions = append(line.Predictions, prediction{item.Label, cmp.Or(strings.Join(labels, valueSeparator), field.Unknown)})
		}
		return write(line)
	})
}
