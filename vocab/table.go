package vocab

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// termTable reads the rows of a plain term table: a concept a row with a
// column for each language, or a term a row with term and lang columns.
type termTable struct {
	builder *Builder
	header  []string
}

func (b *Builder) newTermTable(header []string) (*termTable, error) {
	t := &termTable{builder: b}
	for _, name := range header {
		t.header = append(t.header, strings.ToLower(strings.TrimSpace(name)))
	}
	if !slices.ContainsFunc(t.header, holdsTerms) {
		return nil, errors.New("a term table needs a column named term, or one named by a language code such as en")
	}
	return t, nil
}

func holdsTerms(column string) bool {
	return column == "term" || column == "synonyms" || column == AnyLanguage || len(column) == 2 && column != "id"
}

func (t *termTable) cell(row []string, column string) string {
	if i := slices.Index(t.header, column); i >= 0 && i < len(row) {
		return strings.TrimSpace(row[i])
	}
	return ""
}

func (t *termTable) add(row []string) error {
	id := cmp.Or(t.cell(row, "id"), t.cell(row, "term"), t.cell(row, "en"))
	if id == "" {
		return errors.New("the row has no id")
	}
	entry := t.builder.entry(id)
	if name := t.cell(row, "kind"); name != "" {
		kind := slices.Index(kindNames[:], strings.ToLower(name))
		if kind < 0 {
			return fmt.Errorf("unknown kind %q (have %s)", name, strings.Join(kindNames[1:], ", "))
		}
		entry.kind = Kind(kind)
	}
	for parent := range strings.FieldsFuncSeq(t.cell(row, "parents"), func(r rune) bool { return r == ',' || r == ';' }) {
		t.builder.addParent(entry, strings.TrimSpace(parent))
	}
	if err := t.builder.addFacts(entry, t.cell(row, "facts")); err != nil {
		return err
	}
	for i, column := range t.header[:min(len(t.header), len(row))] {
		switch {
		case column == "term" || column == "synonyms":
			t.builder.addTerms(entry, cmp.Or(strings.ToLower(t.cell(row, "lang")), AnyLanguage), row[i])
		case holdsTerms(column):
			t.builder.addTerms(entry, column, row[i])
		}
	}
	return nil
}

// AddTSV adds a term table that is plainly tab-separated, with no quoting: the
// form of the lexicon, of a language pack's terms and of [Vocabulary.Snapshot].
func (b *Builder) AddTSV(name, content string) (err error) {
	var table *termTable
	var row []string
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		number++
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		row = slices.AppendSeq(row[:0], strings.SplitSeq(line, "\t"))
		if table == nil {
			table, err = b.newTermTable(row)
		} else {
			err = table.add(row)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return b.err
}

// Snapshot returns the concepts, with their terms in the given languages, as a
// table from which [Builder.AddTSV] rebuilds them in the same order.
func (v *Vocabulary) Snapshot(langs ...string) string {
	langs = append(slices.Clip(langs), AnyLanguage)
	var out strings.Builder
	out.Grow(len(v.text))
	out.WriteString("id\tkind\tparents\tfacts\t" + strings.Join(langs, "\t") + "\n")
	lists, order := make([][]cell, len(langs)), make([][]int32, len(langs))
	for column, lang := range langs {
		lists[column], order[column] = v.termLists(lang)
	}
	var parts []string
	writeCell := func(separator string) {
		out.WriteString("\t" + strings.Join(parts, separator))
		parts = parts[:0]
	}
	for index := range int32(v.Len()) {
		out.WriteString(v.ids.At(v.records[index].id) + "\t" + v.KindAt(index).String())
		for _, parent := range v.parents.At(index) {
			parts = append(parts, v.ids.At(v.records[parent].id))
		}
		writeCell(",")
		for f := range v.factsOf(index) {
			parts = append(parts, f.String())
		}
		writeCell(" ")
		for column, lists := range lists {
			for rest := &order[column]; len(*rest) > 0 && lists[(*rest)[0]].owner == index; *rest = (*rest)[1:] {
				parts = append(parts, strings.Join(strings.Fields(lists[(*rest)[0]].in(v.text)), " "))
			}
			writeCell(termSeparator)
		}
		out.WriteByte('\n')
	}
	return out.String()
}
