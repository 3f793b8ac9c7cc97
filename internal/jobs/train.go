package jobs

import (
	"bytes"
	"context"
	"errors"
	"time"

	"casebook/internal/parallel"
	"casebook/internal/project"
	"casebook/ner"
)

// automatic stands in the history for the retraining that the lead has turned on.
const automatic = "(retraining)"

func (q *Queue) planLearning(ctx context.Context, job *project.Job) ([][]int64, error) {
	settings := job.Settings
	counts, err := q.store.Counts(ctx)
	switch {
	case err != nil:
		return nil, err
	case settings.GoldOnly && counts.Gold == 0:
		return nil, project.Invalidf("no note is adjudicated yet")
	case counts.Gold+counts.Finished == 0:
		return nil, project.Invalidf("no note is finished yet, so there is nothing to learn from")
	case settings.Groups < 0:
		return nil, project.Invalidf("the number of groups cannot be negative")
	}
	return nil, nil
}

func (q *Queue) corpus(ctx context.Context, settings project.JobSettings) ([]project.Text, error) {
	set := project.BestSet
	if settings.GoldOnly {
		set = project.GoldSet
	}
	return parallel.Collect(q.store.Corpus(ctx, set))
}

func (q *Queue) train(ctx context.Context, s *step) error {
	analyzer, err := q.Analyzer(ctx)
	if err != nil {
		return err
	}
	linear := &ner.Linear{Epochs: s.Settings.Epochs, Packs: analyzer.Packs, Vocabulary: analyzer.Vocab}
	var texts []project.Text
	var learner ner.Learner = linear
	if s.Settings.Encoder != "" {
		texts, learner, err = q.fineTuning(ctx, s, linear)
	} else {
		texts, err = q.corpus(ctx, s.Settings)
	}
	if err != nil {
		return err
	}
	model, err := invalid(ner.Train(ctx, project.Documents(texts), ner.Options{Learner: learner, Seed: s.Settings.Seed, Progress: func(done, total int) {
		s.hundredths.Store(int64(99 * done / max(total, 1)))
	}}))
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := model.Write(&file); err != nil {
		return err
	}
	notes := make([]int64, len(texts))
	for i, t := range texts {
		notes[i] = t.Number
	}
	chosen, err := q.store.Notes(ctx, project.Chosen)
	s.write(func(tx *project.Tx) error {
		number, err := tx.AddFile(project.ModelFile, s.Who, model.Info, file.Bytes())
		if err == nil {
			err = tx.TrainedOn(number, notes)
		}
		if err == nil {
			err = tx.KeepLatest(project.ModelFile, automatic, 3)
		}
		if err == nil && s.Settings.Encoder != "" {
			err = tx.KeepLatest(project.LessonFile, lessonName, 0)
		}
		if err == nil && s.Settings.Suggest && len(chosen) > 0 {
			_, err = q.add(ctx, tx, project.Job{Kind: Preannotate, Settings: project.JobSettings{Model: number}}, cut(chosen, false, hasEncoder(model.Info)))
		}
		if errors.Is(err, project.ErrBusy) {
			return nil // the model is worth keeping, and the next one will suggest
		}
		return err
	})
	return err
}

// retrainIfDue starts training if the lead has turned that on and enough has been finished since the last.
func (q *Queue) retrainIfDue(ctx context.Context) error {
	settings, err := q.store.Settings(ctx)
	if err != nil || settings.RetrainEvery <= 0 {
		return err
	}
	runs, err := q.store.Jobs(ctx, Train)
	if err != nil {
		return err
	}
	since := time.UnixMilli(0)
	if len(runs) > 0 {
		since = runs[0].Created
	}
	finished, err := q.store.FinishedSince(ctx, since)
	if err != nil || finished < int64(settings.RetrainEvery) {
		return err
	}
	if _, err = q.Add(ctx, automatic, Train, project.JobSettings{Suggest: true, Seed: 1}); errors.Is(err, project.ErrBusy) {
		return nil
	}
	return err
}
