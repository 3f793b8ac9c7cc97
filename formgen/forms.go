package formgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/formgen/internal/cluster"
	"casebook/text"
	"casebook/vocab"
)

// Group is a set of similar notes and the form that they share.
type Group struct {
	Form  casebook.Form
	Notes []*Note
	// Fills is parallel to the form's items, and counts the notes that fill each.
	Fills []int
	// TestOnly and Rare count the items left out: history that only test notes fill, and those past the limit.
	TestOnly, Rare int

	names     *catalog
	positions map[*entry]int
}

func (d *Dataset) makeForms(maxItems int) {
	for _, n := range d.Notes {
		for i := range n.facts {
			if e := d.names.entryOf(&n.facts[i]); e != nil && !n.Test {
				e.training[n.facts[i].term] = true
			}
		}
	}
	testOnly, rare := 0, 0
	for _, members := range d.grouping.groups.Members() {
		g := &Group{names: d.names}
		for _, i := range members {
			g.Notes = append(g.Notes, d.Notes[i])
		}
		if g.chooseItems(maxItems); len(g.Form.Items) == 0 {
			for _, i := range members {
				d.grouping.groups[i] = cluster.Outlier
			}
			continue
		}
		d.Groups = append(d.Groups, g)
		g.Form.ID, g.Form.Lang, g.Form.Title = fmt.Sprintf("group-%d", len(d.Groups)), d.Lang, d.title(members)
		for _, n := range g.Notes {
			n.Group = g
		}
		testOnly, rare = testOnly+g.TestOnly, rare+g.Rare
	}
	d.grouping.groups.Renumber()
	if testOnly > 0 {
		d.remark("%d history items that only test notes fill were left out, as in the paper.", testOnly)
	}
	if rare > 0 {
		d.remark("The %d rarest items were left out to keep each form to %d items.", rare, maxItems)
	}
}

// fills calls visit for each entry that a fact answers: its own and, for an
// affirmed condition, those that it is a kind of. Vomiting answers
// "gastrointestinal disorder", but its absence does not.
func (c *catalog) fills(f *fact, visit func(e *entry, own bool)) {
	e := c.entryOf(f)
	denied := f.polarity == negative
	if e == nil || !f.ofPatient() || f.kind == drugFact && !f.affirmed() {
		return
	}
	target := e.final()
	if target != nil && (!denied || f.kind == resultFact || !e.isNarrower()) {
		visit(target, true)
	}
	if e.head == nil || denied || f.kind != conditionFact && f.kind != procedureFact {
		return
	}
	broader := func(concept *vocab.Concept) {
		if b := c.entries[entryKey{f.kind, termKey{concept: concept}}].final(); b != nil && b != target && !isRoot(concept) && (b.concept == nil || concept.IsA(b.concept)) {
			visit(b, false)
		}
	}
	broader(e.head)
	for _, concept := range e.head.Ancestors() {
		if concept.Kind != vocab.Disease || e.head.Kind == vocab.Disease { // palpitations do not prove heart disease
			broader(concept)
		}
	}
}

// use is how a group's notes fill one entry.
type use struct {
	notes, trainingNotes int
	named                bool // by some note, rather than only implied by something narrower
	measured             bool // some result has a digit
	last                 *Note
}

func (g *Group) uses() map[*entry]*use {
	uses := map[*entry]*use{}
	for _, n := range g.Notes {
		for i := range n.facts {
			f := &n.facts[i]
			g.names.fills(f, func(e *entry, own bool) {
				u := uses[e]
				if u == nil {
					u = &use{}
					uses[e] = u
				}
				u.named = u.named || own
				u.measured = u.measured || f.kind == resultFact && strings.ContainsAny(f.value.in(n.Text), "0123456789")
				if u.last != n {
					u.notes, u.last = u.notes+1, n
					if !n.Test {
						u.trainingNotes++
					}
				}
			})
		}
	}
	return uses
}

// chooseItems joins the items of all the group's notes, commonest first within each area.
func (g *Group) chooseItems(maxItems int) {
	uses := g.uses()
	var entries []*entry
	for e, u := range uses {
		switch {
		case !u.named:
		case e.kind == conditionFact && u.trainingNotes == 0:
			g.TestOnly++
		default:
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(uses[b].notes-uses[a].notes, compareTrueFirst(a.kind == diagnosisFact, b.kind == diagnosisFact),
			compareTrueFirst(a.concept != nil || uses[a].measured, b.concept != nil || uses[b].measured), b.facts-a.facts, a.order-b.order)
	})
	g.Rare = max(0, len(entries)-maxItems)
	entries = entries[:len(entries)-g.Rare]
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.area(), b.area()), cmp.Compare(a.kind, b.kind), uses[b].notes-uses[a].notes, strings.Compare(text.Fold(a.label), text.Fold(b.label)))
	})
	g.positions = make(map[*entry]int, len(entries))
	for position, e := range entries {
		g.Form.Items, g.Fills, g.positions[e] = append(g.Form.Items, e.item()), append(g.Fills, uses[e].notes), position
	}
}

// title names what sets a group's diagnoses apart: the classes that most of its notes share and the rest lack.
func (d *Dataset) title(members []int) string {
	const mostNames = 3
	points, terms := d.grouping.points, d.grouping.terms
	everywhere := d.grouping.diagnosedBy
	var names []string
	for left := slices.Clone(members); len(left) > 0 && len(names) < mostNames; {
		counts := map[int32]int{}
		for _, i := range left {
			for _, key := range points[i].diagnosed {
				if c := terms[key].concept; c != nil && c.Kind != vocab.Modifier {
					counts[key]++
				}
			}
		}
		merit := func(key int32) float64 {
			value := float64(counts[key]*counts[key]) / float64(everywhere[key]+len(members))
			if c := terms[key].concept; c.Kind != vocab.Disease && c.Covers == nil {
				value *= 0.6 // a class of disease reads better than a site or "lesion"
			}
			return value
		}
		keys := slices.SortedFunc(maps.Keys(counts), func(a, b int32) int {
			return cmp.Or(cmp.Compare(merit(b), merit(a)), len(terms[b].concept.Ancestors())-len(terms[a].concept.Ancestors()), cmp.Compare(a, b))
		})
		if len(keys) == 0 || len(names) > 0 && counts[keys[0]] < max(2, len(members)/8) {
			break
		}
		names = append(names, d.names.nameOf(terms[keys[0]].concept))
		left = slices.DeleteFunc(left, func(i int) bool { return slices.Contains(points[i].diagnosed, keys[0]) })
	}
	for _, i := range members {
		if len(names) == 0 { // the vocabulary knows none of the diagnoses
			names, _ = d.Diagnoses(d.Notes[i])
		}
	}
	return strings.Join(names, "; ")
}

func (c *catalog) nameOf(concept *vocab.Concept) string {
	return cmp.Or(c.preferred(concept, c.lang), concept.Name)
}
