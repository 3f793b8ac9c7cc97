package jobs

import (
	"cmp"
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
	"casebook/internal/output"
	"casebook/internal/project"
	"casebook/lang"
	"casebook/ner"
	"casebook/vocab"
)

// VocabularyInfo is what is recorded of a vocabulary file.
type VocabularyInfo struct {
	Encoding string `json:"encoding,omitempty"`
}

// AddVocabulary stores a vocabulary file if it can be read.
func (l *Library) AddVocabulary(ctx context.Context, who, name, encoding string, body []byte) error {
	file := project.File[VocabularyInfo]{Name: name, Info: VocabularyInfo{encoding}}
	if _, err := loadVocabulary(nil, []project.File[VocabularyInfo]{file}, func(int64) ([]byte, error) { return body, nil }); err != nil {
		return err
	}
	return l.store.Update(ctx, who, func(tx *project.Tx) error {
		_, err := tx.AddFile(project.VocabularyFile, name, VocabularyInfo{encoding}, body)
		return err
	})
}

// loadVocabulary joins the lexicon, the packs' tables and files that are listed with the latest first.
// The cache of large vocabularies goes by content, so it knows them again in any temporary folder.
func loadVocabulary(tables map[string]string, files []project.File[VocabularyInfo], body func(number int64) ([]byte, error)) (v *vocab.Vocabulary, err error) {
	err = output.InTempDir(func(dir string) error {
		options := vocab.LoadOptions{Tables: tables}
		for i, file := range slices.Backward(files) {
			// Two files may have one name, and none may be taken for another's companion.
			path := filepath.Join(dir, fmt.Sprint(i), filepath.Base(file.Name))
			content, err := body(file.Number)
			if err != nil {
				return err
			}
			if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
				return err
			}
			options.Files = append(options.Files, vocab.File{Path: path, Encoding: file.Info.Encoding})
		}
		if v, err = vocab.Load(options); err != nil {
			message := err.Error()
			for _, file := range options.Files {
				message = WithoutDir(message, filepath.Dir(file.Path))
			}
			return project.Invalidf("%s", message)
		}
		return nil
	})
	return v, err
}

// AddModel stores a tagger's file if it can be read, and returns its number.
func (l *Library) AddModel(ctx context.Context, who, name string, body []byte) (number int64, err error) {
	model, err := ner.Unmarshal(body)
	if err != nil {
		return 0, project.Invalidf("%s: %w", name, err)
	}
	err = l.store.Update(ctx, who, func(tx *project.Tx) error {
		number, err = tx.AddFile(project.ModelFile, name, model.Info, body)
		return err
	})
	return number, err
}

// ModelFile describes a stored model without loading it.
func (l *Library) ModelFile(ctx context.Context, number int64) (project.File[ner.Info], error) {
	files, err := project.Files[ner.Info](ctx, l.store, project.ModelFile)
	for _, file := range files {
		if file.Number == number {
			return file, nil
		}
	}
	return project.File[ner.Info]{}, cmp.Or(err, project.Invalidf("there is no model %d", number))
}

// Pack is the files of a language pack, by name.
type Pack map[string][]byte

var languageCode = regexp.MustCompile(`^[a-z]{2,3}$`)

// AddPack stores a language pack if it can be read, in place of the project's earlier one for that language.
func (l *Library) AddPack(ctx context.Context, who, code string, pack Pack) error {
	_, tables, err := loadPacks(map[string]Pack{code: pack})
	if err == nil {
		_, err = loadVocabulary(tables, nil, nil)
	}
	if err != nil {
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

// loadPacks joins packs with the built-in ones, and returns their term tables too.
func loadPacks(packs map[string]Pack) (set *lang.Set, tables map[string]string, err error) {
	err = output.InTempDir(func(dir string) error {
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
		if set, err = lang.Load(folders...); err == nil {
			set.Detect("") // reads its word lists while the folder is there
			tables, err = set.Terms()
		}
		if err != nil {
			return project.Invalidf("%s", WithoutDir(err.Error(), dir))
		}
		return nil
	})
	return set, tables, err
}

// Analyzer knows the built-in lexicon and languages, and those of the project.
func (l *Library) Analyzer(ctx context.Context) (*extract.Analyzer, error) {
	vocabularies, errVocabularies := project.Files[VocabularyInfo](ctx, l.store, project.VocabularyFile)
	packFiles, errPacks := project.Files[[]string](ctx, l.store, project.PackFile)
	if err := errors.Join(errVocabularies, errPacks); err != nil {
		return nil, err
	}
	return l.analyzer.get(fmt.Sprint(vocabularies, packFiles), func() (*extract.Analyzer, error) {
		packs := map[string]Pack{}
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
		set, tables, err := loadPacks(packs)
		if err != nil {
			return nil, err
		}
		vocabulary, err := loadVocabulary(tables, vocabularies, func(number int64) ([]byte, error) {
			return l.store.FileBody(ctx, project.VocabularyFile, number)
		})
		if err != nil {
			return nil, err
		}
		return extract.New(extract.Options{Vocab: vocabulary, Packs: set}), nil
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
