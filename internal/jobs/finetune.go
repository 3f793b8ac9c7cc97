package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"casebook/internal/project"
	"casebook/ner"
)

// lessonName is that of the one stored training set. Its info is the number of its job.
const lessonName = "notes"

func (q *Queue) planTraining(ctx context.Context, job *project.Job) ([][]int64, error) {
	if job.Settings.Epochs < 0 {
		return nil, project.Invalidf("the number of epochs cannot be negative")
	}
	if name := job.Settings.Encoder; name != "" {
		offers, err := q.Offers(ctx)
		if err != nil {
			return nil, err
		} else if !slices.Contains(offers.Encoders, name) {
			return nil, project.Invalidf("no worker has the encoder %q (they have %q); start the server or a worker with --encoder", name, offers.Encoders)
		}
		job.Queue = encoderQueue(name)
	}
	return q.planLearning(ctx, job)
}

// fineTuning returns the notes and the learner of a job with an encoder. The notes are those of the job's
// first try, whatever has been finished since, because a checkpoint fits no others.
func (q *Queue) fineTuning(ctx context.Context, s *step, partner *ner.Linear) (texts []project.Text, learner ner.Learner, err error) {
	lesson, err := q.lesson(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	body, errBody := q.store.FileBody(ctx, project.LessonFile, lesson)
	id, errID := q.store.ID(ctx)
	if err := errors.Join(errBody, errID); err != nil {
		return nil, nil, err
	}
	if err := project.Packed(body).Unpack(&texts); err != nil {
		return nil, nil, project.Invalidf("the stored training set is damaged: %w", err)
	}
	transformer := &ner.Transformer{Encoder: q.options.Encoder, Epochs: s.Settings.Epochs}
	if dir := q.options.Checkpoints; dir != "" {
		name := fmt.Sprintf("%s-%d-%d.checkpoint", id, s.Created.UnixMilli(), lesson)
		transformer.Checkpoint, err = filepath.Join(dir, name), clearCheckpoints(dir, id, name)
	}
	partner.Epochs = 0 // they are the encoder's
	return texts, &ner.Blend{Transformer: transformer, Linear: partner}, err
}

// lesson returns the number of the job's training set, which it stores if there is none.
func (q *Queue) lesson(ctx context.Context, s *step) (number int64, err error) {
	files, err := project.Files[int64](ctx, q.store, project.LessonFile)
	if err != nil {
		return 0, err
	} else if len(files) > 0 && files[0].Info == s.Number {
		return files[0].Number, nil
	}
	texts, err := q.corpus(ctx, s.Settings)
	if err != nil {
		return 0, err
	}
	body, err := project.Pack(texts)
	if err != nil {
		return 0, err
	}
	err = q.store.Update(ctx, s.Who, func(tx *project.Tx) error {
		if number, err = tx.AddFile(project.LessonFile, lessonName, s.Number, body); err != nil {
			return err
		}
		return tx.KeepLatest(project.LessonFile, lessonName, 1)
	})
	return number, err
}

// clearCheckpoints makes the folder, and removes what the project's abandoned trainings have left there.
func clearCheckpoints(dir, projectID, keep string) error {
	err := os.MkdirAll(dir, 0o700)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name != keep && strings.HasPrefix(name, projectID+"-") && strings.HasSuffix(name, ".checkpoint") {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}
