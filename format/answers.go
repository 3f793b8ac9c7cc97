package format

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

	"casebook"
	"casebook/format/source"
	"casebook/text"
)

// ReadAnswers reads filled forms from JSONL, and fails on the first line that
// is broken. The notes are not at hand, so evidence keeps the file's code points.
func ReadAnswers(path string) ([]casebook.Filled, error) { return ReadAnswersWith(path, ReadOptions{}) }

// ReadAnswersWith is [ReadAnswers] with an encoding or another standard input.
func ReadAnswersWith(path string, options ReadOptions) ([]casebook.Filled, error) {
	file, err := source.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if format, err := AnswersOut.Choose("", path); err == nil && format.Name != "jsonl" && format.Name != "fhir" && format.Name != "table" {
		return nil, fmt.Errorf("%s: answers are read from JSONL, not %s; write them with -o NAME.jsonl", path, format.Name)
	}
	var all []casebook.Filled
	for filled, err := range readRecords(file, decodeFilled) {
		if failure, ok := errors.AsType[*casebook.NoteError](err); ok {
			return nil, errors.New(failure.Error())
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Where(), err)
		}
		all = append(all, *filled)
	}
	return all, nil
}

func decodeFilled(line []byte) (*casebook.Filled, string, error) {
	var filled casebook.Filled
	err := json.Unmarshal(line, &filled, decoding)
	switch {
	case err != nil:
		err = explainJSON(line, err)
	case filled.Error != "":
	case filled.ID == "":
		err = errors.New(`no "id"; each filled form needs "id" and "answers"`)
	case filled.Answers == nil:
		err = errors.New(`no "answers"; a form with nothing filled has "answers": []`)
	case slices.ContainsFunc(filled.Answers, func(a casebook.Answer) bool { return a.Item == "" || a.Values == nil }):
		err = errors.New(`each answer needs "item" and "values"`)
	}
	return &filled, filled.ID, err
}

func encodeAnswersJSONL(w io.Writer, _ *casebook.Form) Encoder[*casebook.Sheet] {
	write := lineWriter(w)
	return eachValue[*casebook.Sheet](func(sheet *casebook.Sheet) error { return write(FilledInCodePoints(sheet)) })
}

// FilledInCodePoints returns the sheet's form with its evidence as files count
// it. Evidence from a note that the sheet lacks is left as it is.
func FilledInCodePoints(sheet *casebook.Sheet) *casebook.Filled {
	filled := sheet.Filled
	wide := map[string]*text.Offsets{}
	for _, note := range sheet.Notes {
		if offsets := text.NewOffsets(note.Text, text.CodePoints); offsets.Len() != len(note.Text) {
			wide[note.ID] = offsets
		}
	}
	if len(wide) == 0 {
		return &filled
	}
	convert := func(evidence *[]casebook.Evidence) {
		*evidence = slices.Clone(*evidence)
		for i := range *evidence {
			if e := &(*evidence)[i]; wide[e.Doc] != nil {
				e.Start, e.End = wide[e.Doc].FromBytes(e.Start), wide[e.Doc].FromBytes(e.End)
			}
		}
	}
	filled.Answers, filled.Withheld = slices.Clone(filled.Answers), slices.Clone(filled.Withheld)
	for i := range filled.Answers {
		answer := &filled.Answers[i]
		convert(&answer.Evidence)
		answer.Details = slices.Clone(answer.Details)
		for j := range answer.Details {
			convert(&answer.Details[j].Evidence)
		}
	}
	for i := range filled.Withheld {
		convert(&filled.Withheld[i].Evidence)
	}
	return &filled
}
