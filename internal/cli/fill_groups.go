package cli

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"casebook"
	"casebook/format"
	"casebook/format/source"
	"casebook/formgen"
	"casebook/internal/output"
)

// fillFunc fills one form from the notes at some paths.
type fillFunc func(form *casebook.Form, formPath string, notes []string) (iter.Seq2[*casebook.Sheet, error], error)

// fillDataset fills each group's form from the group's own notes. All answers
// go to one JSONL stream or, if the output has no extension, to a folder for each group.
func (a *app) fillDataset(args []string, out *destination, fillForm fillFunc) error {
	dataset, notes := args[0], args[len(args)-1]
	if len(args) > 2 || !isFolder(notes) {
		return usagef("%s is a folder of groups, each of which has its own notes; name nothing else, or name one group's %s", dataset, formgen.FormFile)
	}
	folders, err := formgen.GroupFolders(dataset)
	if err != nil {
		return err
	}
	var inputs []string
	forms, streams := make([]*casebook.Form, len(folders)), make([]iter.Seq2[*casebook.Sheet, error], len(folders))
	for i, folder := range folders {
		formPath, notesPath := filepath.Join(folder, formgen.FormFile), groupFile(dataset, folder, notes, formgen.NotesFile)
		if forms[i], err = a.readForm(formPath, ""); err != nil {
			return err
		}
		if streams[i], err = fillForm(forms[i], formPath, []string{notesPath}); err != nil {
			return err
		}
		inputs = append(inputs, formPath, notesPath, filepath.Join(folder, formgen.GoldFile))
	}
	if !output.IsStdout(out.path) && (isFolder(out.path) || source.Extension(out.path) == "") {
		return writeGroupFolders(out, func(i int) string { return groupFile(dataset, folders[i], "", answersFile) }, forms, streams)
	}
	if chosen, err := out.use.Choose(out.to, out.path); err == nil && chosen.Name != "jsonl" {
		return usagef("%s holds one form, and the folder has a form for each group; write JSONL, or a folder with --to %s -o FOLDER", chosen.Name, chosen.Name)
	}
	out.to = "jsonl"
	return out.writeSheets(&casebook.Form{}, func(yield func(*casebook.Sheet, error) bool) {
		for _, stream := range streams {
			for sheet, err := range stream {
				if !yield(sheet, err) {
					return
				}
			}
		}
	}, inputs...)
}

func writeGroupFolders(out *destination, name func(group int) string, forms []*casebook.Form, streams []iter.Seq2[*casebook.Sheet, error]) error {
	extension := ".jsonl"
	if out.to != "" {
		chosen, err := format.AnswersOut.Choose(out.to, "")
		if err != nil {
			return usageError{err}
		}
		extension = chosen.Extensions[0]
	}
	folder, err := output.CreateFolder(out.path)
	if err != nil {
		return err
	}
	defer folder.Abort()
	for i, form := range forms {
		file := *out
		file.path = folder.Path(strings.TrimSuffix(name(i), ".jsonl") + extension)
		if err := file.writeSheets(form, streams[i]); err != nil {
			return fmt.Errorf("%s: %w", form.ID, err)
		}
	}
	return folder.Close()
}
