package jobs

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"casebook/encoder"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/shareddata"
	"casebook/ner"
)

// stopsAt is a context that holds the training up, once it has come so far, until the worker is stopped.
type stopsAt struct {
	context.Context
	progress *hundredths
	reached  chan struct{}
	told     *atomic.Bool
}

func (c stopsAt) Err() error {
	if c.progress.Load() >= 30 {
		if !c.told.Swap(true) {
			close(c.reached)
		}
		<-c.Done()
	}
	return c.Context.Err()
}

func TestFineTuningResumesToTheSameModel(t *testing.T) {
	t.Parallel()
	ctx, root := t.Context(), shareddata.Root(t)
	tiny := must(encoder.Open(ctx, filepath.Join(root, "encoder", "testdata", "xlm-roberta"), nil))(t)
	docs := must(parallel.Collect(format.ReadDocuments([]string{filepath.Join(root, "ner", "testdata", "invented-train.jsonl")}, format.ReadOptions{Lang: "en"})))(t)
	store, options := projecttest.Open(t, projecttest.Folder(t)), Options{Workers: 1, Encoder: tiny, Checkpoints: t.TempDir()}
	projecttest.Import(t, store, true, docs[:len(docs)-1]...)
	settings := project.JobSettings{Encoder: tiny.Name, Epochs: 2, Seed: 1}
	if _, err := must(New(store, Options{}))(t).Add(ctx, "lead", Train, settings); err == nil {
		t.Fatal("a job named an encoder that no operator has")
	}

	first, reached := must(New(store, options))(t), make(chan struct{})
	check(t, first.Start(ctx))
	must(first.Wait(ctx, must(first.Add(ctx, "lead", Train, settings))(t)))(t)
	check(t, first.Stop(ctx))

	second := must(New(store, options))(t)
	second.kinds[Train] = kind{plan: second.planTraining, work: func(ctx context.Context, s *step) error {
		return second.train(stopsAt{ctx, s.hundredths, reached, new(atomic.Bool)}, s)
	}}
	number := must(second.Add(ctx, "lead", Train, settings))(t)
	check(t, second.Start(ctx))
	<-reached
	check(t, second.Stop(ctx))
	if left := must(os.ReadDir(options.Checkpoints))(t); len(left) != 1 {
		t.Fatalf("the stopped worker left %v", left)
	}
	projecttest.Import(t, store, true, docs[len(docs)-1]) // annotation goes on meanwhile

	third := must(New(store, options))(t)
	start(t, third)
	must(third.Wait(ctx, number))(t)
	models := must(project.Files[ner.Info](ctx, store, project.ModelFile))(t)
	body := func(i int) []byte { return must(store.FileBody(ctx, project.ModelFile, models[i].Number))(t) }
	if len(models) != 2 || !hasEncoder(models[0].Info) || !bytes.Equal(body(0), body(1)) {
		t.Errorf("the resumed training gave another model: %+v", models)
	}
	if len(must(os.ReadDir(options.Checkpoints))(t))+len(must(project.Files[int64](ctx, store, project.LessonFile))(t)) > 0 {
		t.Error("the checkpoint or the training set was left behind")
	}

	tagging := must(third.Wait(ctx, must(third.Add(ctx, "lead", Tag, project.JobSettings{Model: models[0].Number}))(t)))(t)
	model := must(ner.Unmarshal(body(0)))(t)
	for i, text := range must(parallel.Collect(store.Corpus(ctx, project.TaggedSet)))(t) {
		if want := ner.WithOnlySpans(docs[i], must(model.Tag(docs[i]))(t)); fmt.Sprint(text.Doc.Spans) != fmt.Sprint(want.Spans) || tagging.Done != int64(len(docs)) {
			t.Fatalf("job %+v gave note %s the spans %v, and the library %v", tagging, text.ID, text.Doc.Spans, want.Spans)
		}
	}
}
