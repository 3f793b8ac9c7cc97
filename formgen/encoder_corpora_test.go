package formgen

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"casebook"
	"casebook/encoder"
	"casebook/extract"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/vocab"
)

// remembering spares asking the encoder again for each sample of a corpus.
type remembering struct {
	*encoder.Embedder
	known map[string][]encoder.Match
}

func (r remembering) Nearest(texts, names []string, most int) (all [][]encoder.Match, err error) {
	fresh := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return r.known[text] != nil })
	found, err := r.Embedder.Nearest(fresh, names, most)
	for i := range found {
		r.known[fresh[i]] = found[i]
	}
	for _, text := range texts {
		all = append(all, r.known[text])
	}
	return all, err
}

// coherence is the mean, over all notes, of how alike a note's diagnosis is to those of the rest of its
// group, as judge sees them. An unassigned note counts as zero.
func coherence(d, judge *Dataset) (total float64) {
	points := judge.grouping.points
	for i, n := range d.Notes {
		for j, other := range d.Notes {
			if n.Group != nil && other.Group == n.Group && i != j {
				total += float64(points[i].diagnosis.Dot(points[j].diagnosis)) / float64(len(n.Group.Notes)-1)
			}
		}
	}
	return total / float64(len(d.Notes))
}

// compareOnSamples builds from random nine tenths of a corpus, since one grouping says little: any change moves whole groups.
func compareOnSamples(t *testing.T, docs []*casebook.Document, with Options, samples int) {
	measures := []string{"cells filled (%)", "placed notes (%)", "coherence (%)"}
	var before, changes [3][]float64
	for seed := range uint64(samples) {
		random := rand.New(rand.NewPCG(seed, 0))
		some := slices.DeleteFunc(slices.Clone(docs), func(*casebook.Document) bool { return random.IntN(10) == 0 })
		judge := build(t, Options{Seed: seed}, some...)
		measure := func(options Options) [3]float64 {
			// All get the same number of groups, since fewer always fill less.
			options.Seed, options.Groups = seed, len(judge.Groups)
			d, err := Build(parallel.Values(some), options)
			if err != nil {
				t.Fatal(err)
			}
			s := d.Summarize()
			return [3]float64{s.Total.Both().Share(), 1 - float64(s.Unassigned)/float64(s.Notes), coherence(d, judge)}
		}
		plain, helped := measure(Options{Analyzer: with.Analyzer}), measure(with)
		for i := range measures {
			before[i], changes[i] = append(before[i], 100*plain[i]), append(changes[i], 100*(helped[i]-plain[i]))
		}
	}
	for i, name := range measures {
		mean, deviation := stat.MeanStdDev(changes[i], nil)
		margin, was := deviation/math.Sqrt(float64(samples)), stat.Mean(before[i], nil)
		t.Logf("%s: %.1f, with the encoder %+.1f ± %.1f", name, was, mean, margin)
		// The build itself keeps the first two from falling.
		if i < 2 && slices.Min(changes[i]) < 0 || mean+3*margin < -0.05*was {
			t.Errorf("%s got worse", name)
		}
	}
}

// This logs the figures of docs/encoders.md.
func TestRealEncoderKeepsGroupsAsGood(t *testing.T) {
	const samples = 10
	embedder, err := encoder.OpenEmbedder(t.Context(), shareddata.Encoder(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	embedder.Cache = t.TempDir()
	var english vocab.Builder
	if err := english.AddTSV("English", vocab.BuiltIn().Snapshot("en")); err != nil {
		t.Fatal(err)
	}
	helped := Options{Analyzer: analyzer, Encoder: &Encoder{remembering{embedder, map[string][]encoder.Match{}}}}
	foreign := Options{Analyzer: extract.New(extract.Options{Vocab: english.Build()}), Encoder: helped.Encoder}
	for _, corpus := range []string{"e3c/en/layer1", "e3c/it/layer1", "e3c/es/layer1", "maccrobat"} {
		docs, err := parallel.Collect(analyzer.WithLanguages(format.ReadDocuments([]string{shareddata.Path(t, "data/"+corpus)}, format.ReadOptions{}), ""))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(corpus, func(t *testing.T) { compareOnSamples(t, docs, helped, samples) })
		if docs[0].Lang != "en" {
			t.Run(corpus+" with English terms only", func(t *testing.T) { compareOnSamples(t, docs, foreign, samples) })
		}
	}
}
