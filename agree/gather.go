package agree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"casebook"
)

// Source is the documents of one file or folder.
type Source struct {
	// Name is the annotator of documents that name none.
	Name string
	// Path tells sources of the same name apart.
	Path string
	// Personal says that all in the source is the work of Name, whomever its documents name.
	Personal bool
	Docs     []*casebook.Document
	// Unfinished holds the ids of documents that the source's owner has not finished.
	Unfinished map[string]bool
	// Handed holds, by document id, the suggestions that the owner started from, if that is known.
	Handed map[string][]casebook.Span
}

// Team is the work of several annotators, matched by document id.
type Team struct {
	// Panels are in order of first appearance. That of a document which nobody finished has no works.
	Panels []Panel
	// Unfinished counts, by annotator, the documents that they have but did not finish.
	Unfinished map[string]int
}

var errNoOwner = errors.New(`several annotators share the document, but a span does not say whose it is: set its "by"`)

// Gather sorts the sources' spans by annotator. Only people who finished a
// document are on its panel: those in its Annotators or, in a source without
// such lists, whoever its spans name.
func Gather(sources []Source) (*Team, error) {
	g := gatherer{team: Team{Unfinished: map[string]int{}}, index: map[string]int{}}
	owners := ownersOf(sources)
	for i, source := range sources {
		listed := slices.ContainsFunc(source.Docs, func(d *casebook.Document) bool { return len(d.Annotators) > 0 })
		for _, doc := range source.Docs {
			if err := g.add(source, owners[i], listed, doc); err != nil {
				return nil, &casebook.NoteError{ID: doc.ID, Where: source.Path, Err: err}
			}
		}
	}
	for _, panel := range g.team.Panels {
		slices.SortFunc(panel.Works, func(a, b Work) int { return cmp.Compare(a.Annotator, b.Annotator) })
	}
	return &g.team, nil
}

// ownersOf names the one person behind each source, or nobody where it holds
// several people's work. Copies of a document that all name the same person
// were made from one file, and are told apart by their sources' names.
func ownersOf(sources []Source) []string {
	owners := make([]string, len(sources))
	for i, source := range sources {
		people := map[string]bool{}
		for _, doc := range source.Docs {
			for _, person := range slices.Concat(doc.Annotators, authors(doc)) {
				people[person] = true
			}
		}
		if named := slices.Collect(maps.Keys(people)); source.Personal || len(named) == 0 {
			owners[i] = source.Name
		} else if len(named) == 1 {
			owners[i] = named[0]
		}
	}
	for _, i := range clashes(sources, owners) {
		owners[i] = sources[i].Name
	}
	for _, i := range clashes(sources, owners) {
		owners[i] = sources[i].Path
	}
	return owners
}

// clashes lists the sources that share a document with another of the same owner.
func clashes(sources []Source, owners []string) []int {
	holders, clashing := map[[2]string]int{}, map[int]bool{}
	for i, source := range sources {
		for _, doc := range source.Docs {
			key := [2]string{owners[i], doc.ID}
			if first, found := holders[key]; found && first != i && owners[i] != "" {
				clashing[first], clashing[i] = true, true
			}
			holders[key] = i
		}
	}
	return slices.Collect(maps.Keys(clashing))
}

// authors lists the people whom a document's spans name.
func authors(doc *casebook.Document) []string {
	people := map[string]bool{}
	for _, span := range doc.Spans {
		// In one person's copy, a suggestion that was decided in place may still name its machine.
		inPlace := len(doc.Annotators) == 1 && span.Status != "" && span.Origin == ""
		if span.By != "" && span.Status != casebook.Suggested && !inPlace {
			people[span.By] = true
		}
	}
	return slices.Sorted(maps.Keys(people))
}

type gatherer struct {
	team  Team
	index map[string]int
}

func (g *gatherer) add(source Source, owner string, listed bool, doc *casebook.Document) error {
	panel, err := g.panelOf(doc)
	if err != nil {
		return err
	}
	for _, span := range doc.Spans {
		if span.Status == casebook.Suggested {
			panel.Offered = append(panel.Offered, span)
		}
	}
	if owner != "" && source.Unfinished[doc.ID] {
		g.team.Unfinished[owner]++
		panel.Pending = append(panel.Pending, Work{Annotator: owner, Handed: source.Handed[doc.ID]})
		return nil
	}
	works, err := g.worksOf(source, owner, listed, doc)
	if err != nil {
		return err
	}
	for _, work := range works {
		if slices.ContainsFunc(panel.Works, func(w Work) bool { return w.Annotator == work.Annotator }) {
			return fmt.Errorf("annotator %q has the document twice", work.Annotator)
		}
		panel.Works = append(panel.Works, work)
	}
	return nil
}

func (g *gatherer) panelOf(doc *casebook.Document) (*Panel, error) {
	i, found := g.index[doc.ID]
	if !found {
		bare := *doc
		bare.Spans, bare.Relations, bare.Annotators = nil, nil, nil
		i, g.index[doc.ID] = len(g.team.Panels), len(g.team.Panels)
		g.team.Panels = append(g.team.Panels, Panel{Doc: &bare})
	}
	if panel := &g.team.Panels[i]; panel.Doc.Text == doc.Text {
		return panel, nil
	}
	return nil, errors.New("its text differs from that in another annotator's copy, so the spans cannot be compared")
}

func (g *gatherer) worksOf(source Source, owner string, listed bool, doc *casebook.Document) ([]Work, error) {
	if owner != "" {
		if listed && !source.Personal && len(doc.Annotators) == 0 {
			g.team.Unfinished[owner]++
			return nil, nil
		}
		work := workOf(doc, owner, true)
		if handed, known := source.Handed[doc.ID]; known {
			work.Handed = handed
		}
		return []Work{work}, nil
	}
	finishers, marked := slices.Compact(slices.Sorted(slices.Values(doc.Annotators))), authors(doc)
	if !listed {
		finishers = marked
	}
	for _, person := range marked {
		if !slices.Contains(finishers, person) {
			g.team.Unfinished[person]++
		}
	}
	alone := len(finishers) == 1 && (len(marked) == 0 || slices.Equal(finishers, marked))
	ownerless := func(s casebook.Span) bool { return s.By == "" && s.Status != casebook.Suggested }
	if len(finishers) > 0 && !alone && slices.ContainsFunc(doc.Spans, ownerless) {
		return nil, errNoOwner
	}
	works := make([]Work, len(finishers))
	for i, person := range finishers {
		works[i] = workOf(doc, person, alone)
	}
	return works, nil
}
