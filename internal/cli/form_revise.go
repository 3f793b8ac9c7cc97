package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/formgen"
	"casebook/internal/output"
)

func (a *app) formReviseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revise IN [-o OUT]",
		Short: "Propose merges, drops and renames for built forms",
		Long: `Propose merges, drops and renames, each with its reason, for the folder that form
build wrote, one of its groups, or one form.json. Accept or reject them in OUT
(.yaml, .json, .csv or .tsv), then build again with --revisions OUT. If OUT
exists, its revisions and your decisions stay, and only new proposals are added.`,
		Example: `  casebook form revise dataset -o revisions.yaml
  casebook form build corpus/ -o dataset --revisions revisions.yaml`,
		Args: cobra.ExactArgs(1),
	}
	path := cmd.Flags().StringP("output", "o", "", "`FILE` to write or add to (default standard output)")
	knowledge, server := a.knowledgeFlags(cmd), a.llmFlags(cmd, "its model reads the labels, and proposes further merges")
	embedder := a.embedderFlag(cmd, "it proposes to merge labels that mean the same")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		forms, inputs, err := readFillings(args[0])
		if err != nil {
			return err
		}
		analyzer, err := knowledge.analyzer("")
		if err != nil {
			return err
		}
		if err := output.CheckNotInput(*path, inputs...); err != nil {
			return err
		}
		var content []byte
		var known []formgen.Revision
		if info, err := os.Stat(*path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if known, err = formgen.ReadRevisions(*path, ""); err != nil {
				return err
			}
			if content, err = os.ReadFile(*path); err != nil {
				return err
			}
		}
		proposals := formgen.Propose(forms, known, analyzer)
		if opened, err := embedder.open(cmd.Context()); err != nil {
			return err
		} else if opened != nil {
			merges, err := (&formgen.Encoder{Embedder: opened}).ProposeMerges(forms, slices.Concat(known, proposals), analyzer)
			if err != nil {
				return err
			}
			proposals = append(proposals, merges...)
		}
		model, modelErr := server.forForms(cmd.Context())
		if modelErr != nil {
			return modelErr
		} else if model != nil {
			defer server.report()
			var merges []formgen.Revision
			merges, modelErr = model.ProposeMerges(forms, slices.Concat(known, proposals))
			proposals = append(proposals, merges...)
		}
		if content == nil {
			content, err = formgen.EncodeRevisions(*path, proposals)
		} else if len(proposals) > 0 {
			content, err = formgen.AppendRevisions(*path, content, known, proposals)
		}
		if err == nil {
			err = output.WriteFile(*path, a.stdout, content)
		}
		if err == nil {
			a.say("%s; %d earlier kept", count(len(proposals), "new proposal"), len(known))
		}
		return errors.Join(err, modelErr)
	}
	return cmd
}

// readFillings reads a dataset's forms, or one form, with the gold that lies beside each.
func readFillings(path string) (forms []formgen.Filling, files []string, err error) {
	formPaths := []string{path}
	if isFolder(path) {
		if formPaths, err = formgen.GroupFolders(path); err != nil {
			return nil, nil, err
		}
		for i, folder := range formPaths {
			formPaths[i] = filepath.Join(folder, formgen.FormFile)
		}
	}
	for _, formPath := range formPaths {
		var f formgen.Filling
		if f.Form, err = format.ReadForm(formPath); err != nil {
			return nil, nil, err
		}
		goldPath := filepath.Join(filepath.Dir(formPath), formgen.GoldFile)
		if f.Gold, err = format.ReadAnswers(goldPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		forms, files = append(forms, f), append(files, formPath, goldPath)
	}
	return forms, files, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
