package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/lang"
	"casebook/ner"
)

func (a *app) nerTagCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tag MODEL IN... [-o OUT]",
		Short:   "Mark spans in notes with a trained tagger",
		Long:    "Mark spans in notes with a trained tagger. The output has the tagger's spans only, unless you give --keep.",
		Example: `  casebook ner tag diseases.model notes/ -o tagged.jsonl`,
		Args:    cobra.MinimumNArgs(2),
	}
	in, out, vocabs := a.inputFlags(cmd), a.outputFlags(cmd, format.DocumentsOut), vocabFlag(cmd)
	_ = cmd.Flags().MarkHidden("vocab")
	keep := cmd.Flags().Bool("keep", false, "keep the spans and relations that the notes already have")
	var threshold float64
	checkThreshold := probabilityFlag(cmd, &threshold, "threshold", "confidence from which a span is kept (default the model's own)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := checkThreshold(); err != nil {
			return err
		}
		model, err := ner.Load(args[0])
		if err != nil {
			return err
		}
		for _, path := range *vocabs {
			if _, err := os.Stat(path); err != nil {
				return fmt.Errorf("load vocabulary: %w", err)
			}
		}
		if len(*vocabs) > 0 {
			a.warn("--vocab has no effect here: a model holds the vocabularies that it was trained with")
		}
		var foreign sync.Once
		return out.writeDocuments(parallel.Map(in.documents(args[1:]), func(doc *casebook.Document) (*casebook.Document, error) {
			if known := model.Info.Languages; doc.Lang != "" && len(known) > 0 && !slices.Contains(known, lang.Code(doc.Lang)) {
				foreign.Do(func() { a.warn("the model was not trained on the language " + doc.Lang + " of some notes") })
			}
			spans, err := model.TagAbove(doc, cmp.Or(threshold, model.Info.Threshold))
			if *keep {
				return ner.WithNewSpans(doc, spans), err
			}
			return ner.WithOnlySpans(doc, spans), err
		}), args...)
	}
	return cmd
}
