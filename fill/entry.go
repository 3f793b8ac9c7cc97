package fill

import (
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// chooseByEntry finds an option that is written right after the item's subject: "NYHA class III", "Marital status: widowed".
func (s *search) chooseByEntry(q *question) (found []candidate) {
	for _, seen := range s.relevant(q, q.query) {
		limit := s.Sentences[s.SentenceAt(seen.From)].To
		at, colon := s.pastFillers(seen.extent.To, limit)
		if at == limit || seen.fit != fitSame || seen.Past {
			continue
		}
		isTest := seen.concept != nil && seen.concept.Kind == vocab.Test
		_, numeral := s.numerals.At(s.Analysis, at)
		if values := s.ValuesIn(extract.Range{From: at, To: at + 1}); len(values) > 0 && (values[0].Shape != extract.Single || values[0].UnitName != "") || s.spansGrades(at, limit) {
			numeral = ""
		}
		var best *option
		end := 0
		for i := range q.options {
			o := &q.options[i]
			r := extract.Range{From: at, To: at + 1}
			if o.numeral == "" && len(o.entry.words) > 0 && (colon || isTest && o.sense == "" && o.numbers == nil) {
				r = s.wordsAt(o.entry, at)
			} else if o.numeral == "" || o.numeral != numeral || !colon && !isTest && at == seen.extent.To {
				continue
			}
			if r.To > end {
				best, end = o, r.To
			}
		}
		if best != nil {
			c := s.quote(best.Code, extract.Range{From: seen.From, To: end}, sureStated)
			c.firm = true
			found = append(found, c)
		}
	}
	return found
}

// pastFillers returns the first token from i on that is no colon and no word such as "class", and whether there was a colon.
func (s *search) pastFillers(i, limit int) (at int, colon bool) {
	for i < limit {
		end, _ := s.fillers.At(s.Analysis, i)
		if w := s.Words[i].Fold; w == ":" || w == "=" {
			end, colon = i+1, true
		}
		if end == 0 {
			break
		}
		i = min(end, limit)
	}
	return i, colon
}

// spansGrades reports whether the numeral at token i starts a range such as "II-III".
func (s *search) spansGrades(i, limit int) bool {
	if i+2 >= limit || s.Tokens[i+1].Kind != text.Symbol || s.Words[i+1].Fold != "-" && s.Words[i+1].Fold != "/" {
		return false
	}
	end, _ := s.numerals.At(s.Analysis, i+2)
	return end > 0
}
