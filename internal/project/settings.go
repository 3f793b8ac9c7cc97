package project

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook"
	"casebook/preannotate"
)

// Settings are what the lead decides for the whole study.
type Settings struct {
	// Version counts the changes, so that a stale page cannot undo one.
	Version int64  `json:"version"`
	Title   string `json:"title"`
	Schema  Schema `json:"schema"`
	Manual  string `json:"manual"`
	// RetrainEvery is the number of finished notes after which the tagger learns again. Zero is never.
	RetrainEvery int `json:"retrain_every"`
}

// Schema is what annotators can mark.
type Schema struct {
	Labels     []Label     `json:"labels"`
	Relations  []string    `json:"relations"`
	Attributes []Attribute `json:"attributes"`
	// Retired are labels that are no longer offered. Marks that have them stay, and can still be saved.
	Retired []string `json:"retired,omitempty"`
}

// Label is a class of span.
type Label struct {
	Name string `json:"name"`
	// Key is the letter or digit that applies it, and Short what its tag says.
	Key     string `json:"key"`
	Short   string `json:"short"`
	Meaning string `json:"meaning"`
	// Terms are wordings that pre-annotation suggests under this label.
	Terms []string `json:"terms,omitempty"`
}

// Attribute is a property of spans, with its possible values.
type Attribute struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

var (
	//go:embed schema.tsv
	defaultLabels string
	//go:embed manual.txt
	defaultManual string
)

func defaultSettings() Settings {
	settings := Settings{Title: "Untitled study", Manual: defaultManual, Schema: Schema{
		Relations: []string{preannotate.PertainsTo, preannotate.UnitOf, preannotate.DoseOf},
		Attributes: []Attribute{
			{casebook.AttrPolarity, []string{casebook.Positive, casebook.Negative}},
			{casebook.AttrModality, []string{casebook.Actual, casebook.Hedged, casebook.Hypothetical, casebook.Generic}},
			{casebook.AttrPermanence, []string{casebook.Permanent, casebook.Finite}},
			{casebook.AttrExperiencer, []string{casebook.Patient, casebook.Other}},
			{casebook.AttrTime, []string{casebook.Current, casebook.Past}},
		},
	}}
	_, rows, _ := strings.Cut(defaultLabels, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		settings.Schema.Labels = append(settings.Schema.Labels, Label{Name: cells[0], Key: cells[1], Short: cells[2], Meaning: cells[3]})
	}
	return settings
}

// Names lists the labels of spans.
func (s Schema) Names() []string {
	names := make([]string, len(s.Labels))
	for i, label := range s.Labels {
		names[i] = label.Name
	}
	return names
}

// Offer adds the labels that the schema lacks, each with a free key if one is left.
func (s *Schema) Offer(names ...string) {
	for _, name := range names {
		if slices.Contains(s.Names(), name) {
			continue
		}
		label := Label{Name: name}
		for _, key := range strings.ToLower(name) + "abcdefghijklmnopqrstuvwxyz1234567890" {
			if isKey(string(key)) && !slices.ContainsFunc(s.Labels, func(l Label) bool { return l.Key == string(key) }) {
				label.Key = string(key)
				break
			}
		}
		s.Labels = append(s.Labels, label)
	}
}

func isKey(key string) bool {
	r, size := utf8.DecodeRuneInString(key)
	return size == len(key) && (unicode.IsLower(r) || unicode.IsDigit(r))
}

func (s Schema) check() error {
	if len(s.Labels) == 0 {
		return Invalidf("the schema needs at least one label")
	}
	names, keys := map[string]bool{}, map[string]string{}
	for _, label := range s.Labels {
		switch {
		case label.Name == "" || names[label.Name]:
			return Invalidf("the label %q is empty or comes twice", label.Name)
		case label.Key != "" && !isKey(label.Key):
			return Invalidf("the key of %s must be one small letter or digit", label.Name)
		case label.Key != "" && keys[label.Key] != "":
			return Invalidf("%s and %s both have the key %s", keys[label.Key], label.Name, label.Key)
		}
		names[label.Name], keys[label.Key] = true, label.Name
	}
	for _, attribute := range s.Attributes {
		if attribute.Name == "" || len(attribute.Values) == 0 {
			return Invalidf("the attribute %q needs a name and values, as in \"severity: mild, severe\"", attribute.Name)
		}
	}
	return nil
}

func (q session) settings() (Settings, error) {
	settings, err := one(q, decoded[Settings], `SELECT body FROM settings WHERE name = 'study'`)
	if errors.Is(err, ErrNotFound) {
		return defaultSettings(), nil
	}
	return settings, err
}

// Settings returns the study's settings, which start with the 15 classes of Anetta (2024).
func (s *Store) Settings(ctx context.Context) (Settings, error) { return s.read(ctx).settings() }

// SaveSettings replaces the settings, unless they have changed since they were read.
func (s *Store) SaveSettings(ctx context.Context, who string, settings Settings) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		return tx.changeSettings(func(current *Settings) error {
			if current.Version != settings.Version {
				return Invalidf("the settings were changed elsewhere since this page was opened; open it again in a new tab, and repeat your changes there")
			}
			*current = settings
			return nil
		})
	})
}

func (tx *Tx) changeSettings(change func(*Settings) error) error {
	if err := tx.exclusive("settings"); err != nil {
		return err
	}
	settings, err := tx.settings()
	if err != nil {
		return err
	}
	known := slices.Concat(settings.Schema.Names(), settings.Schema.Relations, settings.Schema.Retired)
	if err := change(&settings); err != nil {
		return err
	}
	if err := settings.Schema.check(); err != nil {
		return err
	}
	offered := slices.Concat(settings.Schema.Names(), settings.Schema.Relations)
	settings.Schema.Retired = slices.DeleteFunc(known, func(name string) bool { return slices.Contains(offered, name) })
	settings.Version++
	if err := tx.Keep("study", settings); err != nil {
		return err
	}
	return tx.Log("change settings", settings)
}

// Keep stores a small value, such as a stage's last report, under a name.
func (tx *Tx) Keep(name string, value any) error {
	return tx.exec(`INSERT INTO settings (name, body) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET body = $2`, name, asJSON{value})
}

// Kept returns what [Tx.Keep] stored, or the zero value.
func Kept[T any](ctx context.Context, s *Store, name string) (T, error) {
	value, err := one(s.read(ctx), decoded[T], `SELECT body FROM settings WHERE name = $1`, name)
	return value, optional(err)
}

// ChangeKept changes a kept value, with no other change in between.
func ChangeKept[T any](tx *Tx, name string, change func(*T)) error {
	if err := tx.exclusive(name); err != nil {
		return err
	}
	value, err := one(tx.session, decoded[T], `SELECT body FROM settings WHERE name = $1`, name)
	if optional(err) != nil {
		return err
	}
	change(&value)
	return tx.Keep(name, value)
}

// ID tells the project from others that are served at the same address. It is no secret.
func (s *Store) ID(ctx context.Context) (string, error) {
	key, err := s.Key(ctx)
	return digest("id " + key)[:12], err
}

// Key returns the project's own secret, from which pseudonyms are derived.
func (s *Store) Key(ctx context.Context) (key string, err error) {
	if key, err = Kept[string](ctx, s, "key"); key != "" || err != nil {
		return key, err
	}
	err = s.Update(ctx, "", func(tx *Tx) error {
		return tx.exec(`INSERT INTO settings (name, body) VALUES ('key', $1) ON CONFLICT DO NOTHING`, asJSON{rand.Text() + rand.Text()})
	})
	if err != nil {
		return "", err
	}
	return Kept[string](ctx, s, "key")
}
