package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"casebook/fill"
	"casebook/internal/project"
	"casebook/llm"
)

func llmQueue(model string) string     { return queueFor("llm", model) }
func encoderQueue(model string) string { return queueFor("encoder", model) }

// Offers are the models that the operators of the living workers have named.
type Offers struct {
	LLMs, Encoders []string
	// Remote has those language models with which some worker may send text to another machine.
	Remote []string
}

// Offers lists what a job may ask for.
func (q *Queue) Offers(ctx context.Context) (offers Offers, err error) {
	workers, err := q.store.Workers(ctx)
	add := func(names *[]string, name string) {
		if name != "" && !slices.Contains(*names, name) {
			*names = append(*names, name)
			slices.Sort(*names)
		}
	}
	for _, w := range append(workers, q.self) {
		add(&offers.LLMs, w.LLM)
		if add(&offers.Encoders, w.Encoder); w.Remote {
			add(&offers.Remote, w.LLM)
		}
	}
	return offers, err
}

// planEngine sends a job that needs a language model to the workers that have it. Every answer then comes from the same model.
func (q *Queue) planEngine(ctx context.Context, job *project.Job) error {
	settings := &job.Settings
	switch engine := fill.Engine(settings.Engine); {
	case engine == "" && settings.LLM != "":
		settings.Engine = string(fill.Hybrid)
	case engine == "" || engine == fill.BuiltIn || engine == fill.Baseline:
		settings.LLM = ""
		return nil
	case !engine.UsesModel():
		return project.Invalidf("unknown engine %q", engine)
	}
	offers, err := q.Offers(ctx)
	switch {
	case err != nil:
		return err
	case len(offers.LLMs) == 0:
		return project.Invalidf("that engine needs a language model, and no worker has one; start the server or a worker with --llm URL")
	case settings.LLM == "" && len(offers.LLMs) == 1:
		settings.LLM = offers.LLMs[0]
	case !slices.Contains(offers.LLMs, settings.LLM):
		return project.Invalidf("name one of the language models that the workers have: %q", offers.LLMs)
	}
	job.Queue = llmQueue(settings.LLM)
	return nil
}

var errServerDown = errors.New("the language model does not answer")

// checkServer tells a server that is down from one that cannot do a note, by asking it something else.
func (q *Queue) checkServer(ctx context.Context) error {
	request := llm.Request{Messages: []llm.Message{llm.User("1 + 1 =")}, MaxTokens: 32, Partial: true}
	err := q.options.LLM.Ask(ctx, request, func(llm.Reply) error { return llm.ErrFlawed }) // so that it is never cached
	if err == nil || errors.Is(err, llm.ErrInvalid) || errors.Is(err, llm.ErrCutOff) || errors.Is(err, llm.ErrRefused) {
		return nil
	}
	return fmt.Errorf("%w: %s", errServerDown, err.Error()) // not wrapped, or a broken connection would pass for the database's
}

// waitForServer passes the step on, and keeps its slot until the server is back, so that the other workers get the work.
func (t *try) waitForServer(ctx context.Context, cause error) error {
	t.metrics.ended(t.job, "handed_back")
	if !t.serverDown.Swap(true) {
		t.options.Logger.Warn("waiting for the language model", "error", cause)
	}
	err := t.update(ctx, "", func(tx *project.Tx) error {
		if err := tx.CountTries(t.ticket, t.Errors, t.Crashes); err != nil {
			return err
		}
		return t.enqueue(ctx, tx, t.job.Queue, atOnce, t.ticket)
	})
	for sleep(ctx, min(t.options.Lease/4, time.Minute)) {
		if t.checkServer(ctx) != nil {
			continue
		}
		if t.serverDown.Swap(false) {
			t.options.Logger.Warn("the language model is back")
		}
		break
	}
	return unlessUnwanted(err)
}
