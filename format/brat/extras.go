package brat

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"casebook"
)

const extrasVersion = 1

// extras is what standoff has no place for, such as a note's language or a
// span's confidence. It is saved beside the files. Annotators go on to edit the
// .ann file, so an annotation is restored only if it still reads as it was written.
type extras struct {
	Version    int           `json:"version"`
	ID         string        `json:"id,omitempty"`
	Lang       string        `json:"lang,omitempty"`
	Meta       casebook.Meta `json:"meta,omitempty"`
	Annotators []string      `json:"annotators,omitempty"`
	Ext        casebook.Ext  `json:"ext,omitempty"`
	// Text is the digest of the note; the byte offsets below hold only for that text.
	Text      string                        `json:"text"`
	Spans     []original[casebook.Span]     `json:"spans,omitempty"`
	Relations []original[casebook.Relation] `json:"relations,omitempty"`
}

// original is an annotation that does not read back from the .ann file as it was.
type original[T any] struct {
	// Reads is the digest of how it does read back; empty if the file leaves it out.
	Reads string `json:"reads,omitempty"`
	// InFile is its brat id.
	InFile string `json:"id,omitempty"`
	Was    T      `json:"was"`
}

func digest(value any) string {
	data, _ := json.Marshal(value) // spans and relations without Ext always marshal
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func foreign(ext casebook.Ext) (kept casebook.Ext) {
	for key, value := range ext {
		if !strings.HasPrefix(key, extPrefix) {
			setExt(&kept, key, value)
		}
	}
	return kept
}

func bareSpan(s casebook.Span) casebook.Span { s.Ext = foreign(s.Ext); return s }

func bareRelation(r casebook.Relation) casebook.Relation { r.Ext = foreign(r.Ext); return r }

// extrasOf compares a document with how its .ann file reads back. It returns
// nil if the file, saved under stem in the annotator's folder, says it all.
func extrasOf(r *renderer, stem, annotator string) ([]byte, error) {
	doc := r.doc
	back := &casebook.Document{Text: doc.Text}
	if _, err := Parse(back, r.out.String()); err != nil {
		return nil, fmt.Errorf("its annotations do not fit brat: %w", err)
	}
	x := extras{Lang: doc.Lang, Meta: doc.Meta, Ext: foreign(doc.Ext)}
	if doc.ID != stem {
		x.ID = doc.ID
	}
	if annotator == "" {
		x.Annotators = doc.Annotators
	}
	spans := make(map[string]*casebook.Span, len(back.Spans))
	for i := range back.Spans {
		spans[back.Spans[i].ID] = &back.Spans[i]
	}
	for i, s := range doc.Spans {
		written := spans[r.spanIDs[i]]
		if written == nil {
			x.Spans = append(x.Spans, original[casebook.Span]{Was: s})
			continue
		}
		read := bareSpan(*written)
		signed := read
		if signed.By = annotator; !reflect.DeepEqual(signed, bareSpan(s)) {
			x.Spans = append(x.Spans, original[casebook.Span]{digest(read), read.ID, s})
		}
	}
	x.Relations = changedRelations(r, back, annotator)
	if x.ID == "" && x.Lang == "" && len(x.Meta)+len(x.Annotators)+len(x.Ext)+len(x.Spans)+len(x.Relations) == 0 {
		return nil, nil
	}
	x.Version, x.Text = extrasVersion, digest(doc.Text)
	return json.Marshal(x)
}

func changedRelations(r *renderer, back *casebook.Document, annotator string) []original[casebook.Relation] {
	inFile := make(map[string]string, len(r.doc.Spans))
	for i, s := range r.doc.Spans {
		inFile[s.ID] = r.spanIDs[i]
	}
	type key struct{ id, label, from, to string }
	places := make(map[key]int, len(back.Relations))
	for i, rel := range back.Relations {
		places[key{rel.ID, rel.Label, rel.From, rel.To}] = i
	}
	var changed []original[casebook.Relation]
	for i, rel := range r.doc.Relations {
		place, written := places[key{r.relationIDs[i], Name(rel.Label), inFile[rel.From], inFile[rel.To]}]
		if !written || rel.Status == casebook.Rejected {
			changed = append(changed, original[casebook.Relation]{Was: rel})
			continue
		}
		read := bareRelation(back.Relations[place])
		signed := read
		signed.From, signed.To, signed.By = rel.From, rel.To, annotator
		if !reflect.DeepEqual(signed, bareRelation(rel)) {
			changed = append(changed, original[casebook.Relation]{digest(read), read.ID, rel})
		}
	}
	return changed
}

// restore adds saved extras to a document that has just been parsed.
func restore(doc *casebook.Document, saved []byte) error {
	var x extras
	if err := json.Unmarshal(saved, &x); err != nil {
		return err
	}
	if x.Version > extrasVersion {
		return fmt.Errorf("version %d is from a newer Casebook", x.Version)
	}
	doc.ID, doc.Lang, doc.Meta, doc.Annotators = cmp.Or(x.ID, doc.ID), x.Lang, x.Meta, x.Annotators
	if x.Text != digest(doc.Text) {
		return nil
	}
	if x.Ext != nil {
		maps.Copy(x.Ext, doc.Ext)
		doc.Ext = x.Ext
	}
	relations := byDigest(x.Relations)
	var fresh []int
	for i, rel := range doc.Relations {
		if was, ok := relations[digest(bareRelation(rel))]; ok {
			doc.Relations[i] = was
		} else {
			fresh = append(fresh, i)
		}
	}
	renamed, rewired := restoreSpans(doc, x.Spans)
	for i := range doc.Relations {
		names, rel := rewired, &doc.Relations[i]
		if _, isFresh := slices.BinarySearch(fresh, i); isFresh {
			names = renamed
		}
		rel.From, rel.To = cmp.Or(names[rel.From], rel.From), cmp.Or(names[rel.To], rel.To)
	}
	present := map[string]bool{}
	for _, s := range doc.Spans {
		present[s.ID] = true
	}
	for _, o := range x.Relations {
		if o.Reads == "" && present[o.Was.From] && present[o.Was.To] {
			doc.Relations = append(doc.Relations, o.Was)
		}
	}
	return nil
}

func byDigest[T any](originals []original[T]) map[string]T {
	found := make(map[string]T, len(originals))
	for _, o := range originals {
		found[o.Reads] = o.Was
	}
	return found
}

// restoreSpans returns the new id of each span of the file that was restored,
// and the id in the file of each original span that has since been edited.
func restoreSpans(doc *casebook.Document, originals []original[casebook.Span]) (renamed, rewired map[string]string) {
	renamed, rewired = map[string]string{}, map[string]string{}
	unchanged := byDigest(originals)
	inFile := map[string]bool{}
	for _, s := range doc.Spans {
		inFile[s.ID] = true
	}
	for _, o := range originals {
		rewired[o.Was.ID] = o.InFile
	}
	for i, s := range doc.Spans {
		if was, ok := unchanged[digest(bareSpan(s))]; ok && within(was, doc.Text) {
			doc.Spans[i], renamed[s.ID] = was, was.ID
			delete(rewired, was.ID)
		}
	}
	for _, o := range originals {
		if o.Reads == "" && within(o.Was, doc.Text) {
			if inFile[o.Was.ID] {
				o.Was.ID += "-rejected" // an annotator has since used its id
			}
			doc.Spans = append(doc.Spans, o.Was)
		}
	}
	return renamed, rewired
}

func within(s casebook.Span, text string) bool {
	outside := func(part [2]int) bool { return part[0] < 0 || part[0] > part[1] || part[1] > len(text) }
	return !outside([2]int{s.Start, s.End}) && !slices.ContainsFunc(s.Fragments, outside)
}
