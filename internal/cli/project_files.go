package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/project"
)

func (a *app) projectAddCommand() *cobra.Command {
	return group("add", "Add a form, tagger, vocabulary or language pack, which every worker then has",
		a.addFormCommand(), a.addModelCommand(), a.addVocabCommand(), a.addPackCommand())
}

// adding makes a command that stores what its one argument names, and says what add returns.
func (a *app) adding(use, short string, add func(ctx context.Context, store *project.Store, path string) (string, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
	location := projectFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), true, func(store *project.Store) error {
			added, err := add(cmd.Context(), store, args[0])
			if err == nil {
				a.say("the project has %s", added)
			}
			return err
		})
	}
	return cmd
}

func (a *app) addFormCommand() *cobra.Command {
	var id, encoding string
	var hints *study
	cmd := a.adding("form FILE", "Add a form, or a new version of one with the same id", func(ctx context.Context, store *project.Store, path string) (string, error) {
		form, err := a.readForm(path, encoding)
		if err == nil {
			err = hints.prepare(form, format.ReadOptions{Encoding: encoding})
		}
		if err != nil {
			return "", err
		}
		form.ID = cmp.Or(id, form.ID)
		number, err := store.SaveForm(ctx, project.CommandLine, form)
		if err != nil {
			return "", err
		}
		stored, err := store.Form(ctx, number, 0)
		return fmt.Sprintf("the form %s, at version %d", stored.ID, stored.Version), err
	})
	hints = &study{app: a}
	cmd.Flags().StringArrayVar(&hints.hints, "hints", nil, "`FILE` of hints, keyed by field name (repeatable)")
	cmd.Flags().StringSliceVar(&hints.repeating, "repeating", nil, "the instrument `NAME` has a row for each observation (repeatable)")
	cmd.Flags().StringVar(&id, "id", "", "`ID` to store it under (default its own)")
	encodingFlag(cmd, &encoding)
	return cmd
}

func (a *app) addModelCommand() *cobra.Command {
	return a.adding("model FILE", "Add a tagger from ner train or ner import", func(ctx context.Context, store *project.Store, path string) (string, error) {
		body, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		number, err := jobs.NewLibrary(store).AddModel(ctx, project.CommandLine, filepath.Base(path), body)
		return fmt.Sprintf("%s as model %d", filepath.Base(path), number), err
	})
}

func (a *app) addVocabCommand() *cobra.Command {
	var encoding string
	cmd := a.adding("vocab FILE", "Add a vocabulary: OBO, UMLS MRCONSO, babelon or a term table", func(ctx context.Context, store *project.Store, path string) (string, error) {
		body, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		return "the vocabulary " + filepath.Base(path), jobs.NewLibrary(store).AddVocabulary(ctx, project.CommandLine, filepath.Base(path), encoding, body)
	})
	encodingFlag(cmd, &encoding)
	return cmd
}

func (a *app) addPackCommand() *cobra.Command {
	return a.adding("pack FOLDER", "Add a language pack, before importing notes in its language", func(ctx context.Context, store *project.Store, path string) (string, error) {
		entries, errEntries := os.ReadDir(path)
		absolute, errAbsolute := filepath.Abs(path)
		pack, err := jobs.Pack{}, errors.Join(errEntries, errAbsolute)
		for _, entry := range entries {
			if name := entry.Name(); err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".") {
				pack[name], err = os.ReadFile(filepath.Join(path, name))
			}
		}
		if err != nil {
			return "", err
		}
		code := strings.ToLower(filepath.Base(absolute))
		return "a language pack for " + code, jobs.NewLibrary(store).AddPack(ctx, project.CommandLine, code, pack)
	})
}

// removable are the kinds of file that people add.
var removable = []project.FileKind{project.ModelFile, project.VocabularyFile, project.PackFile, project.VisitsFile}

type listedFile struct {
	Kind    project.FileKind `json:"kind"`
	Number  int64            `json:"number"`
	Name    string           `json:"name"`
	Created time.Time        `json:"created"`
	Size    int64            `json:"size"`
}

func listFiles(ctx context.Context, store *project.Store) ([]listedFile, error) {
	listed := []listedFile{}
	for _, kind := range removable {
		files, err := project.Files[any](ctx, store, kind)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			listed = append(listed, listedFile{kind, file.Number, file.Name, file.Created, file.Size})
		}
	}
	return listed, nil
}

func (a *app) projectListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Count a project's notes, and list its forms, taggers, vocabularies and packs", Args: cobra.NoArgs}
	location, report := projectFlag(cmd), a.reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			counts, errCounts := store.Counts(cmd.Context())
			forms, errForms := store.Forms(cmd.Context())
			files, errFiles := listFiles(cmd.Context(), store)
			if err := errors.Join(errCounts, errForms, errFiles); err != nil {
				return err
			}
			return report.print(map[string]any{"notes": counts.Notes, "forms": forms, "files": files}, func(p *page) {
				p.linef("The project has %s, %s and %s.", count(int(counts.Notes), "note"), count(len(forms), "form"), count(len(files), "file"))
				formRows, fileRows := [][]string{row("Form", "Version", "Filled by", "Title")}, [][]string{row("Number", "Kind", "Name", "Bytes", "Added")}
				for _, form := range forms {
					formRows = append(formRows, row(form.ID, form.Version, form.Unit, form.Title))
				}
				for _, file := range files {
					fileRows = append(fileRows, row(file.Number, file.Kind, file.Name, file.Size, file.Created.Local().Format(time.DateTime)))
				}
				for _, rows := range [][][]string{formRows, fileRows} {
					if len(rows) > 1 {
						p.table(rows)
					}
				}
			})
		})
	}
	return cmd
}

func (a *app) projectRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NUMBER", Short: "Remove a tagger, vocabulary or pack, by its number in project list", Args: cobra.ExactArgs(1)}
	location := projectFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			files, err := listFiles(cmd.Context(), store)
			for _, file := range files {
				if strconv.FormatInt(file.Number, 10) == args[0] {
					return store.RemoveFile(cmd.Context(), project.CommandLine, file.Kind, file.Number)
				}
			}
			return cmp.Or(err, fmt.Errorf("the project has no file with the number %s; casebook project list shows them", args[0]))
		})
	}
	return cmd
}
