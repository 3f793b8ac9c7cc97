package formgen

import (
	"fmt"
	"slices"
	"strings"

	"casebook"
	"casebook/internal/parallel"
	"casebook/llm"
)

// section is the items of one kind on one form, by their names in a prompt.
type section struct {
	form, name string
	// open are those of the names that no revision deals with yet.
	names, open []string
	items       map[string]*casebook.Item
}

type modelMerge struct{ Item, Into, Reason string }

// ProposeMerges asks the model which items to merge, leaving out those that known
// revisions deal with. It sees labels only. With an error it returns what it has so far.
func (m *Model) ProposeMerges(forms []Filling, known []Revision) (revisions []Revision, err error) {
	settled, merged := map[string]bool{}, map[string]bool{}
	for _, r := range known {
		settled[r.Item], merged[r.Item] = true, r.Action != Rename && r.Status != Rejected
	}
	sections, done := sectionsOf(forms, settled), 0
	for merges, failure := range parallel.MapN(m.workers(), parallel.Values(sections), m.askMerges) {
		s := sections[done]
		if done++; failure != nil && err == nil {
			err = fmt.Errorf("form %s, %s items: %w", s.form, s.name, failure)
		}
		for _, merge := range merges {
			// An item that is itself merged away is no target, which also rules out circles.
			if item, into := s.items[merge.Item], s.items[merge.Into]; item != into && !settled[item.ID] && !merged[into.ID] {
				settled[item.ID], merged[item.ID] = true, true
				revisions = append(revisions, Revision{
					Status: Proposed, Action: Merge, Item: item.ID, Label: item.Label, To: into.Label,
					Reason: "the language model says: " + strings.Join(strings.Fields(merge.Reason), " "),
				})
			}
		}
	}
	return revisions, err
}

func sectionsOf(forms []Filling, settled map[string]bool) (sections []*section) {
	for _, f := range forms {
		byKind := map[factKind]*section{}
		for i := range f.Form.Items {
			item := &f.Form.Items[i]
			kind, built := kindOfID(item.ID)
			if !built {
				continue
			}
			if byKind[kind] == nil {
				byKind[kind] = &section{form: f.Form.ID, name: itemKinds[kind].prefix, items: map[string]*casebook.Item{}}
				sections = append(sections, byKind[kind])
			}
			if s, name := byKind[kind], llm.OneLine(item.Label); s.items[name] == nil {
				if s.names, s.items[name] = append(s.names, name), item; !settled[item.ID] {
					s.open = append(s.open, name)
				}
			}
		}
	}
	return slices.DeleteFunc(sections, func(s *section) bool { return len(s.names) < 2 })
}

func (m *Model) askMerges(s *section) (merges []modelMerge, err error) {
	const itemsPerCall, tokensPerMerge = 25, 80
	ask := func(open []string) error {
		merge := llm.Object(
			llm.Field{Name: "item", Schema: llm.String(open...)}, llm.Field{Name: "into", Schema: llm.String(s.names...)},
			llm.Field{Name: "reason", Schema: llm.String()})
		return llm.AskJSON(m.Context, m.Client, llm.Request{
			Messages: []llm.Message{
				llm.System(prompts.Text("merging")),
				llm.User(prompts.Text("items", "section", s.name, "all", llm.Quoted(s.names), "open", llm.Quoted(open))),
			},
			Schema: llm.Object(llm.Field{Name: "merges", Schema: llm.List(merge, len(open))}), MaxTokens: tokensPerMerge * (len(open) + 1),
		}, func(reply struct{ Merges []modelMerge }) error {
			merges = append(merges, reply.Merges...)
			return nil
		})
	}
	for open := range slices.Chunk(s.open, itemsPerCall) {
		if err = llm.InHalves(open, ask); err != nil {
			break
		}
	}
	return merges, err
}
