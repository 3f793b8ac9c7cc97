package deid

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/lang"
	"casebook/text"
)

func patientOf(doc *casebook.Document) string {
	return strings.TrimSpace(doc.Meta[casebook.MetaPatient])
}

// lexicon returns the lists for a text, or else the analyzer's reason why there are none.
func (d *Deidentifier) lexicon(id, tag, content string) (*lexicon, error) {
	if d.lexicons[lang.Code(tag)] == nil {
		a, err := d.options.Analyzer.Skim(&casebook.Document{ID: id, Lang: tag, Text: content})
		if err != nil {
			return nil, err
		}
		tag = a.Lang
	}
	l, err := d.lexicons[lang.Code(tag)]()
	if err != nil {
		return nil, &casebook.NoteError{ID: id, Err: err}
	}
	return l, nil
}

// read applies the rules and the model to a text. The note holds its view, but what it found lies in the text itself.
func (d *Deidentifier) read(id, tag, content string, withModel bool) (*note, error) {
	l, err := d.lexicon(id, tag, content)
	if err != nil {
		return nil, err
	}
	v := l.view(content)
	a, err := d.options.Analyzer.Skim(&casebook.Document{ID: id, Lang: l.pack.Code, Text: v.text})
	if err != nil {
		return nil, err
	}
	n := newNote(a, l)
	n.applyRules()
	n.found = v.original(n.found)
	if withModel && d.options.Model != nil {
		spans, err := d.options.Model.TagAbove(&casebook.Document{ID: id, Lang: tag, Text: content}, d.options.Threshold)
		if err != nil {
			return nil, err
		}
		for _, s := range spans {
			n.found = append(n.found, finding{s.Start, s.End, l.kindNamed("label", s.Label)})
		}
	}
	return n, nil
}

// search fills a record with what a document shows by itself.
func (d *Deidentifier) search(doc *casebook.Document, rec *record) error {
	rec.Checked = d.checked(doc)
	n, err := d.read(doc.ID, rec.Lang, doc.Text, !rec.Checked)
	if err != nil {
		return err
	}
	rec.Lang, rec.Kept = cmp.Or(rec.Lang, n.Lang), n.kept()
	m := &clueMaker{seed: d.seed, lex: n.lex}
	if !rec.Checked {
		rec.Found = withoutRejected(doc, n.found)
		m.learnAll(doc.Text, rec.Found, 0)
	}
	for _, s := range doc.Entities() {
		if k, ok := d.identifier(n.lex, s.Label, rec.Checked); ok && s.By != By && s.Origin != By {
			m.learn(doc.Text[s.Start:s.End], k, confirmed)
		} else if ok {
			m.learn(doc.Text[s.Start:s.End], k, 0)
		}
	}
	m.learnMeta(doc)
	for _, comment := range comments(doc) {
		n, err := d.read(doc.ID, rec.Lang, comment, false)
		if err != nil {
			return err
		}
		m.learnAll(comment, n.found, 0)
	}
	rec.Clues = m.made.sorted()
	return nil
}

func comments(doc *casebook.Document) (all []string) {
	for _, s := range doc.Spans {
		all = append(all, s.Note)
	}
	for _, r := range doc.Relations {
		all = append(all, r.Note)
	}
	return slices.DeleteFunc(all, func(comment string) bool { return comment == "" })
}

// identifier reports whether a span that a document already has marks an identifier.
func (d *Deidentifier) identifier(l *lexicon, label string, checked bool) (kind, bool) {
	if k, ok := kindOf(label); ok {
		return k, true
	}
	k := l.kindNamed("label", label)
	if d.options.Model != nil && slices.Contains(d.options.Model.Info.Labels, label) {
		return k, true
	}
	// Whoever checks may use a label of their own, but Date and Lab_name are also clinical ones.
	_, exact := l.named["label"][fieldName(label)]
	return k, checked && exact && k != kindDate && k != kindAge
}

// kindNamed returns the kind that a list gives for a label or a field's name, or else for its first known word.
func (l *lexicon) kindNamed(list, name string) kind {
	name = fieldName(name)
	for _, word := range append([]string{name}, strings.Fields(name)...) {
		if k, ok := l.named[list][word]; ok {
			return k
		}
	}
	return kindOther
}

// fieldName makes "patientName", "PATIENT_NAME" and "Patient name" alike.
func fieldName(name string) string {
	var spaced strings.Builder
	for i, r := range name {
		if i > 0 && 'A' <= r && r <= 'Z' && 'a' <= name[i-1] && name[i-1] <= 'z' {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.Join(strings.FieldsFunc(text.Fold(spaced.String()), notLetter), " ")
}

// withoutRejected leaves out the findings within an identifier's span that a person rejected.
func withoutRejected(doc *casebook.Document, found []finding) []finding {
	var rejected []finding
	for _, s := range doc.Spans {
		if _, ours := kindOf(s.Label); ours && s.Status == casebook.Rejected {
			rejected = append(rejected, finding{Start: s.Start, End: s.End})
		}
	}
	return outside(found, rejected)
}

// outside leaves out the findings that lie wholly within the ranges.
func outside(found, ranges []finding) []finding {
	ranges = merge(ranges)
	return slices.DeleteFunc(found, func(f finding) bool {
		at, _ := slices.BinarySearchFunc(ranges, f.Start+1, func(r finding, start int) int { return r.Start - start })
		return at > 0 && f.End <= ranges[at-1].End
	})
}

// decide returns a document's identifiers, in order and apart.
func (d *Deidentifier) decide(doc *casebook.Document, l *lexicon, rec *record, followed []finding) []finding {
	found := append(rec.Found, withoutRejected(doc, followed)...)
	if d.options.Mode == Mark {
		return joinNames(doc.Text, merge(found))
	}
	for _, s := range doc.Entities() {
		if k, ok := d.identifier(l, s.Label, rec.Checked); ok {
			for _, part := range parts(s) {
				found = append(found, finding{part[0], part[1], k})
			}
		}
	}
	return joinNames(doc.Text, merge(slices.DeleteFunc(found, func(f finding) bool { return f.Start >= f.End })))
}

func parts(s casebook.Span) [][2]int {
	if len(s.Fragments) > 0 {
		return s.Fragments
	}
	return [][2]int{{s.Start, s.End}}
}

// joinNames makes one finding of the words of a name that were found one by one.
func joinNames(content string, found []finding) []finding {
	joined := found[:0]
	for _, f := range found {
		if last := len(joined) - 1; last >= 0 && f.Kind == kindName && joined[last].Kind == kindName &&
			slices.Contains([]string{" ", "\u00a0", "-"}, content[joined[last].End:f.Start]) {
			joined[last].End = f.End
			continue
		}
		joined = append(joined, f)
	}
	return joined
}

// extMarked is the key in a document's Ext that says which text was marked, and by what.
const extMarked = "deid_marked"

func markedStamp(doc *casebook.Document, withModel bool) string {
	sum := sha256.Sum256([]byte(doc.Text))
	if withModel {
		return "1 model " + hex.EncodeToString(sum[:8])
	}
	return "1 rules " + hex.EncodeToString(sum[:8])
}

// checked reports whether a document's spans stand in for the search. They do
// not if the text has changed since it was marked, if a tool may have dropped
// them, or if there is now a model that has not seen it.
func (d *Deidentifier) checked(doc *casebook.Document) bool {
	stamp, _ := doc.Ext[extMarked].(string)
	if d.options.Checked || stamp == "" {
		return d.options.Checked
	}
	return (stamp == markedStamp(doc, true) || d.options.Model == nil && stamp == markedStamp(doc, false)) &&
		slices.ContainsFunc(doc.Spans, func(s casebook.Span) bool { return slices.Contains(Labels, s.Label) })
}

// mark adds a span for each finding that no earlier run has marked.
func (d *Deidentifier) mark(doc *casebook.Document, found []finding) *casebook.Document {
	wasChecked := d.checked(doc)
	ids := map[string]bool{}
	var marked []finding
	for _, s := range doc.Spans {
		if ids[s.ID] = true; slices.Contains(Labels, s.Label) && s.Status != casebook.Rejected && (wasChecked || s.By == By) {
			marked = append(marked, finding{Start: s.Start, End: s.End})
		}
	}
	next := 0
	for _, f := range outside(found, marked) {
		for next++; ids["i"+strconv.Itoa(next)]; {
			next++
		}
		doc.Spans = append(doc.Spans, casebook.Span{
			ID: "i" + strconv.Itoa(next), Label: Labels[f.Kind], Start: f.Start, End: f.End,
			Provenance: casebook.Provenance{By: By, Status: casebook.Suggested},
		})
	}
	if !wasChecked {
		ext := casebook.Ext{}
		maps.Copy(ext, doc.Ext)
		ext[extMarked], doc.Ext = markedStamp(doc, d.options.Model != nil), ext
	}
	return doc
}
