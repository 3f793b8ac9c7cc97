package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"casebook"
	"casebook/format"
	"casebook/formgen"
	"casebook/score"
)

// answersFile is what a group's answers are called in a folder of groups.
const answersFile = "answers.jsonl"

// groupFile returns the path of one group's file in a folder that is laid out like the dataset.
func groupFile(dataset, group, folder, name string) string {
	below, _ := filepath.Rel(dataset, group) // the group was found under the dataset
	return filepath.Join(folder, below, name)
}

// readDataset reads every group of a folder that form build wrote. Gold and
// answers are each a folder with the same groups, or one file for all forms.
func readDataset(dataset, gold, answers string, options format.ReadOptions) ([]score.Group, error) {
	folders, err := formgen.GroupFolders(dataset)
	if err != nil {
		return nil, err
	}
	groups := make([]score.Group, len(folders))
	for i, folder := range folders {
		if groups[i].Form, err = format.ReadFormWith(filepath.Join(folder, formgen.FormFile), options); err != nil {
			return nil, err
		}
	}
	for _, part := range []struct {
		path, name string
		of         func(*score.Group) *[]casebook.Filled
	}{
		{gold, formgen.GoldFile, func(g *score.Group) *[]casebook.Filled { return &g.Gold }},
		{answers, answersFile, func(g *score.Group) *[]casebook.Filled { return &g.Answers }},
	} {
		if !isFolder(part.path) {
			if err := distribute(part.path, options, groups, part.of); err != nil {
				return nil, err
			}
			continue
		}
		for i, folder := range folders {
			path := groupFile(dataset, folder, part.path, part.name)
			if *part.of(&groups[i]), err = format.ReadAnswersWith(path, options); errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s is missing; a folder needs a %s for each group", path, part.name)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return groups, nil
}

// distribute gives each line of a file to the group whose form it names, or else whose gold has its note.
func distribute(path string, options format.ReadOptions, groups []score.Group, of func(*score.Group) *[]casebook.Filled) error {
	lines, err := format.ReadAnswersWith(path, options)
	if err != nil {
		return err
	}
	byNote := map[string]int{}
	for i, group := range groups {
		for _, gold := range group.Gold {
			byNote[gold.ID] = i
		}
	}
	for _, line := range lines {
		i, found := byNote[line.ID]
		if line.Form != "" {
			i = slices.IndexFunc(groups, func(g score.Group) bool { return g.Form.ID == line.Form })
			found = i >= 0
		}
		if !found {
			return fmt.Errorf(`%s: the "form" of note %s is %q, which is no group of the dataset`, path, line.ID, line.Form)
		}
		*of(&groups[i]) = append(*of(&groups[i]), line)
	}
	return nil
}

// keepSplit leaves out the notes that are not in the given part of a dataset's split.
func keepSplit(dataset, split string, groups []score.Group) error {
	folders, err := formgen.GroupFolders(dataset)
	if err != nil {
		return err
	}
	for i, folder := range folders {
		others := map[string]bool{}
		for doc, err := range format.ReadDocuments([]string{filepath.Join(folder, formgen.NotesFile)}, format.ReadOptions{}) {
			if err != nil {
				return err
			}
			if doc.Meta[formgen.MetaSplit] == "" {
				return fmt.Errorf(`note %s has no "split" in its "meta", so --split cannot be used`, doc.ID)
			}
			others[doc.ID] = doc.Meta[formgen.MetaSplit] != split
		}
		isOther := func(f casebook.Filled) bool { return others[f.ID] }
		groups[i].Gold, groups[i].Answers = slices.DeleteFunc(groups[i].Gold, isOther), slices.DeleteFunc(groups[i].Answers, isOther)
	}
	return nil
}
