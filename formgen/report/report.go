// Package report describes a built dataset for people: one offline HTML page,
// its tables as CSV, and its graph as SVG. None of them holds a note's text
// beyond the labels of items and diagnoses.
package report

import (
	"bytes"
	"embed"
	"encoding/xml"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"casebook"
	"casebook/format/table"
	"casebook/formgen"
)

//go:embed *.tmpl
var templateFiles embed.FS

// The page shows a sample of a large corpus; assignments.csv has every note.
const (
	mostNodes         = 400
	mostNotesPerGroup = 100
)

// Files returns the report's files by name.
func Files(d *formgen.Dataset, s *formgen.Summary) (map[string][]byte, error) {
	templates, err := template.New("").Funcs(template.FuncMap{
		"percent": percent, "number": number, "join": strings.Join, "words": words,
	}).ParseFS(templateFiles, "*.tmpl")
	if err != nil {
		return nil, err
	}
	p := newPage(d, s)
	files := map[string][]byte{}
	for _, t := range p.Tables {
		data := table.AppendRow(nil, ',', t.Header...)
		for _, row := range t.Rows {
			data = table.AppendRow(data, ',', row...)
		}
		files[t.File] = data
	}
	var html bytes.Buffer
	svg := bytes.NewBufferString(xml.Header)
	if err := templates.ExecuteTemplate(svg, "graph.svg.tmpl", p.Graph); err != nil {
		return nil, err
	}
	err = templates.ExecuteTemplate(&html, "report.html.tmpl", p)
	files["graph.svg"], files["report.html"] = svg.Bytes(), html.Bytes()
	return files, err
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
func number(x float64) string      { return fmt.Sprintf("%.2f", x) }
func words(name string) string     { return strings.ReplaceAll(name, "_", " ") }

type page struct {
	*formgen.Summary
	Placed     int
	Graph      graph
	Tables     []dataTable
	Forms      []groupView
	Unassigned noteList
}

type groupView struct {
	formgen.GroupSummary
	Color    string
	Sections []sectionView
	Notes    noteList
}

type sectionView struct {
	Name  string
	Items []itemView
}

type itemView struct {
	casebook.Item
	Fills int
}

type noteList struct {
	Shown []noteView
	Total int
}

type noteView struct {
	formgen.Placement
	Final, Earlier []string
}

func newPage(d *formgen.Dataset, s *formgen.Summary) *page {
	p := &page{Summary: s, Placed: s.Notes - s.Unassigned, Tables: []dataTable{cellsTable(s), pairsTable(d), groupsTable(s)}}
	p.Forms = make([]groupView, len(d.Groups))
	lists, colors := map[*formgen.Group]*noteList{nil: &p.Unassigned}, map[*formgen.Group]string{nil: "#ffffff"}
	for i, g := range d.Groups {
		view := &p.Forms[i]
		view.GroupSummary, view.Color = s.Groups[i], groupColor(i)
		lists[g], colors[g] = &view.Notes, view.Color
		for j, item := range g.Form.Items {
			if j == 0 || item.Section != g.Form.Items[j-1].Section {
				view.Sections = append(view.Sections, sectionView{Name: item.Section})
			}
			section := &view.Sections[len(view.Sections)-1]
			section.Items = append(section.Items, itemView{item, g.Fills[j]})
		}
	}
	for i, n := range d.Notes {
		list := lists[n.Group]
		if list.Total++; list.Total <= mostNotesPerGroup {
			final, earlier := d.Diagnoses(n)
			list.Shown = append(list.Shown, noteView{d.Placement(i), final, earlier})
		}
	}
	p.Graph = newGraph(d, p.Forms, colors)
	return p
}

// groupColors stay apart for most kinds of colour vision; each node also bears its group's number.
var groupColors = []string{
	"#7fb2e5", "#f2a541", "#6cc5a1", "#ee8a8a", "#c3a3e0", "#e6d75a",
	"#7ad7e8", "#c9a27e", "#f3a8d3", "#a9c95b", "#a5aeb8", "#8f9bea",
}

func groupColor(i int) string { return groupColors[i%len(groupColors)] }

// graph is the drawing in the SVG's own units.
type graph struct {
	Width, Height, Radius int
	Nodes                 []graphNode
	Lines                 []graphLine
	Legend                []graphNode
	Sampled               bool
}

type graphNode struct {
	X, Y                 int
	Color, Number, Title string
}

type graphLine struct {
	X1, Y1, X2, Y2 int
	Opacity        string
}

func newGraph(d *formgen.Dataset, groups []groupView, colors map[*formgen.Group]string) graph {
	const side, margin, legendWidth, legendLine, longestTitle, largestRadius = 620, 20, 400, 24, 46, 10
	drawing := d.Draw(mostNodes)
	g := graph{
		Width: side + legendWidth, Height: max(side, 2*margin+legendLine*(len(groups)+1)), Sampled: len(drawing.Nodes) < len(d.Notes),
		Radius: min(largestRadius, int(120/math.Sqrt(float64(len(drawing.Nodes))))),
	}
	numberOf := func(id string) string { return id[strings.LastIndexByte(id, '-')+1:] }
	for _, n := range drawing.Nodes {
		final, _ := d.Diagnoses(n.Note)
		node := graphNode{X: margin + int(n.X*(side-2*margin)), Y: margin + int(n.Y*(side-2*margin)), Color: colors[n.Note.Group],
			Title: strings.Join(append([]string{n.Note.ID}, final...), " · ")}
		if n.Note.Group != nil {
			node.Number = numberOf(n.Note.Group.Form.ID)
		}
		g.Nodes = append(g.Nodes, node)
	}
	for _, line := range drawing.Lines {
		a, b := g.Nodes[line.A], g.Nodes[line.B]
		g.Lines = append(g.Lines, graphLine{a.X, a.Y, b.X, b.Y, number(0.04 + 0.8*line.Strength*line.Strength)})
	}
	entry := func(color, number, title string) {
		if letters := []rune(title); len(letters) > longestTitle {
			title = string(letters[:longestTitle-1]) + "…"
		}
		g.Legend = append(g.Legend, graphNode{side + margin, margin + legendLine*len(g.Legend), color, number, title})
	}
	for _, group := range groups {
		entry(group.Color, numberOf(group.ID), fmt.Sprintf("%s (%d)", group.Title, group.Notes.Total))
	}
	if slices.ContainsFunc(d.Notes, func(n *formgen.Note) bool { return n.Group == nil }) {
		entry(colors[nil], "", "unassigned")
	}
	return g
}
