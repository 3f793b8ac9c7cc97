// Package demo fills an empty project with an example study. Its notes are invented
// and model-written, and its annotators are simulated from the suggestions.
package demo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"math/rand/v2"

	"casebook"
	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/sample"
)

var (
	//go:embed invented-notes.jsonl
	notes []byte
	//go:embed form.json
	form []byte
)

// Users are the study's accounts: the lead, three annotators, the reviewer and the monitor.
var Users = []project.User{
	{Name: "lead", Role: project.Lead},
	{Name: "annotator1", Role: project.Annotator}, {Name: "annotator2", Role: project.Annotator}, {Name: "annotator3", Role: project.Annotator},
	{Name: "reviewer", Role: project.Reviewer}, {Name: "monitor", Role: project.Monitor},
}

var lead, annotators, reviewer = Users[0], Users[1:4], Users[4]

type study struct {
	store    *project.Store
	queue    *jobs.Queue
	password string
	random   *rand.Rand
}

// Fill takes the study through every stage, and leaves some of each to be done. The queue must be working.
func Fill(ctx context.Context, store *project.Store, queue *jobs.Queue, password string) error {
	s := study{store, queue, password, rand.New(rand.NewPCG(1, 2))}
	for _, stage := range []func(context.Context) error{s.begin, s.deidentify, s.annotate, s.adjudicate, s.review} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s study) run(ctx context.Context, kind string, settings project.JobSettings) error {
	number, err := s.queue.Add(ctx, lead.Name, kind, settings)
	if err == nil {
		_, err = s.queue.Wait(ctx, number)
	}
	return err
}

func (s study) begin(ctx context.Context) error {
	counts, err := s.store.Counts(ctx)
	if err != nil || counts != (project.Counts{}) {
		return errors.Join(err, errors.New("the example study needs an empty project"))
	}
	for _, user := range Users {
		if err := s.store.AddUser(ctx, project.CommandLine, user, s.password); err != nil {
			return err
		}
	}
	settings, err := s.store.Settings(ctx)
	if settings.Title = "Example study (invented notes)"; err != nil {
		return err
	}
	var failed error
	docs := format.ReadDocuments([]string{"-"}, format.ReadOptions{From: "jsonl", Stdin: bytes.NewReader(notes)})
	_, err = s.store.Import(ctx, lead.Name, docs, project.ImportOptions{Failed: func(err error) { failed = err }})
	return errors.Join(err, failed, s.store.SaveSettings(ctx, lead.Name, settings), s.run(ctx, jobs.Sample, project.JobSettings{Words: 2000, Seed: 1}))
}

func (s study) deidentify(ctx context.Context) error {
	errRun := s.run(ctx, jobs.Identify, project.JobSettings{})
	layers, errLayers := s.store.IdentifierChecks(ctx)
	redact, errRedactor := s.queue.Redactor(ctx)
	if err := errors.Join(errRun, errLayers, errRedactor); err != nil {
		return err
	}
	for _, layer := range layers[:len(layers)-1] {
		if err := s.store.Release(ctx, lead, layer.Number, layer.Version, false, redact); err != nil {
			return err
		}
	}
	return s.run(ctx, jobs.Preannotate, project.JobSettings{})
}

func (s study) annotate(ctx context.Context) error {
	options := sample.AssignOptions{PerBatch: 3, Seed: 1}
	for _, user := range annotators {
		options.Annotators = append(options.Annotators, user.Name)
	}
	if _, _, err := s.store.Assign(ctx, lead.Name, options); err != nil {
		return err
	}
	for i, user := range annotators {
		layers, err := s.store.Assignments(ctx, user)
		for j := 0; err == nil && j < len(layers)-3+i; j++ {
			err = s.work(ctx, user, layers[j].Number)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// work decides every suggestion of a layer, with a few slips, and finishes it.
func (s study) work(ctx context.Context, user project.User, layer int64) error {
	work, err := s.store.OpenLayer(ctx, user, layer)
	if err != nil {
		return err
	}
	var changes []project.Entry
	for _, entry := range work.Entries {
		if relation := entry.Value.Relation; relation != nil {
			relation.Status = casebook.Accepted
		} else if span := entry.Value.Span; span.Status == casebook.Suggested {
			span.Status = casebook.Accepted
			if slip := s.random.IntN(25); slip == 0 && user != lead {
				span.Status = casebook.Rejected
			} else if slip < 5 && span.Label == "SignSymptom" && user != lead {
				span.Label = "DiseaseDisorder"
			}
		}
		changes = append(changes, entry)
	}
	saved, err := s.store.Save(ctx, user, layer, 0, changes)
	if err != nil {
		return err
	}
	return s.store.Finish(ctx, user, layer, saved.Version)
}

func (s study) adjudicate(ctx context.Context) error {
	cases, err := s.store.Cases(ctx)
	for i := 0; err == nil && i < len(cases); i += 2 {
		var layer int64
		if layer, err = s.store.Adjudicate(ctx, lead, cases[i].Note); err == nil && cases[i].Ready() {
			err = s.work(ctx, lead, layer)
		}
	}
	return errors.Join(err, s.run(ctx, jobs.Train, project.JobSettings{Seed: 1}), s.run(ctx, jobs.Build, project.JobSettings{Seed: 1, Groups: 3}))
}

func (s study) review(ctx context.Context) error {
	var definition casebook.Form
	if err := json.Unmarshal(form, &definition); err != nil {
		return err
	}
	number, err := s.store.SaveForm(ctx, lead.Name, &definition)
	if err != nil {
		return err
	}
	errRun := s.run(ctx, jobs.Fill, project.JobSettings{Form: number})
	records, err := s.store.Records(ctx, reviewer, number, false, 0)
	if err := errors.Join(errRun, err); err != nil {
		return err
	}
	for _, record := range records[2:6] {
		var changes []project.CellChange
		for _, cell := range record.Cells {
			changes = append(changes, project.CellChange{ID: cell.ID, Version: cell.Version, Value: project.Verdict{Action: "accept"}})
		}
		if _, err := s.store.Decide(ctx, reviewer, record.Number, 0, changes); err != nil {
			return err
		}
	}
	return nil
}
