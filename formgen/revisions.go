package formgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"casebook/format"
	"casebook/format/source"
	"casebook/format/table"
)

// Revision is one change to an item, on every form that has it.
type Revision struct {
	// Status is [Proposed], [Accepted] or [Rejected]. Only accepted revisions are applied.
	Status string `json:"status"`
	// Action is [Merge], [Drop] or [Rename].
	Action string `json:"action"`
	Item   string `json:"item"`
	// Label finds the item if its id has changed since.
	Label string `json:"label,omitempty" yaml:"label,omitempty"`
	// To is the new label, or the label or id of the item to merge into, which need not exist yet.
	To     string `json:"to,omitempty" yaml:"to,omitempty"`
	Reason string `json:"reason,omitempty" yaml:"reason,omitempty"`
	// Comment is for the person who decides.
	Comment string `json:"comment,omitempty" yaml:"comment,omitempty"`
}

// The statuses and actions of a revision.
const (
	Proposed = "proposed"
	Accepted = "accepted"
	Rejected = "rejected"

	Merge  = "merge"
	Drop   = "drop"
	Rename = "rename"
)

const revisionsVersion = 1

type revisionsFile struct {
	Version   int        `json:"version"`
	Revisions []Revision `json:"revisions"`
}

var revisionColumns = []string{"status", "action", "item", "label", "to", "reason", "comment"}

func (r *Revision) cells() []*string {
	return []*string{&r.Status, &r.Action, &r.Item, &r.Label, &r.To, &r.Reason, &r.Comment}
}

func isTable(path string) bool {
	return source.Extension(path) == ".csv" || source.Extension(path) == ".tsv"
}

// ReadRevisions reads a file of revisions: YAML or JSON, or a table if it is named .csv or .tsv.
func ReadRevisions(path, encoding string) (revisions []Revision, err error) {
	file, err := source.Open(path, source.Options{Encoding: encoding})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if isTable(path) {
		isHeader := func(h table.Header) bool {
			return h.Find("status") >= 0 && h.Find("action") >= 0 && h.Find("item") >= 0
		}
		err = eachRow(file, isHeader, "status, action and item", func(header table.Header, row []string) error {
			var r Revision
			for i, cell := range r.cells() {
				*cell = table.Unguard(table.Cell(row, header.Find(revisionColumns[i])))
			}
			revisions = append(revisions, r)
			return nil
		})
	} else {
		revisions, err = decodeRevisions(file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	for i := range revisions {
		if err := revisions[i].tidy(); err != nil {
			return nil, fmt.Errorf("%s: revision %d (%s): %w", path, i+1, revisions[i].Item, err)
		}
	}
	return revisions, nil
}

func decodeRevisions(file *source.File) ([]Revision, error) {
	content, err := file.Text()
	if err != nil {
		return nil, err
	}
	var all revisionsFile
	if err := decodeYAML([]byte(content), &all); err != nil {
		return nil, err
	}
	if all.Version > revisionsVersion {
		return nil, fmt.Errorf("version %d is from a newer Casebook", all.Version)
	}
	return all.Revisions, nil
}

// tidy forgives case, spaces and "accept" for "accepted", and refuses what it cannot understand.
func (r *Revision) tidy() error {
	for _, cell := range r.cells() {
		*cell = strings.TrimSpace(*cell)
	}
	r.Action, r.Status = strings.ToLower(r.Action), cmp.Or(strings.ToLower(r.Status), Proposed)
	if r.Status+"ed" == Accepted || r.Status+"ed" == Rejected {
		r.Status += "ed"
	}
	_, knownKind := kindOfID(r.Item)
	switch {
	case !slices.Contains([]string{Proposed, Accepted, Rejected}, r.Status):
		return fmt.Errorf("unknown status %q; write %s, %s or %s", r.Status, Accepted, Rejected, Proposed)
	case !slices.Contains([]string{Merge, Drop, Rename}, r.Action):
		return fmt.Errorf("unknown action %q; write %s, %s or %s", r.Action, Merge, Drop, Rename)
	case !knownKind:
		return fmt.Errorf(`"item" must be an id from a form.json, such as history_fever`)
	case r.To == "" && r.Action != Drop:
		return fmt.Errorf(`%s needs "to"`, r.Action)
	}
	return nil
}

const revisionsHeading = `# Change a status to accepted or rejected, edit "to", or add revisions of your own.
# Then apply the accepted ones: casebook form build ... --revisions THIS_FILE
`

// EncodeRevisions returns the content of the file at path, in the format that its name suggests.
func EncodeRevisions(path string, revisions []Revision) ([]byte, error) {
	all := revisionsFile{revisionsVersion, revisions}
	switch {
	case source.Extension(path) == ".json":
		return format.MarshalReport(all)
	case !isTable(path):
		data, err := yaml.Marshal(all)
		return append([]byte(revisionsHeading), data...), err
	}
	delimiter := byte(',')
	if source.Extension(path) == ".tsv" {
		delimiter = '\t'
	}
	data := table.AppendRow([]byte("\uFEFF"), delimiter, revisionColumns...) // the mark tells Excel that it is UTF-8
	for _, r := range revisions {
		data = table.AppendRow(data, delimiter, r.Status, r.Action, r.Item, r.Label, r.To, r.Reason, r.Comment)
	}
	return data, nil
}

// AppendRevisions returns the content of a file of revisions with more at its
// end. YAML is added to as text, so that a person's comments stay.
func AppendRevisions(path string, content []byte, old, more []Revision) ([]byte, error) {
	if !isTable(path) && source.Extension(path) != ".json" && len(more) > 0 {
		tail, err := yaml.Marshal(more)
		if err != nil {
			return nil, err
		}
		// An editor may have indented the list.
		for _, indent := range []string{"", "  ", "    "} {
			joined := strings.TrimRight(string(content), "\r\n") + strings.ReplaceAll("\n"+strings.TrimSpace(string(tail)), "\n", "\n"+indent) + "\n"
			var all revisionsFile
			if decodeYAML([]byte(joined), &all) == nil && len(all.Revisions) == len(old)+len(more) {
				return []byte(joined), nil
			}
		}
	}
	return EncodeRevisions(path, slices.Concat(old, more))
}

// revise applies the accepted revisions. Renames come first, so that a merge may name an item by either label.
func (c *catalog) revise(revisions []Revision, d *Dataset) {
	applied, waiting := 0, 0
	labels := map[entryKey]*entry{} // by the stems of a new label
	for _, renames := range []bool{true, false} {
		for _, r := range revisions {
			if (r.Action == Rename) != renames {
				continue
			}
			if r.Status == Proposed {
				waiting++
			}
			if r.Status != Accepted {
				continue
			}
			if problem := c.apply(r, labels); problem != "" {
				d.warn("revision not applied: %s %s: %s", r.Action, r.Item, problem)
			} else {
				applied++
			}
		}
	}
	if d.revised = applied; len(revisions) > 0 {
		d.remark("%d revisions were applied; %d still wait for a decision.", applied, waiting)
	}
}

func (c *catalog) apply(r Revision, labels map[entryKey]*entry) (problem string) {
	kind, _ := kindOfID(r.Item)
	e := c.byID[r.Item]
	// An id that only a number sets apart may have passed to another item.
	if labelled, _ := c.find(kind, r.Label); labelled != nil && (e == nil || e.label != r.Label && strings.HasPrefix(labelled.id, strings.TrimRight(r.Item, "_0123456789"))) {
		e = labelled
	}
	if e == nil {
		return "the corpus has no such item"
	}
	named, key := c.find(kind, r.To)
	newLabel := entryKey{kind, termKey{stem: c.of(r.To, c.lang, "", itemKinds[kind].kinds).stem}}
	switch r.Action {
	case Drop:
		e.dropped = true
	case Rename:
		e.label, labels[newLabel] = r.To, e
		e.redefined = key.concept != e.concept && key.concept != nil
		if named != nil && named != e && named.final() != e { // two items would have the same label
			return c.merge(named, e)
		}
	case Merge:
		target := cmp.Or(c.byID[r.To], labels[newLabel], named)
		if _, isID := kindOfID(r.To); target == nil && isID && strings.Contains(r.To, "_") {
			return "the corpus has no item " + r.To
		}
		if target == nil {
			target = c.newEntry(key)
			target.label, target.head, target.areas = r.To, key.concept, e.areas
			c.identify(target)
		}
		return c.merge(e, target)
	}
	return ""
}

// find returns the entry that a label names, if any, and its key.
func (c *catalog) find(kind factKind, label string) (*entry, entryKey) {
	t := c.of(label, c.lang, "", itemKinds[kind].kinds)
	key := entryKey{kind, c.keyOf(t)}
	if known, ok := c.byStem[t.stem]; ok && t.concept == nil {
		key.termKey = known
	}
	return c.entries[key], key
}

func (c *catalog) merge(e, target *entry) (problem string) {
	if e.kind != target.kind {
		return "it cannot be merged into " + target.id + ", which asks another kind of question"
	}
	for t := target; t != nil; t = t.into {
		if t == e {
			return "that would merge it into itself"
		}
	}
	if e.into != nil {
		return "an earlier revision merged it into " + e.into.id
	}
	e.into = target
	for t := target; t != nil; t = t.into {
		t.absorbed = append(append(t.absorbed, e), e.absorbed...)
	}
	return ""
}
