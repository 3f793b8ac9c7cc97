package labelstudio

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/text"
)

// extKey holds, in a document's Ext, the results that are no span: choices for the whole task, and regions without a place.
const extKey = "label_studio"

// regions adds results to a document.
type regions struct {
	doc *casebook.Document
	// readings are the ways in which versions of Label Studio count offsets.
	readings []func(offset int) (int, bool)
	ids      field.Names
	unplaced int
}

func newRegions(doc *casebook.Document) *regions {
	r := &regions{doc: doc, ids: field.Names{}}
	for _, unit := range []text.Unit{text.CodePoints, text.UTF16} {
		r.readings = append(r.readings, text.NewOffsets(doc.Text, unit).ToBytes)
	}
	if strings.Contains(doc.Text, "\r\n") { // a browser makes CRLF one character
		folded := strings.ReplaceAll(doc.Text, "\r\n", "\n")
		var returns []int // where, in folded, each was taken out
		for i := range len(doc.Text) - 1 {
			if doc.Text[i:i+2] == "\r\n" {
				returns = append(returns, i-len(returns))
			}
		}
		for _, unit := range []text.Unit{text.CodePoints, text.UTF16} {
			offsets := text.NewOffsets(folded, unit)
			r.readings = append(r.readings, func(offset int) (int, bool) {
				at, ok := offsets.ToBytes(offset)
				before, _ := slices.BinarySearch(returns, at)
				return at + before, ok
			})
		}
	}
	return r
}

func texts(value any) (list []string) {
	values, _ := value.([]any)
	for _, value := range values {
		if path, nested := value.([]any); nested { // a taxonomy
			list = append(list, strings.Join(texts(path), "/"))
		} else if s := field.Scalar(value); s != "" && !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}

// add takes the results of one annotation. Those that share an id are one region.
func (r *regions) add(results []object, by casebook.Provenance) {
	spans := map[string][]int{} // of each region
	var rest []object
	for _, result := range results {
		value, _ := result["value"].(object)
		labels := slices.Concat(texts(value["labels"]), texts(value["hypertextlabels"]))
		start, end, placed := r.place(value)
		if len(labels) == 0 || !placed {
			if rest = append(rest, result); len(labels) > 0 {
				r.unplaced++
			}
			continue
		}
		id := field.Scalar(result["id"])
		meta, _ := result["meta"].(object)
		score, _ := result["score"].(float64)
		for _, label := range labels {
			spans[id] = append(spans[id], len(r.doc.Spans))
			r.doc.Spans = append(r.doc.Spans, casebook.Span{ID: r.ids.Take(cmp.Or(id, "s"+strconv.Itoa(len(r.doc.Spans)+1))), Label: label,
				Start: start, End: end, Confidence: score, Note: strings.Join(texts(meta["text"]), "\n"), Provenance: by})
		}
	}
	delete(spans, "")
	for _, result := range rest {
		if !r.relate(result, spans, by) && !r.describe(result, spans[field.Scalar(result["id"])]) {
			kept, _ := r.doc.Ext[extKey].([]any)
			r.doc.Ext[extKey] = append(kept, object{"by": by.By, "result": result})
		}
	}
}

// place finds the reading of a region's offsets that gives its quote.
func (r *regions) place(value object) (start, end int, ok bool) {
	from, errFrom := strconv.Atoi(field.Scalar(value["start"]))
	to, errTo := strconv.Atoi(field.Scalar(value["end"]))
	if errFrom != nil || errTo != nil {
		return 0, 0, false
	}
	quote, quoted := value["text"].(string)
	words := func(s string) []string { return strings.Fields(strings.ReplaceAll(s, `\n`, " ")) }
	for _, same := range []func(string) bool{
		func(found string) bool { return !quoted || found == quote },
		func(found string) bool { return slices.Equal(words(found), words(quote)) },
	} {
		for _, reading := range r.readings {
			start, startOK := reading(from)
			end, endOK := reading(to)
			if startOK && endOK && start <= end && same(r.doc.Text[start:end]) {
				return start, end, true
			}
		}
	}
	return 0, 0, false
}

func (r *regions) relate(result object, spans map[string][]int, by casebook.Provenance) bool {
	from, to := spans[field.Scalar(result["from_id"])], spans[field.Scalar(result["to_id"])]
	if from == nil || to == nil {
		return false
	}
	if result["direction"] == "left" {
		from, to = to, from
	}
	labels := texts(result["labels"])
	if len(labels) == 0 {
		labels = []string{"relation"}
	}
	for _, label := range labels {
		relation := casebook.Relation{Label: label, From: r.doc.Spans[from[0]].ID, To: r.doc.Spans[to[0]].ID, Provenance: by}
		if result["direction"] == "bi" {
			relation.Attrs = casebook.Attrs{"direction": "bi"}
		}
		r.doc.Relations = append(r.doc.Relations, relation)
	}
	return true
}

// describe makes a region's choices, text or number an attribute of its spans.
func (r *regions) describe(result object, spans []int) bool {
	value, _ := result["value"].(object)
	said := cmp.Or(strings.Join(slices.Concat(texts(value["choices"]), texts(value["taxonomy"]), texts(value["text"])), "; "),
		field.Scalar(value["number"]), field.Scalar(value["rating"]), field.Scalar(value["datetime"]))
	if said == "" {
		return false
	}
	for _, at := range spans {
		span := &r.doc.Spans[at]
		if span.Attrs == nil {
			span.Attrs = casebook.Attrs{}
		}
		span.Attrs[cmp.Or(field.Scalar(result["from_name"]), "value")] = said
	}
	return len(spans) > 0
}
