package agree

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"casebook"
)

// document writes the verdicts of the chosen set as a document of one annotator.
func (j *judge) document(panel Panel, verdicts []verdict) *casebook.Document {
	doc := *panel.Doc
	doc.Annotators = []string{ByConsensus}
	doc.Ext = casebook.Ext{}
	maps.Copy(doc.Ext, panel.Doc.Ext)
	var people []string
	for _, work := range panel.Works {
		people = append(people, work.Annotator)
	}
	doc.Ext[ExtAnnotators] = people

	verdicts = slices.DeleteFunc(verdicts, func(v verdict) bool { return j.Set != BothSets && v.set != j.Set })
	slices.SortFunc(verdicts, func(a, b verdict) int { return keyOf(a.span).compare(keyOf(b.span)) })
	for i, v := range verdicts {
		span := j.span(panel.Works, v)
		span.ID = fmt.Sprintf("T%d", i+1)
		doc.Spans = append(doc.Spans, span)
	}
	doc.Relations = j.relations(panel.Works, verdicts, doc.Spans)
	return &doc
}

// span merges what the supporters said of one span.
func (j *judge) span(works []Work, v verdict) casebook.Span {
	span := casebook.Span{
		Label: v.span.Label, Start: v.span.Start, End: v.span.End, Fragments: v.span.Fragments,
		Confidence: j.confidenceOf(works, v), Provenance: casebook.Provenance{By: ByConsensus},
	}
	var supporters []string
	names := map[string]bool{}
	for _, m := range v.backers {
		supporters = append(supporters, works[m.work].Annotator)
		for name := range m.span.Attrs {
			names[name] = !strings.EqualFold(name, attrConfidence)
		}
	}
	span.Ext = casebook.Ext{ExtSupporters: supporters, ExtSet: string(v.set)}
	if v.untouched {
		span.Status, span.Ext[ExtUntouched] = casebook.Suggested, true
		if slices.ContainsFunc(v.backers, func(m mark) bool { return m.span.Status == casebook.Accepted }) {
			span.Status = casebook.Accepted
		}
	}
	for name, merge := range names {
		// An attribute that most supporters left unset stays unset.
		if value := j.elect(works, v.backers, true, func(s casebook.Span) string { return s.Attrs[name] }); merge && value != "" {
			if span.Attrs == nil {
				span.Attrs = casebook.Attrs{}
			}
			span.Attrs[name] = value
		}
	}
	span.Concept = j.elect(works, v.backers, false, func(s casebook.Span) string { return s.Concept })
	span.Note = j.elect(works, v.backers, false, func(s casebook.Span) string { return s.Note })
	return span
}

// elect returns the value that most supporters gave. A tie goes to a stated
// value, and then to the surer and more reliable people.
func (j *judge) elect(works []Work, backers []mark, countEmpty bool, valueOf func(casebook.Span) string) string {
	count, weight := map[string]int{}, map[string]float64{}
	for _, m := range backers {
		if value := valueOf(m.span); value != "" {
			count[value]++
			weight[value] += sureness(m.span) * j.precision[works[m.work].Annotator]
		} else if countEmpty {
			count[""]++
		}
	}
	if len(count) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(count)), func(a, b string) int {
		return cmp.Or(cmp.Compare(count[a], count[b]), cmp.Compare(weight[a], weight[b]))
	})
}

// relations puts each relation to the vote of those who marked both of its ends.
func (j *judge) relations(works []Work, verdicts []verdict, spans []casebook.Span) []casebook.Relation {
	type link struct {
		from, to int
		label    string
	}
	var links []link
	drawn := map[link][]string{}
	attrs := map[link]casebook.Attrs{}
	for w, work := range works {
		merged := mergedSpans(w, verdicts)
		for _, r := range work.Relations {
			from, hasFrom := merged[r.From]
			to, hasTo := merged[r.To]
			l := link{from, to, r.Label}
			if !hasFrom || !hasTo || slices.Contains(drawn[l], work.Annotator) {
				continue
			}
			if drawn[l] == nil {
				links, attrs[l] = append(links, l), r.Attrs
			}
			drawn[l] = append(drawn[l], work.Annotator)
		}
	}
	var relations []casebook.Relation
	for _, l := range links {
		share := float64(len(drawn[l])) / float64(backingBoth(verdicts[l.from], verdicts[l.to]))
		agreed := j.Method == Union || share == 1 || j.Method != Unanimous && share > 0.5
		if !agreed && j.Set == ConsensusSet {
			continue
		}
		relations = append(relations, casebook.Relation{
			ID: fmt.Sprintf("R%d", len(relations)+1), Label: l.label, From: spans[l.from].ID, To: spans[l.to].ID,
			Attrs: attrs[l], Confidence: math.Round(share*1000) / 1000,
			Provenance: casebook.Provenance{By: ByConsensus}, Ext: casebook.Ext{ExtSupporters: drawn[l]},
		})
	}
	return relations
}

// mergedSpans maps the ids of one annotator's spans to the verdicts that they back.
func mergedSpans(work int, verdicts []verdict) map[string]int {
	merged := map[string]int{}
	for i, v := range verdicts {
		for _, m := range v.backers {
			if m.work == work && m.span.ID != "" {
				merged[m.span.ID] = i
			}
		}
	}
	return merged
}

func backingBoth(a, b verdict) int {
	both := 0
	for _, m := range a.backers {
		if slices.ContainsFunc(b.backers, func(o mark) bool { return o.work == m.work }) {
			both++
		}
	}
	return both
}

// Reliability compares one annotator with the consensus, on the documents that
// they shared with somebody. Suggestions that everyone left untouched do not count.
type Reliability struct {
	Annotator string `json:"annotator"`
	Documents int    `json:"documents"`
	// Precision is the share of their spans that back a span of the consensus set.
	Precision Figure `json:"precision"`
	// Recall is the share of the consensus set that they back.
	Recall Figure `json:"recall"`

	marked, right, due, found int
}

// trust is the precision, smoothed so that a few spans prove little.
func (r Reliability) trust() float64 { return (float64(r.right) + 3) / (float64(r.marked) + 4) }

func reliabilities(ballots []ballot, verdicts [][]verdict) []Reliability {
	people := map[string]*Reliability{}
	for i, b := range ballots {
		for w, work := range b.Works {
			if r := entry(people, work.Annotator); len(b.Works) > 1 {
				r.add(w, work, verdicts[i])
			}
		}
	}
	var all []Reliability
	for _, name := range slices.Sorted(maps.Keys(people)) {
		r := *people[name]
		r.Annotator, r.Precision, r.Recall = name, ratio(r.right, r.marked), ratio(r.found, r.due)
		all = append(all, r)
	}
	return all
}

func (r *Reliability) add(w int, work Work, verdicts []verdict) {
	right := map[spanKey]bool{}
	for _, v := range verdicts {
		if v.set != ConsensusSet {
			continue
		}
		r.due++
		if i := slices.IndexFunc(v.backers, func(m mark) bool { return m.work == w }); i >= 0 {
			r.found++
			right[keyOf(v.backers[i].span)] = true
		}
	}
	r.Documents++
	r.marked += len(distinct(work.Spans))
	r.right += len(right)
}
