// Package score judges filled forms against gold answers. The unit is the
// cell: one item of one note's form.
package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/metric"
)

// Group is one form with its gold answers and the answers to be judged.
type Group struct {
	Form          *casebook.Form
	Gold, Answers []casebook.Filled
}

// Options say how to score. The zero value is the strict scheme.
type Options struct {
	Scheme Scheme
	// FullHistory also requires the modality and permanence of a yesno answer to be right.
	FullHistory bool
	Bootstrap   metric.Bootstrap
}

// Score pools the groups in one report. Sections of the same name are one section.
func Score(groups []Group, options Options) (*Report, error) {
	options.Scheme = cmp.Or(options.Scheme, Strict)
	if !slices.Contains([]Scheme{Strict, E3C, CL4Health}, options.Scheme) {
		return nil, fmt.Errorf("unknown scheme %q (have strict, e3c, cl4health)", options.Scheme)
	}
	s := scorer{Options: options, report: Report{Scheme: options.Scheme}}
	for _, group := range groups {
		if err := s.addGroup(group); err != nil {
			return nil, fmt.Errorf("form %s: %w", group.Form.ID, err)
		}
	}
	if len(s.notes) == len(s.report.Missing) {
		return nil, errors.New("no note has both gold and answers that did not fail; check that the two files use the same ids")
	}
	s.summarize()
	return &s.report, nil
}

type scorer struct {
	Options
	report     Report
	notes      []noteScore
	itemCounts []metric.Counts // parallel to report.Items
}

// noteScore is what the bootstrap draws.
type noteScore struct {
	sections []tally // parallel to the first of report.Sections
	valueF1  float64
}

type tally struct {
	metric.Counts
	cells int
}

// cell is an item's answer on one side.
type cell struct {
	values   []string
	evidence []casebook.Evidence
}

// key identifies a filled form.
type key struct {
	id, event string
	instance  int
}

func keyOf(f *casebook.Filled) key { return key{strings.TrimSpace(f.ID), f.Event, f.Instance} }

func (k key) String() string {
	name := cmp.Or(k.id, "(no id)")
	if k.event != "" {
		name += "/" + k.event
	}
	if k.instance != 0 {
		name += "/" + strconv.Itoa(k.instance)
	}
	return name
}

// side is the gold or the answers of a group.
type side struct {
	name  string
	keys  []key
	lines map[key]*casebook.Filled
}

// newSide passes over the lines of other forms, if the file has any of this one.
func newSide(name string, form *casebook.Form, lines []casebook.Filled) (side, error) {
	s := side{name: name, lines: make(map[key]*casebook.Filled, len(lines))}
	named := slices.ContainsFunc(lines, func(f casebook.Filled) bool { return f.Form == form.ID })
	for i := range lines {
		line, k := &lines[i], keyOf(&lines[i])
		if named && line.Form != "" && line.Form != form.ID {
			continue
		}
		switch earlier := s.lines[k]; {
		case earlier == nil:
			s.keys, s.lines[k] = append(s.keys, k), line
		case line.Error != "":
			s.lines[k] = line
		case earlier.Error == "":
			return s, fmt.Errorf("note %s comes twice in the %s; keep one line for each note", k, name)
		}
	}
	return s, nil
}

func (s *scorer) addGroup(group Group) error {
	gold, err := newSide("gold", group.Form, group.Gold)
	if err != nil {
		return err
	}
	answers, err := newSide("answers", group.Form, group.Answers)
	if err != nil {
		return err
	}
	form := s.addForm(group.Form)
	for _, k := range gold.keys {
		answered := answers.lines[k]
		if gold.lines[k].Error != "" || answered != nil && answered.Error != "" {
			s.report.Failed = append(s.report.Failed, k.String())
			continue
		}
		if answered == nil {
			s.report.Missing, answered = append(s.report.Missing, k.String()), &casebook.Filled{}
		}
		if err := errors.Join(s.readCells(form, form.gold, gold.name, gold.lines[k]), s.readCells(form, form.predicted, answers.name, answered)); err != nil {
			return err
		}
		s.addNote(form, k)
	}
	for _, k := range answers.keys {
		if gold.lines[k] == nil {
			s.report.WithoutGold = append(s.report.WithoutGold, k.String())
		}
	}
	return nil
}

// scoredForm places a form's items in the report, and holds the cells of the current note.
type scoredForm struct {
	*casebook.Form
	positions       map[string]int
	sections        []int // of each item, in report.Sections
	firstItem       int   // in report.Items
	gold, predicted []cell
}

func (s *scorer) addForm(form *casebook.Form) *scoredForm {
	f := &scoredForm{Form: form, positions: map[string]int{}, firstItem: len(s.report.Items),
		gold: make([]cell, len(form.Items)), predicted: make([]cell, len(form.Items))}
	for i, item := range form.Items {
		section := slices.IndexFunc(s.report.Sections, func(s Section) bool { return s.Name == item.Section })
		if section < 0 {
			section, s.report.Sections = len(s.report.Sections), append(s.report.Sections, Section{Name: item.Section})
		}
		f.positions[item.ID], f.sections = i, append(f.sections, section)
		s.report.Items = append(s.report.Items, Item{Form: form.ID, ID: item.ID, Label: item.Label, Section: item.Section})
		s.itemCounts = append(s.itemCounts, metric.Counts{})
	}
	return f
}

func (s *scorer) readCells(form *scoredForm, cells []cell, side string, line *casebook.Filled) error {
	clear(cells)
	for _, answer := range line.Answers {
		i, found := form.positions[answer.Item]
		if !found {
			return fmt.Errorf("note %s in the %s has the item %q, which the form lacks; score with the form that was filled", keyOf(line), side, answer.Item)
		}
		if answer.Status == casebook.Rejected {
			continue
		}
		cells[i].values = append(cells[i].values, s.values(&form.Items[i], answer)...)
		cells[i].evidence = append(cells[i].evidence, answer.Evidence...)
		slices.Sort(cells[i].values)
	}
	return nil
}

func (s *scorer) addNote(form *scoredForm, k key) {
	note := noteScore{sections: make([]tally, len(s.report.Sections))}
	for i := range form.Items {
		gold, predicted := form.gold[i], form.predicted[i]
		counts, kind := s.Scheme.judge(gold.values, predicted.values)
		section := &note.sections[form.sections[i]]
		section.Add(counts)
		section.cells++
		s.itemCounts[form.firstItem+i].Add(counts)
		if item := &form.Items[i]; kind != "" {
			mistake := Mistake{Form: form.ID, Note: k.String(), Item: item.ID, Section: item.Section, Kind: kind, Gold: gold.values, Predicted: predicted.values}
			for _, evidence := range predicted.evidence {
				mistake.Evidence = append(mistake.Evidence, evidence.Text)
			}
			s.report.Errors = append(s.report.Errors, mistake)
		}
	}
	if s.Scheme == CL4Health {
		note.valueF1 = valueF1(form.Form, form.gold, form.predicted)
	}
	s.notes = append(s.notes, note)
}
