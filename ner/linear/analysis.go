package linear

import (
	"casebook"
	"casebook/extract"
)

// Analyze reads a note with the tagger's own copy of the language packs and vocabularies.
func (t *Tagger) Analyze(doc *casebook.Document) (*extract.Analysis, error) {
	return t.reader.analyze(doc)
}
