package xmi

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"casebook"
	"casebook/text"
)

// extrasFeature holds, as JSON, what UIMA has no place for.
const extrasFeature = "casebook"

// noteType is the structure that holds the extras of the document itself.
const noteType = "Note"

// extras override what the other features of a structure say. A nil field changes nothing.
type extras struct {
	ID         *string        `json:"id,omitempty"`
	Fragments  [][2]int       `json:"fragments,omitempty"` // UTF-16 units
	Attrs      casebook.Attrs `json:"attrs,omitempty"`     // those that cannot be features
	Concept    *string        `json:"concept,omitempty"`
	Confidence *float64       `json:"confidence,omitempty"`
	Note       string         `json:"note,omitempty"`
	casebook.Provenance
	Ext casebook.Ext `json:"ext,omitempty"`

	Lang       *string        `json:"lang,omitempty"`
	Meta       *casebook.Meta `json:"meta,omitempty"`
	Annotators []string       `json:"annotators,omitempty"`
	// Forbidden are the characters that XML cannot hold, by UTF-16 offset. A space stands for each.
	Forbidden map[int]string `json:"forbidden,omitempty"`
	// Whole is set if Casebook made the file from nothing but the document.
	Whole bool `json:"whole,omitempty"`
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:8])
}

func (r *reading) extrasOf(s *structure) (x extras, err error) {
	if saved := s.get(extrasFeature); saved != "" && json.Unmarshal([]byte(saved), &x) != nil {
		err = r.errorAt(s.offset, "the %s feature of %s %s is not the JSON that Casebook wrote", extrasFeature, s.kind.name, s.id)
	}
	return x, err
}

func (r *reading) noteStructure() *structure {
	i := slices.IndexFunc(r.structures, func(s *structure) bool { return s.kind.is(ownPackage, noteType) })
	if i < 0 {
		return nil
	}
	return r.structures[i]
}

// isOwn reports whether the file holds nothing but what Casebook wrote from a document.
func (r *reading) isOwn() bool {
	const fixed = 5 // null, document annotation, note, sofa and view
	note := r.noteStructure()
	if note == nil {
		return false
	}
	x, _ := r.extrasOf(note)
	return x.Whole && len(r.structures) == fixed+len(r.spans)+len(r.sources)
}

func override[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func withAttrs(attrs, more casebook.Attrs) casebook.Attrs {
	if attrs == nil {
		return more
	}
	maps.Copy(attrs, more)
	return attrs
}

func (r *reading) readExtras(offsets *text.Offsets) error {
	renamed := map[string]string{}
	for i, s := range r.spans {
		if s.get(extrasFeature) == "" {
			continue
		}
		x, err := r.extrasOf(s)
		if err != nil {
			return err
		}
		span := &r.doc.Spans[i]
		override(&span.ID, x.ID)
		override(&span.Concept, x.Concept)
		override(&span.Confidence, x.Confidence)
		span.Attrs, span.Note, span.Provenance, span.Ext = withAttrs(span.Attrs, x.Attrs), x.Note, x.Provenance, x.Ext
		span.Fragments = fragmentsOf(x.Fragments, span, offsets)
		renamed[s.id] = span.ID
	}
	for i, source := range r.sources {
		x, err := r.extrasOf(source.structure)
		if err != nil {
			return err
		}
		rel := &r.doc.Relations[i]
		override(&rel.ID, x.ID)
		override(&rel.Confidence, x.Confidence)
		rel.Attrs, rel.Note, rel.Provenance, rel.Ext = withAttrs(rel.Attrs, x.Attrs), x.Note, x.Provenance, x.Ext
		rel.From, rel.To = cmp.Or(renamed[rel.From], rel.From), cmp.Or(renamed[rel.To], rel.To)
	}
	return r.readNoteExtras()
}

// fragmentsOf converts saved fragments, unless the span has been moved since.
func fragmentsOf(saved [][2]int, span *casebook.Span, offsets *text.Offsets) (fragments [][2]int) {
	for _, part := range saved {
		start, okStart := offsets.ToBytes(part[0])
		end, okEnd := offsets.ToBytes(part[1])
		if !okStart || !okEnd || start < span.Start || start > end || end > span.End {
			return nil
		}
		fragments = append(fragments, [2]int{start, end})
	}
	return fragments
}

func (r *reading) readNoteExtras() error {
	note := r.noteStructure()
	if note == nil {
		return nil
	}
	x, err := r.extrasOf(note)
	override(&r.doc.ID, x.ID)
	override(&r.doc.Lang, x.Lang)
	override(&r.doc.Meta, x.Meta)
	r.doc.Annotators, r.doc.Ext = x.Annotators, x.Ext
	if len(x.Forbidden) == 0 {
		return err
	}
	offsets, restored := text.NewOffsets(r.doc.Text, text.UTF16), []byte(r.doc.Text)
	for unit, character := range x.Forbidden {
		if at, ok := offsets.ToBytes(unit); ok && len(restored[at:]) >= len(character) && string(restored[at:at+len(character)]) == standIn(character) {
			copy(restored[at:], character)
		}
	}
	r.doc.Text = string(restored)
	return err
}

// standIn returns what replaces a character that XML 1.0 forbids. It has the
// same length in bytes and in UTF-16, so offsets hold.
func standIn(character string) string {
	if len(character) == 1 {
		return " "
	}
	return "\uFFFD"
}

func isForbidden(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0xFFFE || c == 0xFFFF
}
