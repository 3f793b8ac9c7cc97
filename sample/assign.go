package sample

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"casebook"
	"casebook/text"
)

// AssignOptions configure [Assign].
type AssignOptions struct {
	Annotators []string
	// PerBatch is how many people annotate each batch. Zero means two, or three where that evens out the loads.
	PerBatch int
	// Batches is their number. Zero means the fewest that give everyone the same load and let all meet.
	Batches int
	Seed    uint64
}

// Batch is a set of notes that the same people annotate.
type Batch struct {
	Number     int      `json:"batch"`
	Annotators []string `json:"annotators"`
	Words      int      `json:"words"`
	IDs        []string `json:"notes"`

	docs []*casebook.Document
}

// Load is one person's share of the work.
type Load struct {
	Annotator string `json:"annotator"`
	Batches   []int  `json:"batches"`
	Notes     int    `json:"notes"`
	Words     int    `json:"words"`
	// Docs are in the order in which the person should read them.
	Docs []*casebook.Document `json:"-"`
}

// Plan says who annotates what.
type Plan struct {
	Batches []Batch `json:"batches"`
	Loads   []Load  `json:"annotators"`
}

// Check reports an option that [Assign] would refuse whatever the notes.
func (o AssignOptions) Check() error {
	seen := map[string]bool{}
	for _, name := range o.Annotators {
		if name == "" || name[0] == '.' || strings.ContainsAny(name, `/\:*?"<>|`) || strings.TrimSpace(name) != name {
			return fmt.Errorf("the annotator %q cannot be the name of a folder", name)
		}
		// Windows and macOS would give both the same folder.
		if seen[strings.ToLower(name)] {
			return fmt.Errorf("the annotator %q is named twice", name)
		}
		seen[strings.ToLower(name)] = true
	}
	if o.PerBatch < 0 || o.Batches < 0 {
		return errors.New("the numbers of batches and of annotators for each cannot be negative")
	}
	if need := cmp.Or(o.PerBatch, 2); len(o.Annotators) < need {
		return fmt.Errorf("each batch needs %d annotators, but %d are named", need, len(o.Annotators))
	}
	return nil
}

// Assign splits the notes into batches of about equal words, and gives each to
// several people, with even loads and varied company. Everyone reads their
// notes in another order, so that fatigue and unfinished work fall on different ones.
func Assign(docs []*casebook.Document, options AssignOptions) (*Plan, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if len(docs) == 0 {
		return nil, errors.New("there are no notes to assign")
	}
	if options.Batches > len(docs) {
		return nil, fmt.Errorf("cannot make %d batches of %d notes", options.Batches, len(docs))
	}
	random := rand.New(rand.NewPCG(options.Seed, 0))
	docs = slices.Clone(docs)
	random.Shuffle(len(docs), func(i, j int) { docs[i], docs[j] = docs[j], docs[i] })
	plan := &Plan{Batches: split(docs, options.batchCount(len(docs))), Loads: make([]Load, len(options.Annotators))}
	for b, people := range bestSeating(plan.Batches, options, random) {
		batch := &plan.Batches[b]
		for _, person := range people {
			load := &plan.Loads[person]
			batch.Annotators = append(batch.Annotators, options.Annotators[person])
			load.Batches, load.Docs = append(load.Batches, batch.Number), append(load.Docs, batch.docs...)
			load.Notes, load.Words = len(load.Docs), load.Words+batch.Words
		}
	}
	for person := range plan.Loads {
		load := &plan.Loads[person]
		load.Annotator = options.Annotators[person]
		random.Shuffle(len(load.Docs), func(i, j int) { load.Docs[i], load.Docs[j] = load.Docs[j], load.Docs[i] })
	}
	return plan, nil
}

// leastBatch is the fewest notes in a batch for which batches still come out about equal.
const leastBatch = 3

func (o AssignOptions) batchCount(notes int) int {
	if o.Batches > 0 {
		return o.Batches
	}
	people, seats := len(o.Annotators), cmp.Or(o.PerBatch, 2)
	even := 1
	for even*seats%people != 0 {
		even++
	}
	count := even
	for count*seats*(seats-1) < people*(people-1) && (count+even)*leastBatch <= notes && seats > 1 {
		count += even
	}
	return min(count, notes)
}

// split gives each note, longest first, to the batch with the fewest words.
func split(docs []*casebook.Document, count int) []Batch {
	words := make(map[*casebook.Document]int, len(docs))
	for _, doc := range docs {
		words[doc] = text.CountWords(doc.Text)
	}
	slices.SortStableFunc(docs, func(a, b *casebook.Document) int { return words[b] - words[a] })
	batches := make([]Batch, count)
	for _, doc := range docs {
		least := &batches[0]
		for i := range batches {
			batches[i].Number = i + 1
			if b := &batches[i]; cmp.Or(b.Words-least.Words, len(b.docs)-len(least.docs)) < 0 {
				least = b
			}
		}
		least.docs, least.IDs, least.Words = append(least.docs, doc), append(least.IDs, doc.ID), least.Words+words[doc]
	}
	return batches
}

// seatings is how many random seatings are tried.
const seatings = 200

// bestSeating returns the people of each batch, with the fewest repeated pairs and then the most even words.
func bestSeating(batches []Batch, options AssignOptions, random *rand.Rand) [][]int {
	people := len(options.Annotators)
	seats := slices.Repeat([]int{cmp.Or(options.PerBatch, 2)}, len(batches))
	if lacking := (people - 2*len(batches)%people) % people; options.PerBatch == 0 &&
		(lacking <= len(batches) || 2*len(batches) < people) {
		for b := range min(lacking, len(batches)) {
			seats[b]++
		}
	}
	var best [][]int
	var least []int
	for range seatings {
		if seating, cost := seat(batches, seats, people, random); best == nil || slices.Compare(cost, least) < 0 {
			best, least = seating, cost
		}
	}
	return best
}

// seat fills each seat with whoever has the fewest batches and has met its other people least.
func seat(batches []Batch, seats []int, people int, random *rand.Rand) (seating [][]int, cost []int) {
	held, words, met := make([]int, people), make([]int, people), make([]int, people*people)
	seating = make([][]int, len(batches))
	repeats := 0
	for b := range batches {
		free := random.Perm(people)
		meetings := func(person int) (sum int) {
			for _, other := range seating[b] {
				sum += met[person*people+other]
			}
			return sum
		}
		for range seats[b] {
			person := slices.MinFunc(free, func(x, y int) int { return cmp.Or(held[x]-held[y], meetings(x)-meetings(y)) })
			repeats += meetings(person)
			for _, other := range seating[b] {
				met[person*people+other]++
				met[other*people+person]++
			}
			held[person], words[person] = held[person]+1, words[person]+batches[b].Words
			seating[b], free = append(seating[b], person), slices.DeleteFunc(free, func(x int) bool { return x == person })
		}
		slices.Sort(seating[b])
	}
	return seating, []int{repeats, slices.Max(words) - slices.Min(words)}
}
