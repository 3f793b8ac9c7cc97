package augment

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook"
)

// markup reads sentences whose entities are written as <Label>words</Label>.
type markup struct{ tag *regexp.Regexp }

var strayTag = regexp.MustCompile(`</|<\pL[^<>]*>`)

func newMarkup(labels []string) markup {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = regexp.QuoteMeta(strings.ToValidUTF8(label, ""))
	}
	return markup{regexp.MustCompile(`<(/?)(` + strings.Join(names, "|") + `)>`)}
}

// render writes a document with its spans inline. It reports false if they cross or have gaps.
func render(doc *casebook.Document) (string, bool) {
	var line strings.Builder
	var open []casebook.Span
	at := 0
	closeUpTo := func(end int) {
		for ; len(open) > 0 && open[len(open)-1].End <= end; open = open[:len(open)-1] {
			last := open[len(open)-1]
			line.WriteString(doc.Text[at:last.End] + "</" + last.Label + ">")
			at = last.End
		}
	}
	for _, span := range slices.SortedStableFunc(slices.Values(doc.Spans), outerFirst) {
		if closeUpTo(span.Start); len(span.Fragments) > 1 || len(open) > 0 && open[len(open)-1].End < span.End {
			return "", false
		}
		line.WriteString(doc.Text[at:span.Start] + "<" + span.Label + ">")
		open, at = append(open, span), span.Start
	}
	closeUpTo(len(doc.Text))
	return line.String() + doc.Text[at:], true
}

// parse is the reverse of render. It reports false unless every tag is known and
// closed in order, and there is at least one span, each of whole words.
func (m markup) parse(line string) (*casebook.Document, bool) {
	line = strings.TrimSpace(line)
	doc, at := &casebook.Document{}, 0
	var open []casebook.Span
	for _, tag := range m.tag.FindAllStringSubmatchIndex(line, -1) {
		doc.Text, at = doc.Text+line[at:tag[0]], tag[1]
		label, closes := line[tag[4]:tag[5]], tag[3] > tag[2]
		if !closes {
			open = append(open, casebook.Span{Label: label, Start: len(doc.Text), Provenance: casebook.Provenance{By: ByModel, Status: casebook.Suggested}})
			continue
		}
		if len(open) == 0 || open[len(open)-1].Label != label {
			return nil, false
		}
		span := open[len(open)-1]
		words := strings.TrimLeftFunc(doc.Text[span.Start:], unicode.IsSpace)
		span.Start = len(doc.Text) - len(words)
		span.End = span.Start + len(strings.TrimRightFunc(words, unicode.IsSpace))
		if open = open[:len(open)-1]; !newSpanIndex(doc.Spans).has(span) {
			doc.Spans = append(doc.Spans, span)
		}
	}
	doc.Text += line[at:]
	slices.SortStableFunc(doc.Spans, outerFirst)
	broken := func(s casebook.Span) bool {
		return s.Start == s.End || splitsWord(doc.Text, s.Start) || splitsWord(doc.Text, s.End)
	}
	return doc, len(open) == 0 && len(doc.Spans) > 0 && !strayTag.MatchString(doc.Text) && !slices.ContainsFunc(doc.Spans, broken)
}

func splitsWord(s string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	return unicode.IsLetter(before) && unicode.In(after, unicode.Ll, unicode.Lu, unicode.M) || unicode.IsDigit(before) && unicode.IsDigit(after)
}
