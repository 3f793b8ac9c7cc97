// Package fill answers a form's items from clinical notes, with the words that support each answer.
package fill

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"sync"

	"casebook"
	"casebook/encoder"
	"casebook/extract"
	"casebook/internal/parallel"
	"casebook/lang"
)

// Engine names a way of filling.
type Engine string

// The engines.
const (
	// BuiltIn uses the note analysis, and needs no model.
	BuiltIn Engine = "builtin"
	// Baseline is the substring matcher of Ferrazzi et al. (2025), for comparison.
	Baseline Engine = "baseline"
)

// Options say how a [Filler] works. The zero value is the built-in engine with the built-in vocabulary.
type Options struct {
	Engine   Engine
	Analyzer *extract.Analyzer
	// Tag, if set, finds entities with a trained model. They confirm ambiguous
	// terms, and answer the items that are named like their label.
	Tag func(*casebook.Document) ([]casebook.Span, error)
	// Encoder, if set, finds other words for the yes/no items that no vocabulary knows.
	Encoder *encoder.Embedder
	// Model is needed by the engines [LLM], [Hybrid] and [Paper].
	Model Model
	Study Study
}

// Filler fills one form. It is safe for concurrent use.
type Filler struct {
	form         *casebook.Form
	options      Options
	analyzer     *extract.Analyzer
	formLanguage string
	// otherLanguages are those of the instruments of a form that mixes them.
	otherLanguages []string
	plans          map[string]func() (*plan, error)
	// positions finds an item by its id, and needed marks those that are to be read.
	positions map[string]int
	needed    []bool
	read      func(*casebook.Document) (findings, error)
}

// New prepares a form for filling.
func New(form *casebook.Form, options Options) (*Filler, error) {
	if err := form.Validate(); err != nil {
		return nil, err
	}
	options.Engine = cmp.Or(options.Engine, BuiltIn)
	f := &Filler{form: form, options: options, analyzer: options.Analyzer, plans: map[string]func() (*plan, error){}}
	if f.analyzer == nil {
		f.analyzer = extract.New(extract.Options{})
	}
	var err error
	if f.needed, f.positions, err = neededItems(form, &options.Study); err != nil {
		return nil, err
	}
	switch options.Engine {
	case BuiltIn:
		f.read = f.readBuiltIn
	case Baseline:
		f.read = newBaseline(form).read
	case LLM, Hybrid, Paper:
		if f.read, err = f.newModelReader(); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("unknown engine %q (have %s, %s, %s, %s, %s)", options.Engine, BuiltIn, Baseline, LLM, Hybrid, Paper)
	}
	var labels strings.Builder
	written := map[string]bool{}
	for i, item := range form.Items {
		if f.needed[i] && !written[item.Label] {
			labels.WriteString(item.Label + "\n")
			written[item.Label] = true
		}
		for _, id := range item.Concepts {
			if f.analyzer.Vocab.Concept(id) == nil {
				return nil, fmt.Errorf("item %s: no vocabulary has the concept %q; load the one that has it with --vocab", item.ID, id)
			}
		}
	}
	if f.formLanguage = lang.Code(form.Lang); f.formLanguage == "" {
		f.formLanguage, f.otherLanguages = f.analyzer.Packs.Detect(labels.String()), f.instrumentLanguages()
	}
	for _, code := range f.analyzer.Packs.Codes() {
		f.plans[code] = sync.OnceValues(func() (*plan, error) { return f.makePlan(code) })
	}
	return f, nil
}

// findings are the candidates that one or more notes gave, by the index of their item.
type findings struct {
	questions  []*question
	candidates map[int][]candidate
	// search is how the built-in engine read the note.
	search *search
}

func (f *findings) add(item int, found []candidate) {
	if len(found) == 0 {
		return
	}
	if f.candidates == nil {
		f.candidates = map[int][]candidate{}
	}
	f.candidates[item] = append(f.candidates[item], found...)
}

func (f *Filler) readBuiltIn(doc *casebook.Document) (found findings, err error) {
	var entities []casebook.Span
	if f.options.Tag != nil {
		if entities, err = f.options.Tag(doc); err != nil {
			return found, err
		}
	}
	a, err := f.analyzer.AnalyzeTagged(doc, entities)
	if err != nil {
		return found, err
	}
	p, err := f.plans[a.Lang]()
	if err != nil {
		return found, err
	}
	s := p.search(a, entities)
	if f.options.Encoder != nil {
		if err := s.findSimilar(f.options.Encoder); err != nil {
			return found, &casebook.NoteError{ID: doc.ID, Err: err}
		}
	}
	results := s.dealResults()
	found.questions, found.search = p.questions, s
	for i, q := range p.questions {
		if s.passesOver(q) {
			continue
		}
		switch q.item.Type {
		case casebook.YesNo:
			found.add(i, s.answerYesNo(q))
		case casebook.Diagnosis:
			found.add(i, s.answerDiagnosis(q))
		case casebook.Result:
			found.add(i, s.answerResult(q, results[q]))
		case casebook.Number:
			found.add(i, s.answerNumber(q))
		case casebook.Date:
			found.add(i, s.answerDate(q))
		case casebook.Choice, casebook.MultiChoice:
			found.add(i, s.answerChoice(q))
		case casebook.Text:
			found.add(i, s.answerText(q))
		}
	}
	s.applyContext(&found)
	return found, nil
}

// Fill fills the form from one note.
func (f *Filler) Fill(doc *casebook.Document) (*casebook.Sheet, error) {
	return f.FillFrom(doc.ID, []*casebook.Document{doc})
}

// FillFrom fills one form, with the given id, from notes that are in order of
// time. It gives repeating instruments no rows; [Filler.Lines] does.
func (f *Filler) FillFrom(id string, docs []*casebook.Document) (*casebook.Sheet, error) {
	all, err := f.gather(docs)
	if err != nil {
		return nil, err
	}
	return f.answer(casebook.Filled{ID: id, Event: f.options.Study.Event}, docs, all, nil), nil
}

func (f *Filler) gather(docs []*casebook.Document) (all findings, err error) {
	for _, doc := range docs {
		found, err := f.read(doc)
		if err != nil {
			return all, err
		}
		if all.questions == nil {
			all = found
			continue
		}
		for item, candidates := range found.candidates {
			all.add(item, candidates)
		}
	}
	return all, nil
}

// answer makes one line of the findings. Its conditions also see the answers of the line that it belongs to.
func (f *Filler) answer(key casebook.Filled, docs []*casebook.Document, all findings, above []casebook.Answer) *casebook.Sheet {
	sheet := &casebook.Sheet{Filled: key, Notes: docs}
	sheet.Form, sheet.Answers = f.form.ID, []casebook.Answer{}
	for _, doc := range docs {
		sheet.Patient = doc.Meta[casebook.MetaPatient]
	}
	for i, q := range all.questions {
		candidates := all.candidates[i]
		if len(candidates) == 0 {
			continue
		}
		if answer, withheld := decide(q, candidates); answer != nil {
			answer.By = cmp.Or(answer.By, string(f.options.Engine))
			sheet.Answers = append(sheet.Answers, *answer)
		} else if withheld != nil {
			sheet.Withheld = append(sheet.Withheld, *withheld)
		}
	}
	f.applyConditions(all.questions, &sheet.Filled, above)
	return sheet
}

// Notes fills one form for each note, on all cores and in order. A note that
// fails yields a [*casebook.NoteError], and the stream goes on.
func (f *Filler) Notes(docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Sheet, error] {
	return flatten(parallel.MapN(f.Workers(), f.analyzer.WithLanguages(docs, ""), func(doc *casebook.Document) ([]*casebook.Sheet, error) {
		return f.Lines(casebook.Filled{ID: doc.ID}, []*casebook.Document{doc})
	}))
}
