package cli

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/preannotate"
)

// gcSlack is memory that is held but never touched. A stream keeps so little
// alive that without it the collector would run every few notes.
const gcSlack = 64 << 20

func (a *app) preannotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preannotate IN... [-o OUT]",
		Short: "Suggest spans for annotators to confirm or correct",
		Example: `  casebook preannotate sample.jsonl -o suggested.jsonl
  casebook preannotate sample.jsonl --vocab dlp_lecivelatky.csv --encoding windows-1250 --to brat -o project
  casebook preannotate notes/ --schema schema.yaml --terms Device=devices.txt -o suggested.jsonl`,
		Args: cobra.MinimumNArgs(1),
	}
	in, out, schemaPath := a.inputFlags(cmd), a.outputFlags(cmd, format.DocumentsOut), schemaFlag(cmd)
	known, model := a.knowledgeFlags(cmd), modelFlag(cmd, "its spans are suggested too")
	terms := cmd.Flags().StringArray("terms", nil, "`LABEL=FILE` with a term on each line, to suggest under that label (repeatable)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *known.encoding == "" && len(*terms) > 0 {
			*known.encoding = in.shareEncoding(args)
		}
		analyzer, err := known.analyzerFor(in, args)
		if err != nil {
			return err
		}
		inputs := slices.Concat(args, *known.vocabs, []string{*schemaPath, model.path})
		schema, err := loadSchema(*schemaPath)
		if err != nil {
			return err
		}
		for _, given := range *terms {
			label, path, _ := strings.Cut(given, "=")
			if label == "" || path == "" {
				return usagef("--terms takes LABEL=FILE, not %q", given)
			}
			if err := schema.AddTermFile(label, path, *known.encoding); err != nil {
				return err
			}
			inputs = append(inputs, path)
		}
		options := preannotate.Options{Schema: schema, Analyzer: analyzer}
		if tagger, err := model.load(); err != nil {
			return err
		} else if tagger != nil {
			options.Model = tagger
		}
		annotator, err := preannotate.New(options)
		if err != nil {
			return err
		}
		if n := annotator.Unlabelled(); n > 0 {
			a.warn(fmt.Sprintf("%s of unknown kind will not be suggested: give the table a column named kind, or use --terms LABEL=FILE", count(n, "concept")))
		}
		writing, err := out.options(slices.DeleteFunc(inputs, func(path string) bool { return path == "" }))
		if err != nil {
			return err
		}
		writing.Brat = schema.BratConfig()
		w, err := format.CreateDocuments(out.path, writing)
		if err != nil {
			return err
		}
		defer runtime.KeepAlive(make([]byte, gcSlack))
		return writeAll(out, w, skipFailed(a, annotator.AnnotateAll(in.documents(args), in.Lang)))
	}
	return cmd
}

func schemaFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("schema", "", "YAML `FILE` with the classes to annotate (default: the 15 clinical classes)")
}

func loadSchema(path string) (*preannotate.Schema, error) {
	if path == "" {
		return preannotate.DefaultSchema(), nil
	}
	return preannotate.ReadSchema(path)
}
