package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"casebook"
	"casebook/extract"
	"casebook/internal/project"
	"casebook/lang"
	"casebook/vocab"
)

// VocabularyInfo is what is recorded of a vocabulary file.
type VocabularyInfo struct {
	Encoding string `json:"encoding,omitempty"`
}

// AddVocabulary stores a vocabulary file if it can be read.
func (l *Library) AddVocabulary(ctx context.Context, who, name, encoding string, body []byte) error {
	if err := addVocabulary(vocab.NewBuilder(), name, encoding, body); err != nil {
		return err
	}
	return l.store.Update(ctx, who, func(tx *project.Tx) error {
		_, err := tx.AddFile(project.VocabularyFile, name, VocabularyInfo{encoding}, body)
		return err
	})
}

func addVocabulary(builder *vocab.Builder, name, encoding string, body []byte) error {
	return InTempDir(func(dir string) error {
		path := filepath.Join(dir, filepath.Base(name))
		if err := os.WriteFile(path, body, 0o600); err != nil {
			return err
		}
		if err := builder.AddFile(path, encoding); err != nil {
			return project.Invalidf("%s", WithoutDir(err.Error(), dir))
		}
		return nil
	})
}

// Pack is the files of a language pack, by name.
type Pack map[string][]byte

var languageCode = regexp.MustCompile(`^[a-z]{2,3}$`)

// AddPack stores a language pack if it can be read, in place of the project's earlier one for that language.
func (l *Library) AddPack(ctx context.Context, who, code string, pack Pack) error {
	if _, err := loadPacks(map[string]Pack{code: pack}, vocab.NewBuilder()); err != nil {
		return err
	}
	body, err := json.Marshal(pack)
	if err != nil {
		return err
	}
	return l.store.Update(ctx, who, func(tx *project.Tx) error {
		if _, err := tx.AddFile(project.PackFile, code, slices.Sorted(maps.Keys(pack)), body); err != nil {
			return err
		}
		return tx.KeepLatest(project.PackFile, code, 1)
	})
}

// loadPacks joins packs with the built-in ones, and adds their terms to a vocabulary.
func loadPacks(packs map[string]Pack, builder *vocab.Builder) (set *lang.Set, err error) {
	err = InTempDir(func(dir string) error {
		var folders []string
		for code, pack := range packs {
			if !languageCode.MatchString(code) {
				return project.Invalidf("a language's code has two or three small letters, such as pt")
			}
			folder := filepath.Join(dir, code)
			folders, err = append(folders, folder), os.Mkdir(folder, 0o700)
			for name, content := range pack {
				err = errors.Join(err, os.WriteFile(filepath.Join(folder, filepath.Base(name)), content, 0o600))
			}
			if err != nil {
				return err
			}
		}
		var tables map[string]string
		if set, err = lang.Load(folders...); err == nil {
			set.Detect("") // reads its word lists while the folder is there
			tables, err = set.Terms()
		}
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			err = errors.Join(err, builder.AddTSV(name, tables[name]))
		}
		if err != nil {
			return project.Invalidf("%s", WithoutDir(err.Error(), dir))
		}
		return nil
	})
	return set, err
}

// Analyzer knows the built-in lexicon and languages, and those of the project.
func (l *Library) Analyzer(ctx context.Context) (*extract.Analyzer, error) {
	vocabularies, errVocabularies := project.Files[VocabularyInfo](ctx, l.store, project.VocabularyFile)
	packFiles, errPacks := project.Files[[]string](ctx, l.store, project.PackFile)
	if err := errors.Join(errVocabularies, errPacks); err != nil {
		return nil, err
	}
	return l.analyzer.get(fmt.Sprint(vocabularies, packFiles), func() (*extract.Analyzer, error) {
		builder, packs := vocab.NewBuilder(), map[string]Pack{}
		for _, file := range packFiles {
			var pack Pack
			body, err := l.store.FileBody(ctx, project.PackFile, file.Number)
			if err == nil {
				err = json.Unmarshal(body, &pack)
			}
			if packs[file.Name] = pack; err != nil {
				return nil, err
			}
		}
		set, err := loadPacks(packs, builder)
		for _, file := range slices.Backward(vocabularies) {
			var body []byte
			if err == nil {
				body, err = l.store.FileBody(ctx, project.VocabularyFile, file.Number)
			}
			if err == nil {
				err = addVocabulary(builder, file.Name, file.Info.Encoding, body)
			}
		}
		if err != nil {
			return nil, err
		}
		return extract.New(extract.Options{Vocab: builder.Build(), Packs: set}), nil
	})
}

// Import stores notes, each with its language: its own, else fallback, else the detected one.
func (l *Library) Import(ctx context.Context, who string, docs iter.Seq2[*casebook.Document, error], fallback string, options project.ImportOptions) (project.Imported, error) {
	analyzer, err := l.Analyzer(ctx)
	if err != nil {
		return project.Imported{}, err
	}
	return l.store.Import(ctx, who, analyzer.WithLanguages(docs, fallback), options)
}
