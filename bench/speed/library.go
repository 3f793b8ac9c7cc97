//go:build unix

package main

import (
	"context"
	"errors"
	"io"
	"iter"

	"casebook"
	"casebook/agree"
	"casebook/deid"
	"casebook/extract"
	"casebook/fill"
	"casebook/format"
	"casebook/formgen"
	"casebook/internal/parallel"
	"casebook/ner"
	"casebook/preannotate"
	"casebook/sample"
	"casebook/score"
	"casebook/stats"
)

type notes = iter.Seq2[*casebook.Document, error]

func read(path string) notes { return format.ReadDocuments([]string{path}, format.ReadOptions{}) }

// streams set a feature up from the files that follow the notes, and return its work.
var streams = map[string]func(files []string) (func(notes) error, error){
	"fill": func(files []string) (func(notes) error, error) {
		form, err := format.ReadForm(files[0])
		if err != nil {
			return nil, err
		}
		filler, err := fill.New(form, fill.Options{})
		return func(docs notes) error { return drain(filler.Notes(docs)) }, err
	},
	"preannotate": func([]string) (func(notes) error, error) {
		annotator, err := preannotate.New(preannotate.Options{})
		return func(docs notes) error { return drain(annotator.AnnotateAll(docs, "")) }, err
	},
	"deid": func([]string) (func(notes) error, error) {
		d, err := deid.New(deid.Options{Key: []byte(deidKey)})
		return func(docs notes) error { return drain(d.Run(docs)) }, err
	},
	"qualify": func([]string) (func(notes) error, error) {
		analyzer := extract.New(extract.Options{})
		return func(docs notes) error { return drain(analyzer.Qualify(docs)) }, nil
	},
	"ner-tag": func(files []string) (func(notes) error, error) {
		model, err := ner.Load(files[0])
		return func(docs notes) error { return drain(parallel.Map(docs, model.Tag)) }, err
	},
	"stats": func([]string) (func(notes) error, error) {
		return func(docs notes) error { return failure(stats.Count(docs)) }, nil
	},
	"convert": func([]string) (func(notes) error, error) {
		w, err := format.CreateDocuments("", format.WriteOptions{Stdout: io.Discard})
		return func(docs notes) error { return each(docs, w.Write) }, err
	},
}

// wholes are the features that are timed from their files to their result.
var wholes = map[string]func(files []string) error{
	"sample": func(files []string) error {
		sampler, err := sample.New(sample.Options{Words: 5000, Seed: 1})
		if err != nil {
			return err
		}
		unread := each(read(files[0]), func(doc *casebook.Document) error { sampler.Add(doc); return nil })
		_, _, err = sampler.Draw()
		return errors.Join(unread, err)
	},
	"score": func(files []string) error {
		gold, badGold := format.ReadAnswers(files[0])
		answers, badAnswers := format.ReadAnswers(files[1])
		form, badForm := format.ReadForm(files[2])
		if err := errors.Join(badGold, badAnswers, badForm); err != nil {
			return err
		}
		return failure(score.Score([]score.Group{{Form: form, Gold: gold, Answers: answers}}, score.Options{}))
	},
	"form-build": func(files []string) error { return failure(formgen.Build(read(files[0]), formgen.Options{})) },
	"agree": func(files []string) error {
		team, err := agree.Read(files, agree.ReadOptions{})
		if err == nil {
			agree.Measure(team.Panels)
		}
		return err
	},
	"consensus": func(files []string) error {
		team, err := agree.Read(files, agree.ReadOptions{})
		if err != nil {
			return err
		}
		return failure(agree.Merge(team.Panels, agree.Options{}))
	},
	"ner-train": func(files []string) error {
		docs, err := parallel.Collect(read(files[0]))
		if err != nil {
			return err
		}
		return failure(ner.Train(context.Background(), docs, ner.Options{Seed: 1}))
	},
}

// timeLibrary times a stream after it has seen one note, as a program that keeps running would meet it.
func timeLibrary(name string, files []string, size int) (usage, error) {
	if whole := wholes[name]; whole != nil {
		return timed(size, func() error { return whole(files) })
	}
	work, err := streams[name](files[1:])
	if err != nil {
		return usage{}, err
	}
	docs := read(files[0])
	for first, err := range docs {
		only := parallel.Values([]*casebook.Document{first})
		if err != nil {
			return usage{}, err
		}
		if err := work(only); err != nil {
			return usage{}, err
		}
		if size == oneNote {
			docs = only
		}
		break
	}
	return timed(size, func() error { return work(docs) })
}

func each[T any](values iter.Seq2[T, error], use func(T) error) error {
	for value, err := range values {
		if err == nil {
			err = use(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func drain[T any](values iter.Seq2[T, error]) error {
	return each(values, func(T) error { return nil })
}

func failure[T any](_ T, err error) error { return err }
