// Package preannotate suggests spans for annotators to confirm or correct: the
// classes of a schema, found by rules, by the user's terms and patterns, and by a trained tagger.
package preannotate

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"casebook"
	"casebook/extract"
	"casebook/internal/parallel"
	"casebook/vocab"
)

// By names the maker of the suggestions that come from rules.
const By = "preannotate"

// Tagger is a trained model, such as ner.Model.
type Tagger interface {
	Tag(*casebook.Document) ([]casebook.Span, error)
}

// Options configure an [Annotator]. The zero value gives the default schema with the built-in lexicon.
type Options struct {
	Schema   *Schema
	Analyzer *extract.Analyzer
	// Model, if set, adds its spans. They replace those of the rules that they overlap with the same label.
	Model Tagger
}

// Annotator adds suggestions to notes. It is safe for concurrent use.
type Annotator struct {
	schema   *Schema
	analyzer *extract.Analyzer
	model    Tagger
	// byKind and byConcept give labels; the second is indexed as concepts are, and nil if no class names one.
	byKind    [kindCount][]string
	byConcept [][]string
	patterns  []pattern
	languages map[string]func() (*language, error)
	scratch   sync.Pool
}

type pattern struct {
	*regexp.Regexp
	label string
	group int
}

// New checks and compiles a schema.
func New(options Options) (*Annotator, error) {
	p := &Annotator{schema: options.Schema, analyzer: options.Analyzer, model: options.Model, languages: map[string]func() (*language, error){}}
	if p.schema == nil {
		p.schema = DefaultSchema()
	}
	if p.analyzer == nil {
		p.analyzer = extract.New(extract.Options{})
	}
	for _, class := range p.schema.Classes {
		if err := p.addClass(class); err != nil {
			return nil, fmt.Errorf("class %s: %w", class.Label, err)
		}
	}
	for _, code := range p.analyzer.Packs.Codes() {
		p.languages[code] = sync.OnceValues(func() (*language, error) { return p.compile(code) })
	}
	p.scratch.New = func() any { return new(scratch) }
	return p, nil
}

func (p *Annotator) addClass(class Class) error {
	for _, name := range class.Finds {
		k := slices.Index(kindNames[:], name)
		if k <= 0 {
			return fmt.Errorf("the rules do not find %q (they find %s)", name, strings.Join(kindNames[1:], ", "))
		}
		p.byKind[k] = append(p.byKind[k], class.Label)
	}
	for _, id := range class.Concepts {
		top := p.analyzer.Vocab.Concept(id)
		if top == nil {
			return fmt.Errorf("no vocabulary has the concept %q; add the one that does with --vocab", id)
		}
		if p.byConcept == nil {
			p.byConcept = make([][]string, p.analyzer.Vocab.Len())
		}
		for _, index := range append(top.Below(), top.Index) {
			p.byConcept[index] = append(p.byConcept[index], class.Label)
		}
	}
	for _, expression := range class.Patterns {
		compiled, err := regexp.Compile(expression)
		if err != nil {
			return err
		}
		p.patterns = append(p.patterns, pattern{compiled, class.Label, max(0, compiled.SubexpIndex("span"))})
	}
	return nil
}

// Unlabelled counts the vocabulary's concepts that no class can get, since their kind is unknown.
func (p *Annotator) Unlabelled() int {
	count := 0
	for index := range int32(p.analyzer.Vocab.Len()) {
		if p.analyzer.Vocab.KindAt(index) == vocab.Unknown && (p.byConcept == nil || p.byConcept[index] == nil) {
			count++
		}
	}
	return count
}

// AnnotateAll annotates a stream on all cores, in order. Notes that state no
// language get lang or, if that is empty, the detected one.
func (p *Annotator) AnnotateAll(docs iter.Seq2[*casebook.Document, error], lang string) iter.Seq2[*casebook.Document, error] {
	return parallel.Map(p.analyzer.WithLanguages(docs, lang), p.Annotate)
}

// scratch is what one note needs while it is annotated, kept for the next.
type scratch struct {
	finds  []find
	taken  []int32
	drafts []draft
}

// Annotate returns a copy of the note with suggestions after the spans that it
// has. It suggests nothing that is there already, even if rejected.
func (p *Annotator) Annotate(doc *casebook.Document) (*casebook.Document, error) {
	analysis, err := p.analyzer.Analyze(doc)
	if err != nil {
		return nil, err
	}
	l, err := p.languages[analysis.Lang]()
	if err != nil {
		return nil, &casebook.NoteError{ID: doc.ID, Err: err}
	}
	s := p.scratch.Get().(*scratch)
	defer p.scratch.Put(s)
	s.taken = append(s.taken[:0], make([]int32, len(analysis.Tokens))...)
	f := finder{Analysis: analysis, language: l, finds: s.finds[:0], taken: s.taken}
	f.run()
	s.finds, s.drafts = f.finds, p.draft(s.drafts[:0], &f)
	var tagged []casebook.Span
	if p.model != nil {
		if tagged, err = p.model.Tag(doc); err != nil {
			return nil, err
		}
	}
	out := *doc
	out.Lang = cmp.Or(doc.Lang, analysis.Lang)
	suggest(&out, &f, s.drafts, tagged)
	return &out, nil
}
