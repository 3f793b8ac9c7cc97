package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"casebook/fill"
	"casebook/format/source"
	"casebook/internal/jobs"
	"casebook/internal/project"
	"casebook/ner"
)

// jobStart is a command that starts one kind of job.
type jobStart struct {
	*jobRun
	kind, model string
	settings    project.JobSettings
}

func (a *app) jobStartFlags(cmd *cobra.Command, kind string) *jobStart {
	s := &jobStart{jobRun: a.jobRunFlags(cmd), kind: kind}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context(), s.add) }
	return s
}

func (s *jobStart) modelFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&s.model, "model", "", "`NUMBER` or name of one of the project's taggers: "+usage)
}

func (s *jobStart) add(ctx context.Context) (_ int64, err error) {
	if s.model != "" {
		if s.settings.Model, err = findModel(ctx, s.store, s.model); err != nil {
			return 0, err
		}
	}
	return s.queue.Add(ctx, project.CommandLine, s.kind, s.settings)
}

// findModel returns the number of the model with a number, or of the latest with a name.
func findModel(ctx context.Context, store *project.Store, name string) (int64, error) {
	models, err := project.Files[ner.Info](ctx, store, project.ModelFile)
	if err != nil {
		return 0, err
	}
	for _, model := range models {
		if name == strconv.FormatInt(model.Number, 10) || name == model.Name {
			return model.Number, nil
		}
	}
	return 0, fmt.Errorf("the project has no model %s; casebook project list shows them, and casebook project add model FILE adds one", name)
}

func (a *app) jobDeidCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deid", Short: "De-identify every note", Args: cobra.NoArgs,
		Long: "De-identify every note, under the project's own key. No method finds every identifier, so a person\n" +
			"must check the result; annotators never see it. project export --set deidentified writes it.",
	}
	s := a.jobStartFlags(cmd, jobs.Deidentify)
	s.modelFlag(cmd, "all of its labels count as identifiers")
	cmd.Flags().BoolVar(&s.settings.Surrogates, "surrogates", false, "write invented names and shifted dates instead of placeholders")
	return cmd
}

func (a *app) jobPreannotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "preannotate", Short: "Suggest spans in every note", Args: cobra.NoArgs,
		Long: "Suggest spans in every note, with the labels of the project's schema. project export --set suggested writes them.",
	}
	s := a.jobStartFlags(cmd, jobs.Preannotate)
	s.modelFlag(cmd, "its spans are suggested too")
	chosen := cmd.Flags().Bool("chosen", false, "only the notes that are chosen for annotation")
	cmd.PreRun = func(*cobra.Command, []string) { s.settings.All = !*chosen }
	return cmd
}

func (a *app) jobTagCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tag MODEL", Short: "Mark spans in every note with one of the project's taggers", Args: cobra.ExactArgs(1),
		Long: "Mark spans in every note with one of the project's taggers, named by number or file name.\nproject export --set tagged writes them.",
	}
	s := a.jobStartFlags(cmd, jobs.Tag)
	cmd.PreRun = func(_ *cobra.Command, args []string) { s.model = args[0] }
	return cmd
}

func (a *app) jobTrainCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "train", Short: "Train a tagger on the project's finished notes", Args: cobra.NoArgs}
	s, seed := a.jobStartFlags(cmd, jobs.Train), seedFlag(cmd)
	s.crew.withEncoder(cmd)
	cmd.Flags().BoolVar(&s.settings.GoldOnly, "gold-only", false, "leave out the notes that are not adjudicated")
	epochs := cmd.Flags().Uint("epochs", 0, "passes over the notes (default by their size)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s.settings.Seed, s.settings.Epochs, s.settings.Encoder = *seed, int(*epochs), s.crew.encoder
		// An encoder that a worker has need not be on this machine.
		err := s.location.with(cmd.Context(), false, func(store *project.Store) error {
			workers, err := store.Workers(cmd.Context())
			if slices.ContainsFunc(workers, func(w project.Worker) bool { return w.Encoder == s.crew.encoder }) {
				s.crew.encoder = ""
			}
			return err
		})
		if err != nil {
			return err
		}
		return s.run(cmd.Context(), func(ctx context.Context) (int64, error) {
			if s.crew.encoder != "" {
				s.settings.Encoder = s.queue.Self().Encoder
			}
			return s.add(ctx)
		})
	}
	return cmd
}

func (a *app) jobFillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "fill FORM", Short: "Fill one of the project's forms from every note", Args: cobra.ExactArgs(1),
		Long: `Fill one of the project's forms, named by its id, from every note. Decisions of reviewers are kept.
The engines llm and hybrid run on the workers that were started with --llm, and here too if you give it.
project export --form FORM --unreviewed writes the answers.`,
		Example: `  casebook job fill admission --by patient
  casebook job fill admission --by visit --visits visits.csv
  casebook job fill admission --engine hybrid`,
	}
	s, flags, visits := a.jobStartFlags(cmd, jobs.Fill), cmd.Flags(), jobs.VisitsInfo{}
	model, settings := s.crew.withLanguageModel(cmd).model, &s.settings
	s.modelFlag(cmd, "its entities confirm ambiguous terms, and answer the items named like their label")
	choiceFlag(cmd, &settings.By, "by", "fill one form for each (default as before, or note)", jobs.ByNote, jobs.ByPatient, jobs.ByVisit)
	choiceFlag(cmd, &settings.Engine, "engine", "what fills the form (default builtin, or hybrid with --llm)",
		string(fill.BuiltIn), string(fill.Baseline), string(fill.LLM), string(fill.Hybrid), string(fill.Paper))
	flags.StringVar(&settings.Event, "event", "", "`NAME` of the event that all notes belong to")
	visitsPath := flags.String("visits", "", "`FILE` with the date window of each event, for --by visit (default the form's last)")
	encodingFlag(cmd, &visits.Encoding)
	choiceFlag(cmd, &visits.DateOrder, "date-order", "order of dates such as 03/04/2024 in the table of visits", "dmy", "mdy")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *visitsPath != "" && settings.By != jobs.ByVisit:
			return usagef("--visits is for --by visit")
		case settings.By == jobs.ByVisit && settings.Event != "":
			return usagef("use either --event or --by visit")
		case settings.Engine != "" && !fill.Engine(settings.Engine).UsesModel() && model.URL+model.Model != "":
			return usagef("--engine %s uses no language model; leave out --llm, or choose hybrid or llm", settings.Engine)
		case model.URL == "" && model.Model != "": // it names the workers' model
			settings.LLM, s.crew.model = model.Model, nil
		}
		return s.run(cmd.Context(), func(ctx context.Context) (int64, error) {
			form, err := s.store.FormByID(ctx, args[0])
			if settings.Form, visits.Form = form.Number, form.Number; err == nil && *visitsPath != "" {
				settings.Visits, err = s.addVisits(ctx, *visitsPath, visits)
			}
			if err != nil {
				return 0, err
			} else if model.URL != "" {
				settings.LLM = s.queue.Self().LLM
			}
			return s.add(ctx)
		})
	}
	return cmd
}

func (s *jobStart) addVisits(ctx context.Context, path string, info jobs.VisitsInfo) (int64, error) {
	if path == source.Stdin {
		return 0, errors.New("--visits takes a file, since the project keeps it")
	}
	body, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	return s.queue.AddVisits(ctx, project.CommandLine, filepath.Base(path), info, body)
}
