package cli

import (
	"github.com/spf13/cobra"

	"casebook/ner"
)

// modelChoice is the --model flag of the commands that a trained tagger improves.
type modelChoice struct{ path string }

// modelFlag adds --model. The usage says what the command does with the tagger.
func modelFlag(cmd *cobra.Command, usage string) *modelChoice {
	choice := &modelChoice{}
	cmd.Flags().StringVar(&choice.path, "model", "", "`FILE` from ner train: "+usage)
	return choice
}

// load returns nil if no model was named.
func (c *modelChoice) load() (*ner.Model, error) {
	if c.path == "" {
		return nil, nil
	}
	return ner.Load(c.path)
}
