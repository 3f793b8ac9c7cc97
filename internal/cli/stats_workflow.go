package cli

import (
	"iter"
	"slices"

	"casebook"
	"casebook/agree"
	"casebook/stats"
)

// following streams the notes, and counts in flow what became of their suggestions.
// The copies of a note in assigned folders come as one, with the finished work.
func (in *teamInput) following(paths []string, flow *agree.Workflow) iter.Seq2[*casebook.Document, error] {
	return func(yield func(*casebook.Document, error) bool) {
		if !slices.ContainsFunc(paths, agree.IsAssigned) {
			for doc, err := range in.readable(paths) {
				if err == nil {
					flow.AddDocument(doc)
				}
				if !yield(doc, err) {
					return
				}
			}
			return
		}
		team, err := in.read(paths)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, panel := range team.Panels {
			if flow.Add(panel); !yield(panel.Document(), nil) {
				return
			}
		}
	}
}

// withWorkflow is the JSON report, which has the workflow if anything was suggested.
func withWorkflow(report *stats.Report, flow agree.Workflow) any {
	if flow.Made.Annotations == 0 {
		return report
	}
	return struct {
		*stats.Report
		Workflow agree.Workflow `json:"workflow"`
	}{report, flow}
}

func renderWorkflow(p *page, f agree.Workflow) {
	if f.Made.Annotations == 0 {
		return
	}
	line := func(name string, s agree.Stage) []string { return row(name, s.Annotations, s.Tokens) }
	p.table([][]string{
		row("WORKFLOW", "ANNOTATIONS", "TOKENS"),
		line("suggestions made", f.Made),
		line("suggestions handed out", f.Handed),
		line("kept", f.Kept),
		line("corrected", f.Corrected),
		line("rejected", f.Rejected),
		line("in unfinished notes", f.Pending),
		line("newly entered", f.New),
		line("verified or entered", f.Total),
	})
}
