package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/deid"
	"casebook/extract"
	"casebook/format"
	"casebook/format/table"
	"casebook/internal/output"
	"casebook/lang"
)

// keyVariable holds the key itself, for systems that hand out secrets in the environment.
const keyVariable = "CASEBOOK_DEID_KEY"

func (a *app) deidCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deid IN... [-o OUT]",
		Short: "Remove names, dates and other identifiers from notes",
		Long: "Remove names, places, institutions, dates, ages over 89, contact details and numbers from notes.\n" +
			"No method finds them all, so a person must check: --mark adds spans to correct, and a later run applies them.",
		Example: `  casebook deid notes.jsonl -o clean.jsonl
  casebook deid notes.jsonl --mark --to brat -o check/
  casebook deid check/ --surrogates --key-file study.key --map ids.csv -o clean.jsonl`,
		Args: cobra.MinimumNArgs(1),
	}
	in, out, vocabs := a.inputFlags(cmd), a.outputFlags(cmd, format.DocumentsOut), vocabFlag(cmd)
	model := modelFlag(cmd, "all of its labels count as identifiers")
	var options deid.Options
	flags := cmd.Flags()
	folders := flags.StringArray("pack", nil, "`FOLDER` of a language pack to add (repeatable)")
	mark := flags.Bool("mark", false, "keep ids and text, and add a span for each identifier")
	surrogates := flags.Bool("surrogates", false, "write invented names and shifted dates instead of placeholders")
	keyFile := flags.String("key-file", "", "`FILE` with the secret key (default $"+keyVariable+", or a key made for this user)")
	mapFile := flags.String("map", "", "CSV `FILE` to write with the original id of each pseudonym")
	flags.BoolVar(&options.Checked, "checked", false, "trust the notes' identifier spans, even where none is left, and search no further")
	flags.StringSliceVar(&options.KeepMeta, "keep-meta", nil, "metadata `FIELD` to keep, cleaned like the text (repeatable)")
	checkThreshold := probabilityFlag(cmd, &options.Threshold, "threshold", fmt.Sprintf("confidence from which a span of the model counts (default %g)", deid.DefaultThreshold))
	cmd.MarkFlagsMutuallyExclusive("mark", "surrogates")
	cmd.MarkFlagsMutuallyExclusive("mark", "map")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := checkThreshold(); err != nil {
			return err
		}
		if _, err := out.options(args); err != nil {
			return err
		}
		packs, err := lang.Load(*folders...)
		if err != nil {
			return err
		}
		vocabulary, err := a.loadVocabulary(packs, *vocabs, in.Encoding)
		if err != nil {
			return err
		}
		options.Analyzer, options.DateOrder = extract.New(extract.Options{Vocab: vocabulary, Packs: packs}), in.DateOrder
		if options.Model, err = model.load(); err != nil {
			return err
		}
		if *surrogates {
			options.Mode = deid.Surrogates
		}
		if *mark {
			options.Mode = deid.Mark
		} else if options.Key, err = a.deidKey(*keyFile); err != nil {
			return err
		}
		return a.deidentify(in, out, options, *mapFile, args, *keyFile, model.path)
	}
	return cmd
}

// deidentify writes the notes and then, if asked, the table of their pseudonyms.
func (a *app) deidentify(in *input, out *destination, options deid.Options, mapFile string, paths []string, others ...string) error {
	inputs := append([]string{}, paths...)
	for _, path := range others {
		if path != "" {
			inputs = append(inputs, path)
		}
	}
	var ids output.Writer
	var mapErr error
	if mapFile != "" {
		if err := checkMapPath(mapFile, out.path); err != nil {
			return err
		}
		files, _ := format.Files(paths, format.ReadOptions{}) // reading reports an input that is missing
		if ids, mapErr = output.Create(mapFile, nil, append(files, inputs...)...); mapErr != nil {
			return mapErr
		}
		defer ids.Abort()
		_, mapErr = ids.Write(table.AppendRow(nil, ',', "id", "original_id", "patient", "original_patient"))
		options.Renamed = func(id, patient string, doc *casebook.Document) {
			if mapErr == nil {
				_, mapErr = ids.Write(table.AppendRow(nil, ',', doc.ID, id, doc.Meta[casebook.MetaPatient], patient))
			}
		}
	}
	progress := a.progress("notes searched", 0)
	defer progress.done()
	options.Progress = func() { progress.add(1) }
	d, err := deid.New(options)
	if err != nil {
		return err
	}
	if err := out.writeDocuments(d.Run(in.documents(paths)), inputs...); err != nil || ids == nil {
		return err
	}
	if mapErr != nil {
		return mapErr
	}
	return ids.Close()
}

// checkMapPath keeps the original ids out of what is about to be shared.
func checkMapPath(mapFile, outPath string) error {
	table, _ := filepath.Abs(mapFile)
	notes, _ := filepath.Abs(outPath)
	if output.IsStdout(mapFile) || !output.IsStdout(outPath) && (table == notes || strings.HasPrefix(table, notes+string(filepath.Separator))) {
		return usagef("--map holds the original ids, so name a file for it apart from the output")
	}
	return nil
}

// deidKey returns the key in the named file, in the environment, or in the user's own folder of settings.
func (a *app) deidKey(path string) ([]byte, error) {
	if path != "" {
		return deid.ReadKey(path)
	}
	if key := strings.TrimSpace(os.Getenv(keyVariable)); key != "" {
		return []byte(key), nil
	}
	folder, err := os.UserConfigDir()
	created := false
	if path = filepath.Join(folder, "casebook", "deid.key"); err == nil {
		created, err = deid.CreateKey(path)
	}
	if err != nil {
		a.warn(fmt.Sprintf("cannot keep a key (%v), so these pseudonyms will match no other run's; name one with --key-file", err))
		return deid.NewKey(), nil
	}
	if created {
		a.say("made the secret key %s; keep it to get the same pseudonyms again, and never share it", path)
	}
	return deid.ReadKey(path)
}
