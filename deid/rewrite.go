package deid

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"casebook"
	"casebook/lang"
	"casebook/ner"
	"casebook/text"
)

// rewriter makes one de-identified document. It builds a new one field by
// field, so that a field which it does not know of cannot slip through.
type rewriter struct {
	*Deidentifier
	follower
	key secret
	doc *casebook.Document
	// owner is the patient, or the document if it has none.
	owner   string
	shift   int // in days
	order   dayOrder
	cleaned map[string]string
	err     error
}

// A shift of over a month always changes a month, and one of under a year always changes a day without a year.
const leastShift, mostShift = 32, 333

func (d *Deidentifier) newRewriter(doc *casebook.Document, f follower, found []finding) *rewriter {
	w := &rewriter{Deidentifier: d, follower: f, key: d.options.Key, doc: doc, owner: "note " + doc.ID, cleaned: map[string]string{}}
	if patient := patientOf(doc); patient != "" {
		w.owner = "patient " + patient
	}
	w.shift = -leastShift - w.key.pick(mostShift-leastShift+1, "shift", w.owner)
	if d.options.Mode == Surrogates {
		w.order = w.findOrder(found)
	}
	return w
}

// edit is a replacement, with its range in the old text and in the new.
type edit struct{ start, end, newStart, newEnd int }

type edits []edit

func (w *rewriter) replace(content string, found []finding) (string, edits) {
	var out strings.Builder
	out.Grow(len(content))
	done, made := 0, make(edits, 0, len(found))
	for _, f := range found {
		out.WriteString(content[done:f.Start])
		start, replacement := out.Len(), ""
		if w.options.Mode == Surrogates {
			replacement = w.surrogate(content[f.Start:f.End], f.Kind)
		}
		out.WriteString(cmp.Or(replacement, f.Kind.placeholder()))
		done, made = f.End, append(made, edit{f.Start, f.End, start, out.Len()})
	}
	out.WriteString(content[done:])
	return out.String(), made
}

// move returns a range's place in the new text. It grows to hold any replacement that it cuts.
func (e edits) move(start, end int) (int, int) {
	at := func(offset int, inside func(edit) int) int {
		i := sort.Search(len(e), func(i int) bool { return e[i].start >= offset }) - 1
		switch {
		case i < 0:
			return offset
		case offset < e[i].end:
			return inside(e[i])
		}
		return offset - e[i].end + e[i].newEnd
	}
	return at(start, func(e edit) int { return e.newStart }), at(end, func(e edit) int { return e.newEnd })
}

// hides reports whether a range lies within one replacement.
func (e edits) hides(start, end int) bool {
	i := sort.Search(len(e), func(i int) bool { return e[i].start > start }) - 1
	return i >= 0 && start < e[i].end && end <= e[i].end
}

func (w *rewriter) rewrite(found []finding) (*casebook.Document, error) {
	content, moved := w.replace(w.doc.Text, found)
	out := &casebook.Document{ID: w.key.pseudonym("note", w.doc.ID), Lang: w.doc.Lang, Text: content, Meta: w.meta()}
	if len(out.Lang) > len("en-GB") {
		out.Lang = lang.Code(out.Lang)
	}
	for _, annotator := range w.doc.Annotators {
		out.Annotators = append(out.Annotators, w.author(annotator))
	}
	for _, s := range w.doc.Spans {
		span := casebook.Span{
			ID: w.localID(s.ID), Label: w.label(s.Label), Attrs: w.attrs(s.Attrs), Concept: w.concept(s.Concept),
			Confidence: s.Confidence, Note: w.clean(s.Note), Provenance: w.provenance(s.Provenance),
		}
		span.Start, span.End = moved.move(s.Start, s.End)
		for _, part := range s.Fragments {
			start, end := moved.move(part[0], part[1])
			if last := len(span.Fragments) - 1; last >= 0 && start < span.Fragments[last][1] && start >= span.Fragments[last][0] {
				span.Fragments[last][1] = end
			} else {
				span.Fragments = append(span.Fragments, [2]int{start, end})
			}
		}
		if len(span.Fragments) == 1 {
			span.Fragments = nil
		}
		if _, identifier := w.identifier(w.lex, s.Label, false); identifier && s.Status != casebook.Rejected || moved.hides(s.Start, s.End) {
			span.Attrs, span.Concept, span.Note = nil, "", "" // whatever is said of an identifier may repeat it
		}
		out.Spans = append(out.Spans, span)
	}
	for _, r := range w.doc.Relations {
		out.Relations = append(out.Relations, casebook.Relation{
			ID: w.localID(r.ID), Label: w.label(r.Label), From: w.localID(r.From), To: w.localID(r.To), Attrs: w.attrs(r.Attrs),
			Confidence: r.Confidence, Note: w.clean(r.Note), Provenance: w.provenance(r.Provenance),
		})
	}
	if w.err != nil {
		return nil, w.err
	}
	return out, nil
}

// clean de-identifies a text other than the note's own.
func (w *rewriter) clean(content string) string {
	cleaned, done := w.cleaned[content]
	if done || content == "" {
		return cleaned
	}
	// A tagger that knows notes takes a lone word for anything.
	n, err := w.read(w.doc.ID, w.lex.pack.Code, content, strings.Contains(content, " "))
	if err != nil {
		w.err = err
		return ""
	}
	cleaned, _ = w.replace(content, joinNames(content, merge(append(n.found, w.follow(content, n.kept())...))))
	w.cleaned[content] = cleaned
	return cleaned
}

// label keeps a word of the user's schema, unless it holds a name or number of the patient's.
func (w *rewriter) label(label string) string {
	if slices.Contains(Labels, label) {
		return label
	}
	found := slices.DeleteFunc(w.follow(label, nil), func(f finding) bool {
		return f.Kind != kindID && (f.Kind != kindName || w.lex.ordinary(w.lex.pack.Fold(label[f.Start:f.End])))
	})
	cleaned, _ := w.replace(label, merge(found))
	return cleaned
}

var (
	conceptCode = regexp.MustCompile(`^([A-Za-z][\w.-]*:[\w.-]+|[A-Z]\d[\w.]*|\d{6,18})([|+,;]\S+)?$`)
	counter     = regexp.MustCompile(`^[A-Za-z#*]{0,2}\d{0,4}$`)
)

// concept keeps a vocabulary's code, which the rules would take for a record number.
func (w *rewriter) concept(concept string) string {
	system, code, _ := strings.Cut(concept, ":")
	personal := w.lex.traits(text.Fold(system))&structural != 0 || code != "" && digitsOf(code) == "" // "tel:5550199", "who:Quux"
	if conceptCode.MatchString(concept) && !personal || w.options.Analyzer.Vocab.Concept(concept) != nil {
		return w.label(concept)
	}
	return w.clean(concept)
}

func (w *rewriter) attrs(attrs casebook.Attrs) casebook.Attrs {
	if len(attrs) == 0 {
		return nil
	}
	out := make(casebook.Attrs, len(attrs))
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		out[w.label(name)] = w.field(name, attrs[name])
	}
	return out
}

// field cleans the value of an attribute or of kept metadata, whose name may be all that gives it away.
func (w *rewriter) field(name, value string) string {
	k, personal := w.lex.named["field"][fieldName(name)]
	switch whole, _, _ := strings.Cut(strings.TrimSpace(value), "."); {
	case personal && k == kindAge && number(whole) > oldestKept:
		return strconv.Itoa(oldestKept+1) + "+"
	case personal && k != kindAge && value != "" && !w.lex.ordinary(w.lex.pack.Fold(value)):
		return k.placeholder()
	case strings.Contains(value, ":"):
		return w.concept(value)
	}
	return w.clean(value)
}

// localID keeps the id of a span or relation if it is a mere counter such as T12.
func (w *rewriter) localID(id string) string {
	if counter.MatchString(id) && w.label(id) == id {
		return id
	}
	return w.key.pseudonym("span", w.doc.ID+"\x00"+id)
}

func (w *rewriter) machine(name string) bool {
	return slices.ContainsFunc(w.lex.lists["machine"], func(e lang.Entry) bool { return e.Phrase == name })
}

func (w *rewriter) author(name string) string {
	if name == "" || w.machine(name) {
		return name
	}
	return w.key.pseudonym("annotator", name)
}

func (w *rewriter) provenance(p casebook.Provenance) casebook.Provenance {
	out := casebook.Provenance{By: w.author(p.By), Status: p.Status, Origin: p.Origin}
	if !w.machine(p.Origin) {
		out.Origin = w.localID(p.Origin)
	}
	return out
}

func (w *rewriter) meta() casebook.Meta {
	out := casebook.Meta{}
	for field, value := range w.doc.Meta {
		switch {
		case strings.TrimSpace(value) == "":
		case field == casebook.MetaPatient:
			out[field] = w.key.pseudonym("patient", patientOf(w.doc))
		case field == "visit":
			out[field] = w.key.pseudonym("visit", value)
		case field == casebook.MetaDate:
			if shifted := w.shiftISO(value); shifted != "" {
				out[field] = shifted
			}
		case field == ner.MetaSynthetic || field == ner.MetaDonors:
			ids := strings.Split(value, "\n")
			for i, id := range ids {
				ids[i] = w.key.pseudonym("note", id)
			}
			out[field] = strings.Join(ids, "\n")
		case field == casebook.MetaType || field == ner.MetaMachineLabelled || slices.Contains(w.options.KeepMeta, field):
			out[field] = w.field(field, value)
		}
	}
	out[MetaDeidentified] = string(w.options.Mode)
	return out
}

// shiftISO moves a date of the metadata, and keeps its time of day. It returns "" for anything else.
func (w *rewriter) shiftISO(date string) string {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339, "2006-01", "2006"} {
		if t, err := time.Parse(layout, date); err == nil {
			switch len(layout) {
			case len("2006"):
				return date
			case len("2006-01"):
				t = t.AddDate(0, 0, midMonth-1)
			}
			return t.AddDate(0, 0, w.shift).Format(layout)
		}
	}
	return ""
}
