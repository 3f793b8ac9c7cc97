package cli

import (
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"casebook/extract"
	"casebook/format"
	"casebook/format/source"
	"casebook/internal/terminal"
	"casebook/lang"
	"casebook/vocab"
)

// knowledge holds the flags that extend what the note analysis knows.
type knowledge struct {
	owner         *app
	vocabs, packs *[]string
	encoding      *string
}

// knowledgeFlags adds --vocab, --vocab-encoding and --pack.
func (a *app) knowledgeFlags(cmd *cobra.Command) knowledge {
	defer section(cmd, wordFlags)()
	return knowledge{
		a, vocabFlag(cmd), cmd.Flags().StringArray("pack", nil, "`FOLDER` of a language pack to add (repeatable)"),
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
	vocabulary, err := k.owner.loadVocabulary(packs, *k.vocabs, cmp.Or(*k.encoding, encoding))
	if err != nil {
		return nil, err
	}
	return extract.New(extract.Options{Packs: packs, Vocab: vocabulary}), nil
}

// loadVocabulary joins the built-in lexicon, the terms of the user's packs and the --vocab files.
func (a *app) loadVocabulary(packs *lang.Set, files []string, encoding string) (*vocab.Vocabulary, error) {
	startSlack()
	tables, err := packs.Terms()
	if err != nil {
		return nil, err
	}
	options := vocab.LoadOptions{Tables: tables, Warn: a.warn}
	for _, path := range files {
		options.Files = append(options.Files, vocab.File{Path: path, Encoding: encoding})
	}
	if terminal.Is(a.stderr) {
		options.Progress = a.showStatus
	}
	vocabulary, err := vocab.Load(options)
	if err == nil && vocabulary.Len() > manyConcepts && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbageBesideMany)
	}
	return vocabulary, err
}

// startSlack holds memory that is never touched. Without it the collector runs
// several times while the lexicon is indexed, for a fifth of a short command's time.
var startSlack = sync.OnceValue(func() []byte { return make([]byte, 16<<20) })

// The collector lets garbage grow as large as what is alive. Beside the tables of a
// large vocabulary, which it never has to look into, a smaller percentage is as fast.
const manyConcepts, garbageBesideMany = 500_000, 30
