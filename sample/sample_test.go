package sample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/text"
)

func randomWords(random *rand.Rand, n int) string {
	var s strings.Builder
	for range n {
		for range 4 {
			s.WriteByte(byte('a' + random.IntN(26)))
		}
		s.WriteByte(' ')
	}
	return s.String()
}

// corpus is sorted by type, which a stream must not mind.
func corpus(seed uint64, notes int) []*casebook.Document {
	random := rand.New(rand.NewPCG(seed, 0))
	docs := make([]*casebook.Document, notes)
	for i := range docs {
		kind := []int{0, 0, 0, 0, 0, 0, 1, 1, 1, 2}[i*10/notes]
		docs[i] = &casebook.Document{ID: fmt.Sprint("n", i), Text: randomWords(random, 10+random.IntN(40*(kind+1))),
			Meta: casebook.Meta{"type": fmt.Sprint(kind), "patient": fmt.Sprint(random.IntN(notes / 5))}}
	}
	return docs
}

func draw(t *testing.T, docs []*casebook.Document, options Options) (ids []string, sample []*casebook.Document, report *Report) {
	t.Helper()
	sampler, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	for _, doc := range docs {
		if sampler.Add(doc); sampler.held > 15*options.Words {
			t.Fatalf("holds %d words for a sample of %d", sampler.held, options.Words)
		}
	}
	if sample, report, err = sampler.Draw(); err != nil {
		t.Fatal(err)
	}
	for _, doc := range sample {
		ids = append(ids, doc.ID)
	}
	return slices.Sorted(slices.Values(ids)), sample, report
}

func TestMirrorsTheCorpus(t *testing.T) {
	for seed := range uint64(5) {
		docs, options := corpus(seed, 3000), Options{Words: 4000, PerPatient: 1, Seed: seed}
		ids, sample, report := draw(t, docs, options)
		words, patients := 0, map[string]bool{}
		for _, doc := range sample {
			words, patients[doc.Meta["patient"]] = words+text.CountWords(doc.Text), true
		}
		if words > 4000 || words < 3900 || words != report.Sample.Words || len(patients) != len(sample) {
			t.Errorf("seed %d: %d words in %d notes of %d patients", seed, words, len(sample), len(patients))
		}
		for _, group := range report.Groups {
			if math.Abs(group.Corpus.Share-group.Sample.Share) > 0.02 {
				t.Errorf("seed %d: %+v", seed, group)
			}
		}
		slices.Reverse(docs)
		if again, _, _ := draw(t, docs, options); !slices.Equal(ids, again) {
			t.Errorf("seed %d: the order of the input changed the sample", seed)
		}
		options.Seed++
		if other, _, _ := draw(t, docs, options); slices.Equal(ids, other) {
			t.Errorf("seed %d: the next seed gives the same sample", seed)
		}
	}
}

func TestLeavesOutNearDuplicates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var docs []*casebook.Document
	for i := range 30 {
		body := randomWords(random, 60)
		for version := range 40 {
			docs = append(docs, &casebook.Document{ID: fmt.Sprint(i, "-", version), Text: fmt.Sprintf("Day %d. %s", version, body)})
		}
	}
	for words, want := range map[int]int{20 * 62: 20, 100_000: 30} {
		ids, _, _ := draw(t, docs, Options{Words: words})
		originals := slices.CompactFunc(slices.Clone(ids), func(a, b string) bool { return strings.Split(a, "-")[0] == strings.Split(b, "-")[0] })
		if len(ids) != want || len(originals) != want {
			t.Errorf("%d words: got %v", words, ids)
		}
	}
}

func TestTextTypes(t *testing.T) {
	for note, want := range map[string]string{
		"She was admitted after three days of fever and a dry\ncough. Her husband had been ill the week before.": "narrative",
		"Subj.: bez potíží. Obj.: břicho měkké, nebolestivé. Dop.: kontrola.":                                    "mixed",
		"P_Natrium: 143 mmol/l\nP_Kalium: 4,2 mmol/l\nCRP: 3 mg/l":                                               "tabular",
	} {
		if got := textType(note); got != want {
			t.Errorf("%q is %s, want %s", note, got, want)
		}
	}
}

func TestAssignIsEvenAndVaried(t *testing.T) {
	docs := corpus(1, 400)
	for people := 2; people <= 11; people++ {
		for seats := 2; seats <= min(3, people); seats++ {
			options := AssignOptions{Annotators: strings.Split("abcdefghijk"[:people], ""), PerBatch: seats, Seed: uint64(people)}
			plan, err := Assign(docs, options)
			if err != nil {
				t.Fatal(err)
			}
			readers, pairs := map[string]string{}, map[string]bool{}
			var loads []int
			for _, load := range plan.Loads {
				loads = append(loads, load.Words)
				for _, doc := range load.Docs {
					for _, other := range readers[doc.ID] {
						pairs[string(other)+load.Annotator] = true
					}
					readers[doc.ID] += load.Annotator
				}
			}
			for _, doc := range docs {
				if len(slices.Compact([]byte(readers[doc.ID]))) != seats {
					t.Fatalf("%+v: %s goes to %q", options, doc.ID, readers[doc.ID])
				}
			}
			if spread := slices.Max(loads) - slices.Min(loads); spread > loads[0]/20 || len(pairs) < people*(people-1)/2*8/10 {
				t.Errorf("%+v: loads %v, %d pairs", options, loads, len(pairs))
			}
			if slices.Equal(plan.Loads[0].Docs, plan.Loads[1].Docs) {
				t.Errorf("%+v: two people read in the same order", options)
			}
		}
	}
}

func TestElevenPeopleShareFiveBatches(t *testing.T) {
	plan, err := Assign(corpus(1, 170), AssignOptions{Annotators: strings.Split("abcdefghijk", ""), Batches: 5})
	if err != nil {
		t.Fatal(err)
	}
	for _, load := range plan.Loads {
		if len(load.Batches) != 1 {
			t.Errorf("%s has batches %v", load.Annotator, load.Batches)
		}
	}
}
