package fill

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"casebook"
	"casebook/extract"
	"casebook/llm"
	"casebook/text"
	"casebook/vocab"
)

// sureQuoted is the confidence of a model's answer whose quotation was found. It ranks below what the rules are sure of.
const sureQuoted = 0.75

// Why a model's answer is withheld.
const (
	inventedQuotation = "the model's quotation is not in the note"
	inventedValue     = "the model's value is not in its quotation"
	stuck             = "the model repeated itself until its reply was full, which left no answer to this item"
	notOfItsType      = "the model's value is not of the item's type"
)

// leadingSign is what a model may drop from the front of a number, and so change its meaning.
var leadingSign = regexp.MustCompile(`(?:^|[^-=])([<>≤≥]=? ?)$|[ (:=]([-−])$`)

const longestSign = 8 // bytes, with what stands before it

// verify turns an entry into a candidate, which is withheld unless the note bears it out.
// Values are taken from the note, never from the model's spelling of them.
func (c *consultation) verify(item int, e entry, quote llm.Passage) candidate {
	q := c.found.questions[item]
	answer := c.quoted(e.Value, quote)
	switch q.item.Type {
	case casebook.YesNo, casebook.Diagnosis:
		return withPresence(answer, q.item, e.Course)
	case casebook.Choice, casebook.MultiChoice:
		answer.value, answer.firm = q.item.Options[slices.Index(c.listings[item].options, e.Value)].Code, true
		return answer
	case casebook.Date:
		return c.verifyDate(answer, quote)
	default:
	}
	value, found := c.quotes.find(e.Value, quote)
	if !found && q.item.Type == casebook.Number {
		value, found = c.quotes.find(strings.Replace(e.Value, ".", ",", 1), quote)
	}
	if !found {
		return refusal(inventedValue)
	}
	if sign := leadingSign.FindStringSubmatch(c.doc.Text[max(value.Start-longestSign, 0):value.Start]); sign != nil && unicode.IsDigit(rune(c.doc.Text[value.Start])) {
		value.Start -= len(sign[1] + sign[2])
		answer = c.quoted("", llm.Passage{Start: min(quote.Start, value.Start), End: quote.End})
	}
	answer.value, answer.at = c.doc.Text[value.Start:value.End], value.Start
	quantity, test, measured := c.quantityAt(value)
	switch {
	case q.item.Type == casebook.Number && !measured, q.item.Type == casebook.Result && c.isNoResult(q, value):
		return refusal(notOfItsType)
	case q.item.Type == casebook.Number:
		return numberCandidate(answer, q, quantity, test)
	case q.item.Type == casebook.Result && measured:
		answer.detail.Comparator, answer.detail.Unit = quantity.Comparator, quantity.UnitName
		if quantity.Shape == extract.Single && quantity.Other == 0 {
			answer.detail.Number = &quantity.First
		}
	}
	return answer
}

// isNoResult holds for the "CRP" and the "mg/l" of "CRP 5 mg/l".
func (c *consultation) isNoResult(q *question, value llm.Passage) bool {
	if text.Fold(c.doc.Text[value.Start:value.End]) == text.Fold(q.item.Label) {
		return true
	}
	s := c.search
	if s == nil {
		return false
	}
	r := s.TokensAt(value.Start, value.End)
	isName := func(m extract.Mention) bool {
		return m.Range == r && m.Concept.Kind == vocab.Test && q.isKinOf(m.Concept)
	}
	isUnit := func(v extract.Value) bool { return v.Unit.From <= r.From && r.To <= v.Unit.To }
	return slices.ContainsFunc(s.MentionsIn(r), isName) || slices.ContainsFunc(s.ValuesIn(s.Sentences[s.SentenceAt(r.From)].Range), isUnit)
}

// nowhere is the place of what a model made up.
const nowhere = -1

func refusal(reason string) candidate { return candidate{withheld: reason, at: nowhere} }

func (c *consultation) quoted(value string, quote llm.Passage) candidate {
	return candidate{
		value: value, confidence: sureQuoted, rank: rankStated, at: quote.Start, sentence: c.quotes.line(quote),
		detail: casebook.Detail{Evidence: []casebook.Evidence{c.doc.Quote(quote.Start, quote.End)}, Date: c.doc.Meta[casebook.MetaDate]},
	}
}

func withPresence(c candidate, item *casebook.Item, course string) candidate {
	modality := casebook.Actual
	switch c.firm = true; c.value {
	case probably:
		c.value, c.rank, c.confidence, c.firm, modality = casebook.Yes, rankHedged, sureInferred, false, casebook.Hedged
	case casebook.No:
		c.rank = rankDenied
	}
	if item.Type == casebook.YesNo {
		c.set(casebook.AttrModality, modality)
		if permanence := map[string]string{chronic: casebook.Permanent, temporary: casebook.Finite}[course]; permanence != "" {
			c.set(casebook.AttrPermanence, permanence)
		}
	}
	return c
}

// quantityAt reads the number at a place as the rules do, with the comparator and unit that a model may have left out.
func (c *consultation) quantityAt(value llm.Passage) (extract.Quantity, *vocab.Concept, bool) {
	a := c.search
	if a == nil {
		return c.quantityWithoutPack(value)
	}
	r := a.TokensAt(value.Start, value.End)
	var quantity extract.Quantity
	var test *vocab.Concept
	for _, v := range a.ValuesIn(a.Sentences[a.SentenceAt(r.From)].Range) {
		if v.Overlaps(r) && quantity.Shape == extract.Worded {
			quantity = v.Quantity
		}
	}
	for _, m := range a.MeasurementsIn(r) {
		if m.Shape != extract.Worded {
			quantity, test = m.Quantity, m.Test
		}
	}
	// The model may have chosen one half of "120/80".
	if half, err := strconv.ParseFloat(c.doc.Text[value.Start:value.End], 64); err == nil && quantity.Shape == extract.Ratio {
		quantity.Shape, quantity.First = extract.Single, half
	}
	return quantity, test, quantity.Shape != extract.Worded
}

// quantityWithoutPack reads the digits, signs and unit around a place, which are alike in all languages. Only the decimal mark is not.
func (c *consultation) quantityWithoutPack(value llm.Passage) (extract.Quantity, *vocab.Concept, bool) {
	const reach, thousands = 24, 3 // bytes, digits
	from, to := max(value.Start-reach, 0), min(value.End+reach, len(c.doc.Text))
	around := strings.ToValidUTF8(c.doc.Text[from:value.Start], "")
	start := len(around)
	around += strings.ToValidUTF8(c.doc.Text[value.Start:to], "")
	a, err := c.analyzer.Analyze(&casebook.Document{Lang: "en", Text: decimalComma.ReplaceAllString(around, "$1.$2")})
	if err != nil {
		return extract.Quantity{}, nil, false
	}
	for _, v := range a.ValuesIn(extract.Range{To: len(a.Tokens)}) {
		if v.Shape != extract.Worded && v.Overlaps(a.TokensAt(start, start+value.End-value.Start)) {
			if groups := digitGroups(a.Text(v.Range)); len(groups) > 1 && len(groups[1]) == thousands && groups[0] != "0" {
				v.Other = v.First * 1000
			}
			return v.Quantity, nil, true
		}
	}
	return extract.Quantity{}, nil, false
}

var (
	decimalComma = regexp.MustCompile(`(\d),(\d)`)
	numericDate  = regexp.MustCompile(`\d[./-] ?\d+[./-] ?\d`)
)

func digitGroups(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
}

// verifyDate accepts a date only if the quotation can be read in no other way.
func (c *consultation) verifyDate(answer candidate, quote llm.Passage) candidate {
	date := answer.value
	if !slices.ContainsFunc([]string{time.DateOnly, "2006-01", "2006"}, func(layout string) bool {
		_, err := time.Parse(layout, date)
		return err == nil
	}) {
		return refusal(notOfItsType)
	}
	answer.firm, answer.detail.Date = true, date
	var known []extract.Date
	if a := c.search; a != nil {
		r := a.TokensAt(quote.Start, quote.End)
		known = slices.DeleteFunc(slices.Clone(a.Dates), func(d extract.Date) bool { return !d.Overlaps(r) })
	}
	for _, d := range known {
		if d.ISO != "" && (strings.HasPrefix(date, d.ISO) || strings.HasPrefix(d.ISO, date)) {
			answer.value, answer.detail.Date = d.ISO, d.ISO
			return answer
		}
	}
	written, ambiguous := writesDate(c.doc.Text[quote.Start:quote.End], date)
	switch {
	case ambiguous || slices.ContainsFunc(known, func(d extract.Date) bool { return d.ISO == "" }):
		answer.withheld = ambiguousDate
	case !written || len(known) > 0:
		return refusal(inventedValue)
	}
	return answer
}

// writesDate reports whether a text has the year and the day of a date in digits, and whether day and month could be swapped.
func writesDate(s, date string) (written, ambiguous bool) {
	const lastMonth = 12
	var numbers, parts []int
	for _, group := range digitGroups(s) {
		number, _ := strconv.Atoi(group)
		numbers = append(numbers, number)
	}
	for _, group := range digitGroups(date) {
		number, _ := strconv.Atoi(group)
		parts = append(parts, number)
	}
	year := slices.Index(numbers, parts[0])
	if year < 0 || len(date) < len(time.DateOnly) {
		return year >= 0, false
	}
	month, day := slices.Index(numbers, parts[1]), slices.Index(numbers, parts[2])
	return day >= 0 && (month >= 0 || !numericDate.MatchString(s)), day >= 0 && month >= 0 && month != day && parts[2] <= lastMonth && year > month
}
