package preannotate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/extract"
	"casebook/text"
	"casebook/vocab"
)

// findDrugs finds drugs with the strength, dosage and instructions that follow each.
func (f *finder) findDrugs() {
	for n := 0; n < len(f.Mentions); {
		meanings := f.meanings(n)
		n += len(meanings)
		if at := slices.IndexFunc(meanings, isDrug); at >= 0 && f.meansDrug(meanings) {
			m := &meanings[at]
			f.take(find{Range: f.withVariant(m.Range), kind: kindDrug, concept: m.Concept, qualifiers: &m.Qualifiers})
		}
	}
	var regimens []extract.Range
	for i := range f.Tokens {
		if f.Tokens[i].Kind == text.Word {
			continue
		}
		if end := f.regimenAt(i, false); end > 0 {
			regimens = append(regimens, tokens(i, end))
			if name := f.nameBefore(i); f.isFree(name) && !f.isDrugAt(name.From-1) {
				f.take(find{Range: name, kind: kindDrug})
			}
		}
	}
	for drug := range len(f.finds) {
		f.findDirections(drug + 1)
	}
	for _, dose := range f.Doses {
		// The analysis also links amounts from further off, as in "the dose of X was raised to 10 mg".
		if f.isDrugAt(dose.Drug.From) && !dose.Unit.Empty() && f.isFree(tokens(dose.Drug.To, dose.Value.To)) && !f.hasOtherName(tokens(dose.Drug.To, dose.Value.From)) {
			f.take(find{Range: dose.Value, kind: kindStrength, owner: int(f.taken[dose.Drug.From])})
		}
	}
	for _, regimen := range regimens {
		if f.isFree(regimen) {
			f.take(find{Range: regimen, kind: kindDosage})
		}
	}
}

func (f *finder) isDrugAt(i int) bool {
	return i >= 0 && i < len(f.taken) && f.taken[i] != 0 && f.finds[f.taken[i]-1].kind == kindDrug
}

func (f *finder) isCapitalised(i int) bool {
	first, _ := utf8.DecodeRuneInString(f.Doc.Text[f.Tokens[i].Start:])
	return unicode.IsUpper(first) && !f.Words[i].IsGrammar()
}

// startsOtherName reports whether token i opens the next entry of a list, which may be a drug that no list knows.
func (f *finder) startsOtherName(i int) bool {
	if !f.is(i, text.Word) || f.word(i-1) != "," && f.word(i-1) != "+" && f.phraseAt(f.and, i-1) != i {
		return false
	}
	_, dosed := f.AmountAt(i + 1)
	return f.isCapitalised(i) || dosed && !f.Words[i].IsGrammar() && f.is(i+1, text.Number) && f.dosageAt(i+1) == 0
}

func (f *finder) hasOtherName(r extract.Range) bool {
	for i := r.From; i < r.To; i++ {
		if f.startsOtherName(i) {
			return true
		}
	}
	return false
}

// withVariant extends a drug's name over the word of a variant before its dose, as in "Prestarium Neo 5 mg".
func (f *finder) withVariant(name extract.Range) extract.Range {
	next := name.To
	if f.onLine(next+1) && f.onLine(next) && f.is(next+1, text.Number) && f.isCapitalised(next) && f.directionAt(next, true).Empty() && len(f.MentionsIn(tokens(next, next+1))) == 0 {
		name.To++
	}
	return name
}

func isDrug(m extract.Mention) bool { return m.Concept.Kind == vocab.Drug }

// meansDrug settles a word such as "urea", which a drug table also lists: it is a drug only with a dose.
func (f *finder) meansDrug(meanings []extract.Mention) bool {
	r := meanings[0].Range
	if !slices.ContainsFunc(meanings, func(m extract.Mention) bool { return !isDrug(m) && m.Concept.Kind != vocab.Unknown }) {
		return !f.vague[meanings[0].Concept] && !f.onlySharesStem(meanings[0])
	}
	amount, found := f.AmountAt(r.To)
	return found && len(f.MeasurementsIn(amount.Range)) == 0 && !amount.Unit.Empty() || f.dosageAt(r.To) > 0
}

// shortName is the most bytes of a drug's name whose stem may be that of an ordinary word.
const shortName = 7

// onlySharesStem tells the Czech word "čímž" from the brand Cimzia, of which an inflection changes at most the last letter.
func (f *finder) onlySharesStem(m extract.Mention) bool {
	word := f.word(m.From)
	if m.To > m.From+1 || len(word) >= shortName-1 {
		return false
	}
	for term := range m.Concept.Terms(f.Lang, vocab.AnyLanguage) {
		if m.Concept.Kind == vocab.Drug && len(term.Text) <= shortName+1 {
			if name := f.Pack().Fold(term.Text); name != "" && strings.HasPrefix(word, name[:len(name)-1]) {
				return false
			}
		}
	}
	return !isShortForm(f.Text(m.Range))
}

// nameBefore takes the word with a capital before a regimen, and any strength, for a drug that no list knows.
func (f *finder) nameBefore(regimen int) extract.Range {
	const reach = 6
	for i := regimen - 1; i >= max(0, regimen-reach) && f.onLine(i+1); i-- {
		if _, found := f.AmountAt(i); found || f.phraseAt(f.form, i) > 0 || f.word(i) == "." && f.phraseAt(f.form, i-1) > 0 {
			continue
		}
		if f.isCapitalised(i) && len(f.word(i)) > 3 && len(f.MentionsIn(tokens(i, i+1))) == 0 {
			return tokens(i, i+1)
		}
		break
	}
	return extract.Range{}
}

// findDirections reads on from a drug to the next one, or until several words have said nothing of it.
func (f *finder) findDirections(drug int) {
	const patience = 3
	name := f.finds[drug-1].Range
	f.findStrengthBefore(name, drug)
	sentence, idle := f.Sentences[f.SentenceAt(name.From)], 0
	for i := name.To; i < len(f.Tokens) && f.taken[i] == 0 && idle <= patience; {
		if i >= sentence.To && !f.onLine(i) {
			return
		}
		if found := f.directionAt(i, i == name.To || idle == 0 && f.word(i-1) == ":"); f.isFree(found.Range) {
			found.owner = drug
			f.take(found)
			i, idle, sentence = found.To, 0, f.Sentences[f.SentenceAt(found.To-1)]
			continue
		}
		if i >= sentence.To || f.word(i) == ";" || f.startsOtherName(i) || len(f.MeasurementsIn(tokens(i, i+1))) > 0 {
			return
		}
		if end := f.past(f.form, i); end > i {
			i = end
			continue
		}
		if f.is(i, text.Word) || f.is(i, text.Number) {
			idle++
		}
		i++
	}
}

// findStrengthBefore reads "500 mg paracetamol" and "1 g of ceftriaxone".
func (f *finder) findStrengthBefore(name extract.Range, drug int) {
	last := name.From - 1
	if last > 0 && f.phraseAt(f.of, last) == name.From {
		last--
	}
	if amount, found := f.AmountAt(last); found && f.onLine(last+1) && f.isStrength(amount) && f.isFree(amount.Range) {
		f.take(find{Range: amount.Range, kind: kindStrength, owner: drug})
	}
}

func (f *finder) isStrength(amount extract.Value) bool {
	if amount.Unit.Empty() || amount.IsTime {
		return false
	}
	return !slices.ContainsFunc(f.MeasurementsIn(amount.Range), func(m extract.Measurement) bool {
		return m.Test != nil || isConcentration(m.UnitName) && !f.isDrugAt(m.Value.From-1)
	})
}

// directionAt reads a dosage, a strength or an instruction. Right after the name, a bare number is a strength too.
func (f *finder) directionAt(i int, first bool) find {
	if end := f.dosageAt(i); end > 0 {
		return find{Range: tokens(i, end), kind: kindDosage}
	}
	if amount, found := f.AmountAt(i); found && amount.From == i {
		bare := first && amount.Unit.Empty() && f.dosageAt(amount.To) > 0
		if bare || f.isStrength(amount) && (first || !f.precedesDrug(amount.Range)) {
			return find{Range: f.withPartners(amount.Range), kind: kindStrength}
		}
	}
	if end := f.phraseAt(f.instruction, i); end > 0 {
		return find{Range: tokens(i, f.withDot(end)), kind: kindInstruction}
	}
	return find{}
}

// precedesDrug reports whether an amount is the next drug's, as in "X and 1 g of Y".
func (f *finder) precedesDrug(amount extract.Range) bool {
	next := f.past(f.of, amount.To)
	return f.onLine(next) && f.isDrugAt(next)
}

// withPartners extends a strength over those of a combination's other substances: "5 mg/1,25 mg".
func (f *finder) withPartners(r extract.Range) extract.Range {
	for f.word(r.To) == "/" {
		next, found := f.AmountAt(r.To + 1)
		if !found || next.From != r.To+1 || next.IsTime {
			break
		}
		r.To = next.To
	}
	return r
}

// withDot includes the last dot of "p.o.", whose letters are one token.
func (f *finder) withDot(end int) int {
	last := f.Tokens[end-1]
	if f.word(end) == "." && f.glued(end) && last.End-last.Start > 2 && f.Doc.Text[last.Start+1] == '.' {
		return end + 1
	}
	return end
}
