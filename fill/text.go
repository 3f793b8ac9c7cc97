package fill

import (
	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// answerText copies what the note says of the item: the entry under a heading
// like its label, a drug with its dose and duration, or the phrase around a finding.
func (s *search) answerText(q *question) (found []candidate) {
	add := func(r extract.Range) {
		for !r.Empty() && s.isPunctuation(r.To-1) {
			r.To--
		}
		if !r.Empty() {
			found = append(found, s.quote(s.Text(r), r, sureNarrower))
		}
	}
	for _, sentence := range s.Sentences {
		if entry := s.entryUnder(q, sentence); !entry.Empty() {
			add(entry)
		}
	}
	if len(found) > 0 {
		return found
	}
	covered := 0
	for _, seen := range s.relevant(q, q.query) {
		if !seen.asserted() || seen.fit == fitImplied || seen.From < covered || seen.Ended && q.asks&(asksCurrent|asksUsual) != 0 {
			continue
		}
		r := s.describedAs(seen.extent)
		switch {
		case seen.concept != nil && seen.concept.Kind == vocab.Drug:
			r = s.Prescription(seen.Range)
		case seen.concept != nil && seen.concept.Kind == vocab.Test:
			r = s.reportAfter(seen.Range)
		case seen.target.anchor.kind() == vocab.Modifier:
			continue
		}
		add(r)
		covered = r.To
	}
	if len(found) == 0 && len(q.targets) > 0 && q.targets[0].anchor.is(s.known.diagnosed) {
		if all := s.Diagnoses(); len(all) > 0 && all[0].Score >= extract.DiagnosisStated {
			add(s.describedAs(all[0].Range))
		}
	}
	return found
}

// describedAs returns the phrase around r, without what only leads up to it: "a diagnosis of".
func (s *search) describedAs(r extract.Range) extract.Range {
	phrase := s.Phrase(r)
	for i := phrase.From; i < r.From; i++ {
		if s.Words[i].Attaches() || s.Words[i].Fold == "'" {
			phrase.From = i + 1
		}
	}
	return phrase
}

func (s *search) isPunctuation(i int) bool {
	w := s.Words[i].Fold
	return w == "." || w == "," || w == ";" || w == ":"
}

// entryUnder returns what follows "Label:" at the start of a sentence, where the label is the item's own or a heading of the same kind.
func (s *search) entryUnder(q *question, sentence extract.Sentence) extract.Range {
	content := 0
	if !sentence.Heading.Empty() && q.section != "" && q.section == sentence.Section {
		content = sentence.Heading.To
	} else if len(q.written.words) > 0 {
		if r := s.wordsAt(q.written, sentence.From); !r.Empty() && r.To < len(s.Words) && s.Words[r.To].Fold == ":" {
			content = r.To + 1
		}
	}
	if content == 0 || content == len(s.Words) {
		return extract.Range{}
	}
	n := s.SentenceAt(content)
	entry := extract.Range{From: content, To: s.Sentences[n].To}
	for _, next := range s.Sentences[n+1:] {
		if content < sentence.To || s.Tokens[next.From].Gap == text.Paragraph || next.Section != sentence.Section || next.Section == "" {
			break
		}
		entry.To = next.To
	}
	return entry
}
