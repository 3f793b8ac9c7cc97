package cli

import (
	"errors"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"casebook"
	"casebook/fill"
	"casebook/format"
	"casebook/format/field"
	"casebook/format/source"
	"casebook/format/visit"
)

// study holds the flags that fit a form to a study's database.
type study struct {
	fill.Study
	app                                *app
	hints, repeating                   []string
	visitsPath, recordsPath, matchItem string
	visits                             *visit.Table
	records                            *format.Records
}

// hintFlags adds the flags that change how a form is understood.
func (a *app) hintFlags(cmd *cobra.Command) *study {
	s := &study{app: a}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.hints, "hints", nil, "`FILE` of hints, keyed by field name (repeatable)")
	flags.StringSliceVar(&s.Instruments, "instrument", nil, "use only the fields of the instrument `NAME` (repeatable)")
	flags.StringSliceVar(&s.repeating, "repeating", nil, "the instrument `NAME` has a row for each observation (repeatable)")
	return s
}

// studyFlags adds those, and the flags for events and existing records.
func (a *app) studyFlags(cmd *cobra.Command, out *destination) *study {
	s, flags := a.hintFlags(cmd), cmd.Flags()
	flags.StringVar(&s.visitsPath, "visits", "", "`FILE` with the date window of each event, for --by visit")
	flags.StringVar(&s.Event, "event", "", "`NAME` of the event that all notes belong to")
	flags.StringVar(&s.recordsPath, "records", "", "the study's `EXPORT`, for record ids, instances and branching; a REDCap import file then holds only new values")
	flags.StringVar(&s.matchItem, "match", "", "`FIELD` of the records that holds the notes' patient ids (default the record id)")
	flags.StringVar(&out.review, "review", "", "`FILE` for disagreements with the records and unmatched patients (default OUT.review.csv)")
	return s
}

func (s *study) check(by string) error {
	switch {
	case (by == "visit") != (s.visitsPath != ""):
		return usagef("--by visit and --visits FILE go together; the file has the columns event, from and to")
	case by == "visit" && s.Event != "":
		return usagef("use either --event or --by visit")
	case s.matchItem != "" && s.recordsPath == "":
		return usagef("--match needs --records")
	}
	return nil
}

// inputs are the files that the output may not replace.
func (s *study) inputs() []string {
	return slices.DeleteFunc(append([]string{s.visitsPath, s.recordsPath}, s.hints...), func(path string) bool { return path == "" })
}

// prepare adds to a form what the flags and their files say of it.
func (s *study) prepare(form *casebook.Form, notes format.ReadOptions) (err error) {
	options := format.ReadOptions{Stdin: s.app.stdin, Warn: s.app.warn, DateOrder: notes.DateOrder}
	for _, path := range s.hints {
		if err := withEncoding(options, notes.Encoding, func(o format.ReadOptions) error { return format.ApplyHints(form, path, o) }); err != nil {
			return err
		}
	}
	for _, name := range s.repeating {
		if !slices.ContainsFunc(form.Items, func(item casebook.Item) bool { return item.Group == name }) {
			return usagef("--repeating: the form has no instrument %q", name)
		}
		for i := range form.Items {
			form.Items[i].Repeats = form.Items[i].Repeats || form.Items[i].Group == name
		}
	}
	listsEvents := len(form.Events) > 0
	if listsEvents && s.Event != "" && !slices.ContainsFunc(form.Events, func(e casebook.Event) bool { return e.ID == s.Event }) {
		return usagef("--event: the form has no event %q; use an id such as %s", s.Event, form.Events[0].ID)
	}
	if s.recordsPath != "" {
		if err := s.readRecords(form, options, notes.Encoding); err != nil {
			return err
		}
	}
	if s.visitsPath == "" {
		return nil
	}
	return withEncoding(options, notes.Encoding, func(o format.ReadOptions) error {
		s.visits, err = format.ReadVisits(s.visitsPath, form, listsEvents, o)
		return err
	})
}

func (s *study) readRecords(form *casebook.Form, options format.ReadOptions, encoding string) (err error) {
	err = withEncoding(options, encoding, func(o format.ReadOptions) error {
		s.records, err = format.ReadRecords(s.recordsPath, form, o)
		return err
	})
	if err == nil && s.matchItem != "" {
		err = s.records.MatchBy(s.matchItem)
	}
	if err == nil {
		s.records.Describe()
		s.Records = s.records
	}
	return err
}

// withEncoding reads a file that goes with the notes. --encoding is the notes', so it applies only to a file that is not UTF-8.
func withEncoding(options format.ReadOptions, encoding string, read func(format.ReadOptions) error) error {
	err := read(options)
	if errors.Is(err, source.ErrEncoding) && encoding != "" {
		options.Encoding = encoding
		return read(options)
	}
	return err
}

// limited returns the form that is written: the record id and the chosen instruments.
func (s *study) limited(form *casebook.Form) *casebook.Form {
	if len(s.Instruments) == 0 {
		return form
	}
	part := *form
	part.Items = slices.DeleteFunc(slices.Clone(form.Items), func(item casebook.Item) bool { return !slices.Contains(s.Instruments, item.Group) })
	return &part
}

// fillVisits warns, at the end, of the notes that are in no window.
func (s *study) fillVisits(filler *fill.Filler, docs iter.Seq2[*casebook.Document, error]) iter.Seq2[*casebook.Sheet, error] {
	return func(yield func(*casebook.Sheet, error) bool) {
		var outside field.Losses
		for sheet, err := range filler.Visits(docs, s.visits, func(doc *casebook.Document) { outside.Add("notes in no visit's window were not used", doc.ID) }) {
			if !yield(sheet, err) {
				return
			}
		}
		if message := outside.String(); message != "" {
			s.app.warn(message)
		}
	}
}
