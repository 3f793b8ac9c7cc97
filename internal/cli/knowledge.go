package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"casebook/extract"
	"casebook/lang"
	"casebook/vocab"
)

// knowledge holds the flags that extend what the note analysis knows.
type knowledge struct{ vocabs, packs *[]string }

// knowledgeFlags adds --vocab and --pack.
func knowledgeFlags(cmd *cobra.Command) knowledge {
	return knowledge{vocabFlag(cmd), cmd.Flags().StringArray("pack", nil, "`FOLDER` of a language pack to add (repeatable)")}
}

// analyzer loads them. The encoding is that of plain term tables.
func (k knowledge) analyzer(encoding string) (*extract.Analyzer, error) {
	packs, err := lang.Load(*k.packs...)
	if err != nil {
		return nil, err
	}
	vocabulary, err := loadVocabulary(packs, *k.vocabs, encoding)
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
