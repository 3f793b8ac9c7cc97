package xmi

import (
	"cmp"
	"strings"

	"casebook"
)

// readRelations reads INCEpTION's relation layers and links, and the binary
// relations of cTAKES. Those that join anything but spans stay in the source.
func (r *reading) readRelations() {
	links := map[*structure]bool{} // true once a span has claimed it
	for _, s := range r.structures {
		if s.kind.treatment == skipped {
			continue
		}
		if _, isLink := s.lookup("target"); isLink && s.get("sofa") == "" {
			links[s] = false
		}
		if from := s.get("Governor"); from != "" {
			r.relate(relationSource{structure: s}, r.annotations[from], r.annotations[s.get("Dependent")], "value", "label")
		}
		if from := r.byID[s.get("arg1")]; from != nil {
			if to := r.byID[s.get("arg2")]; to != nil {
				r.relate(relationSource{structure: s}, r.annotations[from.get("argument")], r.annotations[to.get("argument")], "category")
			}
		}
	}
	if len(links) > 0 {
		// Without a type system "2018" may be a year or a link. INCEpTION names a
		// link's type after its feature, so such features choose first.
		r.readLinks(links, true)
		r.readLinks(links, false)
	}
}

func (r *reading) readLinks(links map[*structure]bool, byName bool) {
	for _, host := range r.spans {
		for _, f := range host.features {
			if isReserved(f.name) {
				continue
			}
			targets := r.resolve(f.value)
			fits := len(targets) > 0
			for _, link := range targets {
				claimed, isLink := links[link]
				fits = fits && isLink && !claimed && (!byName || strings.Contains(strings.ToLower(link.kind.name), strings.ToLower(f.name)))
			}
			if !fits {
				continue
			}
			r.linkFeatures[hostFeature{host, f.name}] = true
			for _, link := range targets {
				links[link] = true
				r.relate(relationSource{link, hostFeature{host, f.name}}, host, r.annotations[link.get("target")], "role")
			}
		}
	}
}

// relate adds a relation whose label is the first of the tags that has a value.
func (r *reading) relate(source relationSource, from, to *structure, tags ...string) {
	i, okFrom := r.spanOf[from]
	j, okTo := r.spanOf[to]
	if !okFrom || !okTo {
		return
	}
	label, holder := cmp.Or(source.name, source.kind.name), ""
	for _, tag := range tags {
		if value := source.get(tag); value != "" && holder == "" {
			label, holder = value, tag
		}
	}
	r.sources = append(r.sources, source)
	r.doc.Relations = append(r.doc.Relations, casebook.Relation{
		ID: source.id, Label: label, From: r.doc.Spans[i].ID, To: r.doc.Spans[j].ID,
		Attrs: r.attrsOf(source.structure, holder, "target", "arg1", "arg2"),
	})
}
