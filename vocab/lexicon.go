package vocab

import (
	"embed"
	"io/fs"
	"sync"
)

//go:embed lexicon/*.tsv
var lexiconFiles embed.FS

// BuiltIn returns the model-written lexicon that needs no download.
var BuiltIn = sync.OnceValue(func() *Vocabulary { return NewBuilder().Build() })

// NewBuilder returns a builder that already holds the built-in lexicon.
func NewBuilder() *Builder {
	b := &Builder{}
	names, _ := fs.Glob(lexiconFiles, "lexicon/*.tsv")
	for _, name := range names {
		content, err := lexiconFiles.ReadFile(name)
		if err == nil {
			err = b.AddTSV(name, string(content))
		}
		if err != nil {
			panic(err) // the files are compiled in, and a test reads them
		}
	}
	b.builtIn = len(b.entries)
	return b
}
