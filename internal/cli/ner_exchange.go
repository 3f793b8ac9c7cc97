package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"casebook/internal/output"
	"casebook/ner"
)

func (a *app) nerImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "import NAME|DIR -o MODEL",
		Short:   "Make a model file of a Hugging Face token classifier",
		Example: `  casebook ner import dslim/bert-base-NER -o names.model`,
		Args:    cobra.ExactArgs(1),
	}
	path := cmd.Flags().StringP("output", "o", "", "model `FILE` to write")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if output.IsStdout(*path) || strings.HasSuffix(strings.ToLower(*path), ".gz") {
			return usagef("-o needs the name of a model file, such as tagger.model")
		}
		file, err := output.Create(*path, nil, encoderFiles(args[0])...)
		if err != nil {
			return err
		}
		defer file.Abort()
		model, err := ner.Import(cmd.Context(), args[0], a.hub())
		if err != nil {
			return err
		}
		if err := model.Write(file); err != nil {
			return err
		}
		a.say("imported a tagger for %s", strings.Join(model.Info.Labels, ", "))
		return file.Close()
	}
	return cmd
}

func (a *app) nerExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export MODEL -o DIR",
		Short:   "Write a fine-tuned encoder as a folder that transformers loads",
		Example: `  casebook ner export diseases.model -o diseases-hf`,
		Args:    cobra.ExactArgs(1),
	}
	path := cmd.Flags().StringP("output", "o", "", "`DIR` to make")
	_ = cmd.MarkFlagRequired("output")
	layer := cmd.Flags().Int("layer", 0, "which layer of labels to write, from 1, if the model's labels overlap")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		model, err := ner.Load(args[0])
		if err != nil {
			return err
		}
		tagger := model.Transformer()
		if tagger == nil {
			return fmt.Errorf("%s is a %s tagger; only one trained with --encoder can be exported", args[0], model.Info.Kind)
		}
		layers := tagger.Layers()
		if *layer < 0 || *layer > len(layers) || *layer == 0 && len(layers) > 1 {
			var choices strings.Builder
			for i, labels := range layers {
				fmt.Fprintf(&choices, "\n  --layer %d: %s", i+1, strings.Join(labels, ", "))
			}
			return usagef("transformers gives a word one tag, so choose one of the model's layers:%s", &choices)
		}
		classifier, err := tagger.Classifier(max(*layer, 1) - 1)
		if err != nil {
			return err
		}
		folder, err := output.CreateFolder(*path)
		if err != nil {
			return err
		}
		defer folder.Abort()
		if err := classifier.Export(folder.Path()); err != nil {
			return err
		}
		return folder.Close()
	}
	return cmd
}
