package vocab

import (
	"embed"
	"io/fs"
	"sync"

	"casebook/internal/flat"
)

//go:embed lexicon/*.tsv
var lexiconFiles embed.FS

// BuiltIn returns the model-written lexicon that needs no download.
var BuiltIn = sync.OnceValue(func() *Vocabulary { return NewBuilder().Build() })

// NewBuilder returns a builder that already holds the built-in lexicon.
func NewBuilder() *Builder {
	names, _ := fs.Glob(lexiconFiles, "lexicon/*.tsv")
	tables, size := make([][]byte, len(names)), 0
	for i, name := range names {
		tables[i], _ = lexiconFiles.ReadFile(name) // the files are compiled in
		size += len(tables[i])
	}
	b := &Builder{text: make([]byte, 0, size)}
	for i, name := range names {
		if err := b.AddTSV(name, flat.View(tables[i])); err != nil {
			panic(err) // a test reads them
		}
	}
	b.builtIn = len(b.entries)
	return b
}
