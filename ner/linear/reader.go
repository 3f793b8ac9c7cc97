package linear

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/lang"
	"casebook/vocab"
)

// reader analyses notes with the packs and vocabulary that a tagger was trained
// with. A model file holds its own copy of them, so that no later change to the
// built-in ones, and no file gone missing, can alter what the features mean.
type reader struct {
	analyzer *extract.Analyzer
	// usual is the language of most training notes, and of any note whose own has no pack here.
	usual string
}

// undetermined is the code of a language that nobody has named.
const undetermined = "und"

// newReader keeps the pack of each language of the examples. A language without
// one gets a bare pack, with which terms, units and abbreviations are still found.
func newReader(examples []Example, packs *lang.Set, v *vocab.Vocabulary) (*reader, error) {
	sizes := map[string]int{}
	for _, e := range examples {
		sizes[lang.Code(e.Doc.Lang)] += len(e.Doc.Text)
	}
	if len(sizes) > 1 {
		delete(sizes, "")
	} else if _, unstated := sizes[""]; unstated {
		sizes = map[string]int{cmp.Or(packs.Detect(examples[0].Doc.Text), undetermined): 1}
	}
	codes := slices.Sorted(maps.Keys(sizes))
	var kept []*lang.Pack
	for _, code := range codes {
		load := barePack
		if slices.Contains(packs.Codes(), code) {
			load = packs.Pack
		}
		pack, err := load(code)
		if err != nil {
			return nil, err
		}
		kept = append(kept, pack)
	}
	usual := slices.MaxFunc(codes, func(a, b string) int { return sizes[a] - sizes[b] })
	return &reader{extract.New(extract.Options{Vocab: v, Packs: lang.Of(kept...)}), usual}, nil
}

// barePack has the lists that all languages share. It denies nothing, which
// would be unsafe for filling forms; the features never ask what is denied.
func barePack(code string) (*lang.Pack, error) {
	english, err := lang.BuiltIn().Pack("en")
	if err != nil {
		return nil, err
	}
	files := map[string]string{"bare.txt": "[negation.list]\n¬\n[function]\n¬\n"}
	for name, content := range english.Files {
		if path.Base(path.Dir(name)) == "common" {
			files[name] = content
		}
	}
	return lang.Parse(code, files)
}

func (r *reader) analyze(doc *casebook.Document) (*extract.Analysis, error) {
	packs, code := r.analyzer.Packs, lang.Code(doc.Lang)
	codes := packs.Codes()
	if code == "" && len(codes) > 1 {
		code = packs.Detect(doc.Text)
	}
	if !slices.Contains(codes, code) {
		code = r.usual
	}
	return r.analyzer.Analyze(&casebook.Document{ID: doc.ID, Lang: code, Text: doc.Text})
}

// storedReader is a reader as a model file holds it.
type storedReader struct {
	Usual      string
	Packs      []storedPack
	Vocabulary string
}

type storedPack struct {
	Code  string
	Files table[string, string]
}

func (r *reader) store() (storedReader, error) {
	packs := r.analyzer.Packs
	s := storedReader{Usual: r.usual, Vocabulary: r.analyzer.Vocab.Snapshot(packs.Codes()...)}
	for _, code := range packs.Codes() {
		pack, err := packs.Pack(code)
		if err != nil {
			return s, err
		}
		s.Packs = append(s.Packs, storedPack{code, tableOf(pack.Files)})
	}
	return s, nil
}

func (s storedReader) restore() (*reader, error) {
	var packs []*lang.Pack
	for _, stored := range s.Packs {
		pack, err := lang.Parse(stored.Code, stored.Files.toMap())
		if err != nil {
			return nil, err
		}
		packs = append(packs, pack)
	}
	v, err := vocab.Load(vocab.LoadOptions{Tables: map[string]string{"vocabulary": s.Vocabulary}, NoLexicon: true})
	if err != nil {
		return nil, fmt.Errorf("read its vocabulary: %w", err)
	}
	return &reader{extract.New(extract.Options{Vocab: v, Packs: lang.Of(packs...)}), s.Usual}, nil
}
