package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/augment"
	"casebook/formgen"
	"casebook/llm"
)

// formModels holds the flags that name the language models of form build.
type formModels struct {
	*languageModel
	embedding string
}

func (a *app) formModelFlags(cmd *cobra.Command) *formModels {
	m := &formModels{languageModel: a.llmFlags(cmd, "its model selects diagnoses, and translates terms that the vocabulary lacks")}
	cmd.Flags().StringVar(&m.embedding, "embed-model", "", "`NAME` of a model on the --llm server that embeds diagnoses, or NAME@URL for one on another")
	return m
}

func (m *formModels) apply(ctx context.Context, options *formgen.Options) (err error) {
	if m.URL != "" || m.embedding == "" {
		if options.Model, err = m.forForms(ctx); err != nil || m.embedding == "" {
			return err
		}
	}
	if options.Embedder != nil {
		return usagef("name only one model to embed the diagnoses")
	}
	client, err := m.connectNamed(ctx, m.embedding)
	options.Embedder = &formgen.Model{Client: client, Context: ctx}
	return err
}

// forForms returns nil if no model was named.
func (m *languageModel) forForms(ctx context.Context) (*formgen.Model, error) {
	client, err := m.open(ctx)
	if client == nil {
		return nil, err
	}
	return &formgen.Model{Client: client, Context: ctx}, nil
}

// compose is ner synth with a language model.
func (a *app) compose(ctx context.Context, client *llm.Client, docs []*casebook.Document, options augment.SynthOptions) ([]*casebook.Document, error) {
	made, err := augment.Compose(ctx, client, docs, options)
	if err != nil {
		return nil, err
	}
	for _, failure := range made.Failures {
		a.noteFailed(failure)
	}
	a.say("kept %s; dropped %d for their markup, and %d that were copies", count(len(made.Docs), "sentence"), made.Malformed, made.Copies)
	if len(made.Docs) == 0 {
		err = errors.New("the model wrote no usable sentence, so nothing was written")
	}
	return made.Docs, err
}
