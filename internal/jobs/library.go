package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"casebook"
	"casebook/deid"
	"casebook/extract"
	"casebook/fill"
	"casebook/format/visit"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/ner"
	"casebook/preannotate"
)

// Library sets up the library's stages with the project's own vocabularies, schema and models,
// so that a worker on another machine needs nothing but the database.
type Library struct {
	store      *project.Store
	analyzer   recent[*extract.Analyzer]
	model      recent[*ner.Model]
	annotator  recent[*preannotate.Annotator]
	formFiller recent[*fill.Filler]
	searcher   recent[*deid.Deidentifier]
	form       recent[project.StoredForm]
	visits     recent[*visit.Table]
}

// recent keeps the last two things made, since steps that follow each other need the same, and two jobs may overlap.
type recent[T any] struct {
	mutex  sync.Mutex
	keys   [2]string
	values [2]T
}

func (r *recent[T]) get(key string, build func() (T, error)) (T, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.keys[0] == key {
		return r.values[0], nil
	}
	if r.keys[1] != key {
		r.keys[1], r.values[1] = "", *new(T) // before the build, which may need its memory
		value, err := build()
		if err != nil {
			return value, err
		}
		r.keys[1], r.values[1] = key, value
	}
	slices.Reverse(r.keys[:])
	slices.Reverse(r.values[:])
	return r.values[0], nil
}

// NewLibrary returns the stages of a project.
func NewLibrary(store *project.Store) *Library { return &Library{store: store} }

// WithoutDir takes a temporary folder out of the paths in a message.
func WithoutDir(message, dir string) string {
	return strings.ReplaceAll(message, dir+string(filepath.Separator), "")
}

// tagger returns a stored model, or nil for the number zero.
func (l *Library) tagger(ctx context.Context, number int64) (*ner.Model, error) {
	if number == 0 {
		return nil, nil
	}
	return l.model.get(fmt.Sprint(number), func() (*ner.Model, error) {
		body, err := l.store.FileBody(ctx, project.ModelFile, number)
		if errors.Is(err, project.ErrNotFound) {
			return nil, project.Invalidf("there is no model %d", number)
		} else if err != nil {
			return nil, err
		}
		return invalid(ner.Unmarshal(body))
	})
}

// Annotator suggests the labels of the project's schema, by rules and with a model if one is named.
func (l *Library) Annotator(ctx context.Context, modelNumber int64) (*preannotate.Annotator, error) {
	settings, errSettings := l.store.Settings(ctx)
	analyzer, errAnalyzer := l.Analyzer(ctx)
	model, errModel := l.tagger(ctx, modelNumber)
	if err := errors.Join(errSettings, errAnalyzer, errModel); err != nil {
		return nil, err
	}
	return l.annotator.get(fmt.Sprintf("%d %d %p", settings.Version, modelNumber, analyzer), func() (*preannotate.Annotator, error) {
		options := preannotate.Options{Schema: &preannotate.Schema{}, Analyzer: analyzer}
		known := preannotate.DefaultSchema().Classes
		for _, label := range settings.Schema.Labels {
			class := preannotate.Class{Label: label.Name}
			if i := slices.IndexFunc(known, func(c preannotate.Class) bool { return c.Label == label.Name }); i >= 0 {
				class = known[i]
			}
			class.Terms = slices.Concat(class.Terms, label.Terms)
			options.Schema.Classes = append(options.Schema.Classes, class)
		}
		if model != nil {
			options.Model = model
		}
		return invalid(preannotate.New(options))
	})
}

// invalid marks an error as one that trying again cannot cure.
func invalid[T any](value T, err error) (T, error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		err = project.Invalidf("%w", err)
	}
	return value, err
}

// Filler fills a form with the built-in engine.
func (l *Library) Filler(ctx context.Context, form project.StoredForm, modelNumber int64, event string) (*fill.Filler, error) {
	return l.filler(ctx, form, modelNumber, fill.Options{Study: fill.Study{Event: event}})
}

// filler keeps a filler for the next call, unless it is tied to one step's calls to a language model.
func (l *Library) filler(ctx context.Context, form project.StoredForm, modelNumber int64, options fill.Options) (*fill.Filler, error) {
	analyzer, errAnalyzer := l.Analyzer(ctx)
	model, errModel := l.tagger(ctx, modelNumber)
	if err := errors.Join(errAnalyzer, errModel); err != nil {
		return nil, err
	}
	if options.Analyzer, options.Engine = analyzer, cmp.Or(options.Engine, fill.BuiltIn); model != nil {
		options.Tag = model.Tag
	}
	build := func() (*fill.Filler, error) { return invalid(fill.New(form.Definition, options)) }
	if options.Engine.UsesModel() {
		return build()
	}
	key := fmt.Sprint(form.Number, form.Version)
	if form.Number == 0 { // it came with a request, as it will with the next
		digest := sha256.New()
		if err := json.NewEncoder(digest).Encode(form.Definition); err != nil {
			return nil, err
		}
		key = string(digest.Sum(nil))
	}
	return l.formFiller.get(fmt.Sprintf("%x %d %p %s %s", key, modelNumber, analyzer, options.Engine, options.Study.Event), build)
}

// jobForm returns the form of a job as it was when the job began.
func (l *Library) jobForm(ctx context.Context, settings project.JobSettings) (project.StoredForm, error) {
	return l.form.get(fmt.Sprint(settings.Form, settings.Version), func() (project.StoredForm, error) {
		return l.store.Form(ctx, settings.Form, settings.Version)
	})
}

// deidentifier searches for identifiers, and makes its pseudonyms under the project's key.
func (l *Library) deidentifier(ctx context.Context, mode deid.Mode, modelNumber int64) (*deid.Deidentifier, error) {
	key, errKey := l.store.Key(ctx)
	analyzer, errAnalyzer := l.Analyzer(ctx)
	model, errModel := l.tagger(ctx, modelNumber)
	if err := errors.Join(errKey, errAnalyzer, errModel); err != nil {
		return nil, err
	}
	return l.searcher.get(fmt.Sprintf("%s %d %p", mode, modelNumber, analyzer), func() (*deid.Deidentifier, error) {
		return invalid(deid.New(deid.Options{Mode: mode, Key: []byte(key), Analyzer: analyzer, Model: model}))
	})
}

// Redactor replaces checked identifiers with placeholders, and ids with pseudonyms under the project's key.
func (l *Library) Redactor(ctx context.Context) (project.Redactor, error) {
	key, errKey := l.store.Key(ctx)
	analyzer, errAnalyzer := l.Analyzer(ctx)
	if err := errors.Join(errKey, errAnalyzer); err != nil {
		return nil, err
	}
	rewriter, err := deid.New(deid.Options{Key: []byte(key), Analyzer: analyzer, Checked: true})
	return func(doc *casebook.Document) (*casebook.Document, error) {
		clean, err := parallel.Collect(rewriter.Run(parallel.Values([]*casebook.Document{doc})))
		if err != nil {
			return nil, err
		}
		return clean[0], nil
	}, err
}
