package augment

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"casebook"
	"casebook/format/source"
	"casebook/format/table"
	"casebook/text"
)

// Rule corrects a mistake that a tagger keeps making.
type Rule struct {
	// Label is that of the spans to correct; empty means any.
	Label string
	// Text is their words, whatever the case, accents and spacing. It is ignored if Pattern is set, which must match all of a span.
	Text    string
	Pattern *regexp.Regexp
	// NewLabel is their right label; empty means that they are dropped.
	NewLabel string
}

// Rules apply in order: the first that fits a span decides.
type Rules []Rule

// rulesHeader starts a new file of rules.
const rulesHeader = "action\tlabel\ttext\tnew_label\n"

// ReadRules reads a table with the columns action (drop or relabel), label, text
// and new_label. Every label in it must be one of labels.
func ReadRules(path string, labels []string, options source.Options) (Rules, error) {
	file, err := source.Open(path, options)
	if err != nil {
		return nil, fmt.Errorf("read rules: %w", err)
	}
	defer file.Close()
	rows, err := table.NewReader(file, table.Options{IsHeader: func(h table.Header) bool { return h.Find("action") >= 0 && h.Find("text") >= 0 }})
	if errors.Is(err, table.ErrNoHeader) {
		err = errors.New("the rules need a header with the columns action, label, text and new_label")
	}
	var rules Rules
	for err == nil {
		var row []string
		if row, err = rows.Next(); err == nil {
			var rule Rule
			rule, err = parseRule(func(name string) string { return table.Unguard(table.Cell(row, rows.Header.Find(name))) }, labels)
			rules = append(rules, rule)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", file.Where(), err)
	}
	return rules, nil
}

func parseRule(cell func(string) string, labels []string) (Rule, error) {
	rule := Rule{Label: strings.TrimPrefix(cell("label"), "*"), Text: cell("text"), NewLabel: cell("new_label")}
	switch action := strings.ToLower(cell("action")); {
	case action != "drop" && action != "relabel":
		return rule, errors.New("the action must be drop or relabel")
	case (action == "relabel") != (rule.NewLabel != ""):
		return rule, errors.New("relabel needs a new_label, and drop takes none")
	case rule.Text == "":
		return rule, errors.New("the rule needs the text of the spans, or a /pattern/")
	}
	for _, label := range []*string{&rule.Label, &rule.NewLabel} {
		if *label == "" || slices.Contains(labels, *label) {
			continue
		}
		at := slices.IndexFunc(labels, func(known string) bool { return strings.EqualFold(known, *label) })
		if at < 0 {
			return rule, fmt.Errorf("unknown label %q (have %s)", *label, strings.Join(labels, ", "))
		}
		*label = labels[at]
	}
	var err error
	if n := len(rule.Text); n > 2 && rule.Text[0] == '/' && rule.Text[n-1] == '/' {
		rule.Pattern, err = regexp.Compile("(?i)^(?:" + rule.Text[1:n-1] + ")$")
	}
	return rule, err
}

func wording(s string) string { return text.Fold(strings.Join(strings.Fields(s), " ")) }

// Apply corrects the spans of documents in place, and returns how many it changed.
func (rules Rules) Apply(docs []*casebook.Document) (changed int) {
	wordings := make([]string, len(rules))
	for i, rule := range rules {
		wordings[i] = wording(rule.Text)
	}
	find := func(label, written string) *Rule {
		words := wording(written)
		for i, r := range rules {
			if (r.Label == "" || r.Label == label) && (r.Pattern == nil && wordings[i] == words || r.Pattern != nil && r.Pattern.MatchString(written)) {
				return &rules[i]
			}
		}
		return nil
	}
	for _, doc := range docs {
		var kept []casebook.Span
		for _, span := range doc.Spans {
			if rule := find(span.Label, textOf(doc, span)); rule != nil && rule.NewLabel != span.Label {
				changed++
				span.Label, span.Status = rule.NewLabel, casebook.Corrected
			}
			if span.Label != "" {
				kept = append(kept, span)
			}
		}
		doc.Spans = kept
	}
	return changed
}
