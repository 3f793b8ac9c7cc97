package formgen

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"casebook/extract"
	"casebook/format/source"
	"casebook/format/table"
	"casebook/text"
)

// eachRow visits the rows under a header that has the wanted columns.
func eachRow(file *source.File, isHeader func(table.Header) bool, wanted string, visit func(table.Header, []string) error) error {
	rows, err := table.NewReader(file, table.Options{IsHeader: isHeader})
	if errors.Is(err, table.ErrNoHeader) {
		return fmt.Errorf("found no header with the columns %s", wanted)
	}
	for err == nil {
		var row []string
		if row, err = rows.Next(); err == nil {
			err = visit(rows.Header, row)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// ReadDiagnoses reads a table with the columns id and diagnosis, such as an
// edited assignments.csv. A note's several diagnoses are several rows, or are
// separated by semicolons; an empty cell says that it has none.
func ReadDiagnoses(path, encoding string) (map[string][]string, error) {
	file, err := source.Open(path, source.Options{Encoding: encoding})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	columns := func(h table.Header) (id, diagnosis int) {
		return h.Find("id", "note", "note_id"), h.Find("diagnosis", "diagnoses")
	}
	isHeader := func(h table.Header) bool { return min(columns(h)) >= 0 }
	diagnoses := map[string][]string{}
	err = eachRow(file, isHeader, "id and diagnosis", func(header table.Header, row []string) error {
		idColumn, diagnosisColumn := columns(header)
		id := table.Unguard(table.Cell(row, idColumn))
		if id == "" {
			return errors.New("the id is empty")
		}
		list := diagnoses[id]
		for name := range strings.SplitSeq(table.Unguard(table.Cell(row, diagnosisColumn)), ";") {
			if name = strings.TrimSpace(name); name != "" {
				list = append(list, name)
			}
		}
		diagnoses[id] = list
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	return diagnoses, nil
}

// useDiagnoses takes the user's diagnoses, with the words of the note that name each as its evidence.
func (n *reading) useDiagnoses(names []string) {
	for _, name := range names {
		f := fact{kind: diagnosisFact, source: fromTable, term: n.terms.of(name, n.note.Lang, "", conditionKinds)}
		f.at = n.findWords(f.term)
		for _, c := range n.candidates {
			if c.term.stem == f.term.stem || f.at.empty() && f.term.concept != nil && c.term.head == f.term.concept {
				f.at = c.at
				break
			}
		}
		n.add(f)
	}
}

// findWords returns where the note has a term's words or names its concept; it is empty if nowhere.
func (n *reading) findWords(t *term) extent {
	var wanted []string
	for _, token := range text.Tokenize(nil, t.text) {
		wanted = append(wanted, n.Pack().Fold(token.In(t.text)))
	}
	for i := 0; len(wanted) > 0 && i+len(wanted) <= len(n.Words); i++ {
		if slices.EqualFunc(n.Words[i:i+len(wanted)], wanted, func(w *extract.Word, folded string) bool { return w.Fold == folded }) {
			return n.extentOfRange(extract.Range{From: i, To: i + len(wanted)})
		}
	}
	for _, m := range n.Mentions {
		if m.Concept == t.concept && !m.Negated {
			return n.extentOfRange(m.Range)
		}
	}
	return extent{}
}

// checkDiagnosisTable says how the user's diagnoses fitted the corpus.
func (d *Dataset) checkDiagnosisTable(diagnoses map[string][]string) {
	if diagnoses == nil {
		return
	}
	unused := maps.Clone(diagnoses)
	var unquoted []string
	for _, n := range d.Notes {
		delete(unused, n.ID)
		if slices.ContainsFunc(n.facts, func(f fact) bool { return f.source == fromTable && f.at.empty() }) {
			unquoted = append(unquoted, n.ID)
		}
	}
	d.remark("The diagnoses of %d notes come from the given table.", len(diagnoses)-len(unused))
	if len(unused) > 0 {
		d.warn("the table of diagnoses has ids that the corpus lacks: %s", listSome(slices.Sorted(maps.Keys(unused))))
	}
	if len(unquoted) > 0 {
		d.warn("these notes do not name the diagnosis that the table gives them, so it has no evidence: %s", listSome(unquoted))
	}
}
