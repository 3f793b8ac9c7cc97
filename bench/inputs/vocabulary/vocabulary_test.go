package vocabulary

import (
	"errors"
	"path/filepath"
	"reflect"
	"testing"

	"casebook/vocab"
)

func TestEveryFormatLoadsWithAllItsTerms(t *testing.T) {
	const size = 3000
	v, folder := New(size, 1), t.TempDir()
	if again := New(size, 1); !reflect.DeepEqual(v.Concept(v.Len()-1), again.Concept(v.Len()-1)) {
		t.Error("the same seed gave another vocabulary")
	}
	table, obo := filepath.Join(folder, "terms.tsv"), filepath.Join(folder, "terms.obo")
	umls, err := v.WriteUMLS(folder)
	if err = errors.Join(err, v.WriteTable(table), v.WriteOBO(obo)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{table, obo, umls} {
		var builder vocab.Builder
		if err := builder.AddFile(path, ""); err != nil {
			t.Fatal(err)
		}
		loaded, terms, below := builder.Build(), 0, 0
		for _, lang := range Languages {
			for term := range loaded.Terms(lang) {
				terms++
				below += min(1, len(term.Concept().Parents))
			}
		}
		if terms < size*9/10 || terms > size*11/10 || below < terms*9/10 {
			t.Errorf("%s has %d terms, %d of them with a parent", filepath.Base(path), terms, below)
		}
	}
}
