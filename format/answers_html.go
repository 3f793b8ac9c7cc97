package format

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"casebook"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pageSource)) })
)

// htmlPage streams one self-contained page, which has no script and loads nothing.
type htmlPage struct {
	w     io.Writer
	form  formIndex
	index []sheetSummary
}

// The views are what page.html shows.
type (
	sheetSummary struct {
		Anchor, Name, Error string
		Answered, Flagged   int
	}
	sheetView struct {
		sheetSummary
		Items       int
		Lang        string
		Notes       []noteView
		Rows        []rowView
		Unanswered  string
		EmptyNumber int
	}
	noteView struct {
		Caption, Lang string
		Pieces        []piece
	}
	// piece is a stretch of a note. It is evidence if it has an anchor.
	piece struct {
		Text, Anchor, Title string
		Flagged             bool
	}
	rowView struct {
		entry
		Section string // set on the first row of a section
		Quotes  []piece
	}
)

func encodeAnswersHTML(w io.Writer, form *casebook.Form) Encoder[*casebook.Sheet] {
	return &htmlPage{w: w, form: indexForm(form)}
}

func (p *htmlPage) begin() error {
	if len(p.index) > 0 {
		return nil
	}
	return pageTemplate().ExecuteTemplate(p.w, "head", map[string]any{
		"Title": cmp.Or(p.form.Title, p.form.ID),
		"Style": template.CSS(pageStyle),
	})
}

func (p *htmlPage) Encode(sheet *casebook.Sheet) error {
	entries, err := p.form.entries(sheet)
	if err != nil {
		return err
	}
	if err := p.begin(); err != nil {
		return err
	}
	view := sheetView{Items: len(p.form.Items), Lang: p.form.Lang, sheetSummary: sheetSummary{
		Anchor: fmt.Sprint("n", len(p.index)+1), Name: heading(sheet), Error: sheet.Error, Answered: answered(entries)}}
	view.addRows(p.form.Form, entries)
	for i, note := range sheet.Notes {
		view.addNote(note, fmt.Sprintf("%s-%d", view.Anchor, i+1))
	}
	p.index = append(p.index, view.sheetSummary)
	return pageTemplate().ExecuteTemplate(p.w, "sheet", view)
}

func (p *htmlPage) Finish() error {
	if err := p.begin(); err != nil {
		return err
	}
	return pageTemplate().ExecuteTemplate(p.w, "foot", p.index)
}

func (v *sheetView) addRows(form *casebook.Form, entries []entry) {
	shown, section := make([]bool, len(form.Items)), ""
	for _, e := range entries {
		row := rowView{entry: e}
		if e.Item.Section != section {
			section, row.Section = e.Item.Section, cmp.Or(e.Item.Section, "other")
		}
		for _, evidence := range e.Evidence {
			row.Quotes = append(row.Quotes, piece{Text: evidence.Text, Title: evidence.Doc})
		}
		if len(e.Flags) > 0 {
			v.Flagged++
		}
		v.Rows, shown[e.Position] = append(v.Rows, row), true
	}
	var labels []string
	for i, item := range form.Items {
		if !shown[i] {
			labels = append(labels, item.Label)
		}
	}
	v.Unanswered, v.EmptyNumber = strings.Join(labels, " · "), len(labels)
}

// citation ties a range of a note to the quote that points at it.
type citation struct {
	start, end int
	row        *rowView
	quote      *piece
}

// addNote highlights the note's evidence, joining ranges that overlap, and links each quote to its highlight.
func (v *sheetView) addNote(note *casebook.Document, anchor string) {
	var citations []citation
	for i := range v.Rows {
		for j, e := range v.Rows[i].Evidence {
			if e.Doc == note.ID && 0 <= e.Start && e.Start < e.End && e.End <= len(note.Text) {
				citations = append(citations, citation{e.Start, e.End, &v.Rows[i], &v.Rows[i].Quotes[j]})
			}
		}
	}
	slices.SortStableFunc(citations, func(a, b citation) int { return cmp.Compare(a.start, b.start) })
	caption := slices.DeleteFunc([]string{note.ID, note.Meta[casebook.MetaDate], note.Meta[casebook.MetaType]}, func(s string) bool { return s == "" })
	view, done := noteView{Caption: strings.Join(caption, " · "), Lang: note.Lang}, 0
	for len(citations) > 0 {
		start, end := citations[0].start, citations[0].end
		mark := piece{Anchor: fmt.Sprintf("%s-%d", anchor, len(view.Pieces))}
		var titles []string
		for ; len(citations) > 0 && citations[0].start < end; citations = citations[1:] {
			c := citations[0]
			end, c.quote.Anchor = max(end, c.end), mark.Anchor
			mark.Flagged = mark.Flagged || len(c.row.Flags) > 0
			titles = append(titles, c.row.Item.Label+": "+cmp.Or(c.row.Value, "withheld"))
		}
		mark.Text, mark.Title = note.Text[start:end], strings.Join(slices.Compact(titles), "\n")
		view.Pieces, done = append(view.Pieces, piece{Text: note.Text[done:start]}, mark), end
	}
	view.Pieces = append(view.Pieces, piece{Text: note.Text[done:]})
	v.Notes = append(v.Notes, view)
}
