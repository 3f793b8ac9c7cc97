package cli

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"casebook/extract"
	"casebook/format"
	"casebook/format/source"
	"casebook/lang"
	"casebook/vocab"
)

// knowledge holds the flags that extend what the note analysis knows.
type knowledge struct {
	vocabs, packs *[]string
	encoding      *string
}

// knowledgeFlags adds --vocab, --vocab-encoding and --pack.
func knowledgeFlags(cmd *cobra.Command) knowledge {
	defer section(cmd, wordFlags)()
	return knowledge{
		vocabFlag(cmd), cmd.Flags().StringArray("pack", nil, "`FOLDER` of a language pack to add (repeatable)"),
		cmd.Flags().String("vocab-encoding", "", "encoding of the term tables alone (default that of --encoding)"),
	}
}

// analyzerFor loads them for a command that also reads notes, from paths.
func (k knowledge) analyzerFor(in *input, paths []string) (*extract.Analyzer, error) {
	if *k.encoding == "" && len(*k.vocabs) > 0 {
		*k.encoding = in.shareEncoding(paths)
	}
	return k.analyzer("")
}

// shareEncoding returns --encoding for the user's tables. It was not meant for notes in JSON, which is UTF-8 by definition.
func (in *input) shareEncoding(paths []string) string {
	encoding := in.Encoding
	isText := func(path string) bool {
		chosen, _ := format.DocumentsIn.Choose(in.From, path)
		return chosen.Name != "jsonl" && chosen.Name != "json" && (path != source.Stdin || in.From != "")
	}
	if !slices.ContainsFunc(paths, isText) {
		in.Encoding = ""
	} else if encoding != "" {
		in.app.warn("the notes are read as " + encoding + " too; if only the tables are, use --vocab-encoding in place of --encoding")
	}
	return encoding
}

// analyzer loads them. Term tables are in the given encoding, unless --vocab-encoding names another.
func (k knowledge) analyzer(encoding string) (*extract.Analyzer, error) {
	packs, err := lang.Load(*k.packs...)
	if err != nil {
		return nil, err
	}
	vocabulary, err := loadVocabulary(packs, *k.vocabs, cmp.Or(*k.encoding, encoding))
	if err != nil {
		return nil, err
	}
	return extract.New(extract.Options{Packs: packs, Vocab: vocabulary}), nil
}

// loadVocabulary joins the built-in lexicon, the terms of the user's packs and the --vocab files.
func loadVocabulary(packs *lang.Set, files []string, encoding string) (*vocab.Vocabulary, error) {
	builder := vocab.NewBuilder()
	tables, err := packs.Terms()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if err := builder.AddTSV(name, tables[name]); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if err := builder.AddFile(file, encoding); err != nil {
			return nil, err
		}
	}
	return builder.Build(), nil
}
