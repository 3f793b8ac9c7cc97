package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/internal/jobs"
	"casebook/internal/output"
	"casebook/internal/project"
)

// projectLocation is a folder or a PostgreSQL URL. Empty is the default.
type projectLocation string

func projectFlag(cmd *cobra.Command) *projectLocation {
	// The default is not the flag's own, since --help would print a URL's password.
	return (*projectLocation)(cmd.Flags().String("project", "", "`DIR` or postgres:// URL of the project (default $CASEBOOK_PROJECT, or casebook-project)"))
}

func (l projectLocation) resolved() string {
	return cmp.Or(string(l), os.Getenv("CASEBOOK_PROJECT"), "casebook-project")
}

// with opens the project for use. Unless create is set, a mistyped folder is an error and not a new project.
func (l projectLocation) with(ctx context.Context, create bool, use func(*project.Store) error) error {
	if !create && !project.Exists(l.resolved()) {
		return fmt.Errorf("there is no project in %s; name one with --project", l.resolved())
	}
	store, err := project.Open(ctx, l.resolved())
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// checkOutput keeps a result from replacing the project's own database.
func (l projectLocation) checkOutput(path string) error {
	return output.CheckNotInput(path, project.DatabaseFiles(l.resolved())...)
}

func (a *app) projectCommand() *cobra.Command {
	return group("project", "Import, export, back up and restore a workbench's project",
		a.projectImportCommand(), a.projectExportCommand(), a.projectBackupCommand(), a.projectRestoreCommand())
}

func (a *app) projectImportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import IN...", Short: "Add notes, with any annotations, to a project", Args: cobra.MinimumNArgs(1)}
	location, in := projectFlag(cmd), a.inputFlags(cmd)
	deidentified := cmd.Flags().Bool("deidentified", false, "record that the notes hold no identifiers, so that any annotator may see them")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), true, func(store *project.Store) error {
			progress := a.progress("notes", 0)
			imported, err := jobs.NewLibrary(store).Import(cmd.Context(), project.CommandLine, in.documents(args), in.Lang, project.ImportOptions{
				Deidentified: *deidentified, Failed: func(err error) { a.noteFailed(err) }, Progress: progress.add})
			progress.done()
			a.say("%s added, %d already there, %d with annotations", count(imported.Added, "note"), imported.Known, imported.Annotated)
			return err
		})
	}
	return cmd
}

func (a *app) projectExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [-o OUT]", Short: "Write a project's annotated notes, or a form's answers", Args: cobra.NoArgs,
		Example: `  casebook project export --project study -o gold.jsonl
  casebook project export --project study --set annotations -o everyone.jsonl
  casebook project export --project study --form admission -o answers.csv`,
	}
	location, flags, out, set := projectFlag(cmd), cmd.Flags(), &destination{app: a, use: format.DocumentsOut}, string(project.GoldSet)
	flags.StringVarP(&out.path, "output", "o", "", "`FILE` to write (default standard output)")
	flags.StringVar(&out.to, "to", "", "`FORMAT` of the output, if its name does not say")
	suggest(cmd, "to", slices.Compact(slices.Sorted(slices.Values(slices.Concat(format.DocumentsOut.Names(), format.AnswersOut.Names()))))...)
	var sets []string
	for _, set := range project.Sets {
		sets = append(sets, string(set))
	}
	choiceFlag(cmd, &set, "set", "which notes to write", sets...)
	formID := flags.String("form", "", "write the reviewed answers of the form with this `ID`")
	unreviewed := flags.Bool("unreviewed", false, "with --form, also write the answers that nobody has reviewed")
	cmd.MarkFlagsMutuallyExclusive("set", "form")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if err := location.checkOutput(out.path); err != nil {
			return err
		}
		return location.with(ctx, false, func(store *project.Store) error {
			if *formID == "" {
				return out.writeDocuments(a.warnIfEmpty(store.Export(ctx, project.CommandLine, project.Set(set)),
					"the set "+set+" has no notes yet; --set best takes finished notes that are not adjudicated, and --set notes all notes"))
			}
			form, err := store.FormByID(ctx, *formID)
			if out.use = format.AnswersOut; err != nil {
				return err
			}
			return out.writeSheets(form.Definition, store.Sheets(ctx, project.User{Name: project.CommandLine, Role: project.Lead}, form, *unreviewed))
		})
	}
	return cmd
}

func (a *app) projectBackupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "backup -o FILE", Short: "Write the whole project to one file, while work goes on", Args: cobra.NoArgs}
	location := projectFlag(cmd)
	path := cmd.Flags().StringP("output", "o", "", "`FILE` to write, or - for standard output")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := location.checkOutput(*path); err != nil {
			return err
		}
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			if output.IsStdout(*path) {
				return store.Backup(cmd.Context(), project.CommandLine, a.stdout)
			}
			return store.BackupTo(cmd.Context(), project.CommandLine, *path)
		})
	}
	return cmd
}

func (a *app) projectRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "restore FILE", Short: "Make a project from a backup, in a new folder or an empty database", Args: cobra.ExactArgs(1)}
	location := projectFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		backup := io.NopCloser(a.stdin)
		if args[0] != "-" {
			if backup, err = os.Open(args[0]); err != nil {
				return err
			}
		}
		return errors.Join(project.Restore(cmd.Context(), location.resolved(), backup), backup.Close())
	}
	return cmd
}
