package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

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
	defer runtime.KeepAlive(make([]byte, gcSlack))
	return errors.Join(use(store), store.Close())
}

// checkOutput keeps a result from replacing the project's own database.
func (l projectLocation) checkOutput(path string) error {
	return output.CheckNotInput(path, project.DatabaseFiles(l.resolved())...)
}

func (a *app) projectCommand() *cobra.Command {
	return group("project", "Add to, export, back up and move a study's database",
		a.projectImportCommand(), a.projectAddCommand(), a.projectListCommand(), a.projectRemoveCommand(), a.projectExportCommand(),
		a.projectBackupCommand(), a.projectRestoreCommand(), a.projectMoveCommand())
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

func (a *app) projectMoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "move URL|DIR", Short: "Move a project to an empty PostgreSQL database, or to a new folder", Args: cobra.ExactArgs(1),
		Long:    "Copy a project, whole or not at all, to an empty PostgreSQL database or a new folder. Stop its server and workers first.",
		Example: `  casebook project move postgres://casebook@db/study --project study`,
	}
	location := projectFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			err := store.MoveTo(cmd.Context(), args[0])
			if err == nil {
				a.say("moved, without sessions, API tokens and the list of jobs; the old project is unchanged, so use only the new one from now on")
			}
			return err
		})
	}
	return cmd
}
