// Package ner_test measures the tagger on the public sets in ../shared; docs/tagger.md has the figures.
package ner_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"casebook"
	"casebook/augment"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
	"casebook/internal/testkit"
	"casebook/ner"
	"casebook/ner/linear"
	"casebook/vocab"
)

type corpus = []*casebook.Document

func must[T any](value T, err error) func(testing.TB) T { return testkit.Must(value, err) }

func read(t testing.TB, name, lang string) corpus {
	path := shareddata.Path(t, "data/"+name)
	return must(parallel.Collect(format.ReadDocuments([]string{path}, format.ReadOptions{Lang: lang})))(t)
}

func load(t testing.TB, set string) (train, test corpus) {
	switch set {
	case "ncbi":
		return read(t, "ncbi-disease/train.jsonl", "en"), read(t, "ncbi-disease/dev.jsonl", "en")
	case "meddocan":
		return read(t, "meddocan/train", "es"), read(t, "meddocan/dev", "es")
	case "maccrobat":
		for i, doc := range read(t, "maccrobat", "en") {
			if i%4 == 3 {
				test = append(test, doc)
			} else {
				train = append(train, doc)
			}
		}
		return train, test
	}
	lang := set[len("e3c-"):]
	return read(t, "e3c/"+lang+"/entities-train.jsonl", lang), read(t, "e3c/"+lang+"/entities-test.jsonl", lang)
}

// defaults are those of the command line.
var defaults = ner.Options{Seed: 1}

func f1(t testing.TB, model *ner.Model, test corpus) float64 {
	return 100 * must(model.Test(test))(t).Evaluate(ner.Strict).Scores().Micro.F1
}

func trained(t testing.TB, train corpus, options ner.Options) *ner.Model {
	return must(ner.Train(t.Context(), train, options))(t)
}

func TestE3CReachesItsTargets(t *testing.T) {
	for set, target := range map[string]float64{"e3c-it": 55, "e3c-es": 58} {
		train, test := load(t, set)
		if got := f1(t, trained(t, train, defaults), test); got < target {
			t.Errorf("%s: F1 %.1f, want at least %.0f", set, got, target)
		}
	}
}

// calibrationError is the mean gap, in points, between confidence and precision over ten bands of confidence.
func calibrationError(pairs ner.Pairs) float64 {
	var gaps [10]float64
	spans := 0
	for _, pair := range pairs {
		for _, p := range pair.Predicted {
			band := &gaps[min(int(10*p.Confidence), 9)]
			*band += p.Confidence
			if spans++; slices.ContainsFunc(pair.Gold.Spans, func(g casebook.Span) bool { return g.Start == p.Start && g.End == p.End && g.Label == p.Label }) {
				*band--
			}
		}
	}
	var sum float64
	for _, gap := range gaps {
		sum += math.Abs(gap)
	}
	return 100 * sum / float64(spans)
}

func BenchmarkAccuracy(b *testing.B) {
	for _, set := range []string{"e3c-it", "e3c-es", "e3c-en", "ncbi", "maccrobat", "meddocan"} {
		b.Run(set, func(b *testing.B) {
			train, test := load(b, set)
			model := trained(b, train, defaults)
			b.ReportMetric(f1(b, model, test), "F1")
			b.ReportMetric(calibrationError(must(model.Test(test))(b)), "calibration-error")
		})
	}
}

// BenchmarkUnknownLanguage takes away the pack, and every term of the lexicon in the notes' language.
func BenchmarkUnknownLanguage(b *testing.B) {
	for _, lang := range []string{"it", "es"} {
		b.Run(lang, func(b *testing.B) {
			train, test := load(b, "e3c-"+lang)
			for _, doc := range slices.Concat(train, test) {
				doc.Lang = "xx"
			}
			var others vocab.Builder
			if err := others.AddTSV("others", vocab.BuiltIn().Snapshot("en", "fr", "de", "cs")); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(f1(b, trained(b, train, ner.Options{Seed: 1, Learner: &ner.Linear{Vocabulary: others.Build()}}), test), "F1")
		})
	}
}

const seeds = 3

// meanOverSeeds reports the mean of each figure that run adds.
func meanOverSeeds(b *testing.B, run func(seed uint64, add func(unit string, value float64))) {
	means := map[string]float64{}
	for seed := range uint64(seeds) {
		run(seed+1, func(unit string, value float64) { means[unit] += value / seeds })
	}
	for unit, mean := range means {
		b.ReportMetric(mean, unit)
	}
}

// BenchmarkDensify removes a random quarter of the training spans. Figures
// that end in @0.5 fix the threshold there, where a plain Viterbi tagger decides.
func BenchmarkDensify(b *testing.B) {
	for _, set := range []string{"ncbi", "maccrobat"} {
		b.Run(set, func(b *testing.B) {
			train, test := load(b, set)
			meanOverSeeds(b, func(seed uint64, add func(string, float64)) {
				score := func(name string, docs corpus) {
					model := trained(b, docs, defaults)
					add(name+"-F1", f1(b, model, test))
					model.Info.Threshold = 0.5
					add(name+"-F1@0.5", f1(b, model, test))
				}
				random, thinned := rand.New(rand.NewPCG(seed, 0)), make(corpus, len(train))
				for i, doc := range train {
					thinned[i] = ner.WithOnlySpans(doc, slices.DeleteFunc(slices.Clone(doc.Spans), func(casebook.Span) bool { return random.IntN(4) == 0 }))
				}
				score("before", thinned)
				for _, method := range []augment.Method{augment.Self, augment.OutOfFold} {
					dense := must(augment.Densify(b.Context(), thinned, augment.DensifyOptions{Options: defaults, Method: method}))(b)
					var added ner.Pairs
					for i, doc := range dense.Docs {
						added = append(added, ner.Pair{Gold: train[i], Predicted: doc.Spans[len(thinned[i].Spans):]})
					}
					micro := added.Evaluate(ner.Strict).Scores().Micro
					add(fmt.Sprint(method, "-added"), float64(micro.TP+micro.FP))
					add(fmt.Sprint(method, "-right%"), 100*micro.Precision)
					score(string(method), dense.Docs)
				}
			})
		})
	}
}

// BenchmarkAugment uses the silver layer's text as unlabelled text, and for English also layer 3.
// Bootstrapping runs unattended, and chooses its round on a fifth of the training notes.
func BenchmarkAugment(b *testing.B) {
	for _, lang := range []string{"it", "es", "en"} {
		b.Run(lang, func(b *testing.B) {
			train, test := load(b, "e3c-"+lang)
			inTest := func(ties ner.Ties) func(*casebook.Document) bool {
				return func(doc *casebook.Document) bool { id, _ := ties.Find(doc); return id != "" }
			}(ner.NewTies(test))
			silver := slices.DeleteFunc(read(b, "e3c/"+lang+"/layer2-silver.jsonl", lang), inTest)
			unlabelled := silver
			if lang == "en" {
				unlabelled = slices.Concat(silver, slices.DeleteFunc(read(b, "e3c/en/layer3.jsonl.gz", lang), inTest))
			}
			meanOverSeeds(b, func(seed uint64, add func(string, float64)) {
				plain := ner.Options{Seed: seed}
				classes := must(linear.LearnClasses(b.Context(), parallel.Values(slices.Concat(train, unlabelled)), seed))(b)
				classed := ner.Options{Seed: seed, Learner: &ner.Linear{Classes: classes}}
				synthetic := must(augment.Synthesize(train, augment.SynthOptions{Seed: seed, Vocabulary: vocab.BuiltIn()}))(b)
				everything := ner.AddSilver(slices.Concat(train, synthetic), silver)
				add("plain", f1(b, trained(b, train, plain), test))
				add("classes", f1(b, trained(b, train, classed), test))
				add("synthesis", f1(b, trained(b, slices.Concat(train, synthetic), plain), test))
				add("silver", f1(b, trained(b, ner.AddSilver(train, silver), plain), test))
				add("bootstrap", f1(b, bootstrapped(b, train, unlabelled, plain), test))
				add("classes+synthesis+silver", f1(b, trained(b, everything, classed), test))
				add("all", f1(b, bootstrapped(b, everything, unlabelled, classed), test))
			})
		})
	}
}

func bootstrapped(b *testing.B, train, unlabelled corpus, options ner.Options) *ner.Model {
	folder := b.TempDir()
	must(augment.Bootstrap(b.Context(), train, parallel.Values(unlabelled), augment.BootstrapOptions{Options: options, Folder: folder, Unattended: true}))(b)
	return must(ner.Load(filepath.Join(folder, augment.BestModelFile)))(b)
}
