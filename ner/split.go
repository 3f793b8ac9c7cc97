package ner

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"casebook"
)

// Keys of a document's metadata that training reads.
const (
	// MetaSynthetic holds the id of the document that a synthetic one was made from.
	MetaSynthetic = "synthetic_of"
	// MetaDonors holds, a line each, the ids of other documents that gave a synthetic one its entities.
	MetaDonors = "synthetic_donors"
	// MetaMachineLabelled names the model or method that labelled a document which no person has checked.
	MetaMachineLabelled = "machine_labelled"
)

// IsAuxiliary reports whether a document is synthetic or machine-labelled. It teaches, but is never scored on.
func IsAuxiliary(doc *casebook.Document) bool {
	return doc.Meta[MetaSynthetic] != "" || doc.Meta[MetaMachineLabelled] != ""
}

// tie is something that documents can share, and that then keeps them on one side of a split.
type tie struct{ what, value string }

const sameID = "id or source"

func tiesOf(doc *casebook.Document) []tie {
	ties := []tie{
		{sameID, doc.ID},
		{sameID, doc.Meta[MetaSynthetic]},
		{"patient", doc.Meta[casebook.MetaPatient]},
		{"text", strings.Join(strings.Fields(doc.Text), " ")},
	}
	return slices.DeleteFunc(ties, func(t tie) bool { return t.value == "" })
}

// groups returns the indexes of the documents that are tied together, directly or through others.
func groups(docs []*casebook.Document) [][]int {
	parent, first := make([]int, len(docs)), map[tie]int{}
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	for i, doc := range docs {
		parent[i] = i
		for _, t := range tiesOf(doc) {
			if other, seen := first[t]; seen {
				a, b := root(i), root(other)
				parent[max(a, b)] = min(a, b)
			} else {
				first[t] = i
			}
		}
	}
	members := make([][]int, len(docs))
	for i := range docs {
		members[root(i)] = append(members[root(i)], i)
	}
	return slices.DeleteFunc(members, func(m []int) bool { return m == nil })
}

// Split deals documents into at most k folds of about equal length, and returns
// each document's fold and the number of folds. The notes of one patient, copies
// of one text, and a synthetic document and its source share a fold. Synthetic
// and machine-labelled documents that are tied to no other get fold -1.
func Split(docs []*casebook.Document, k int, seed uint64) (folds []int, used int) {
	all := groups(docs)
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	folds, lengths := make([]int, len(docs)), make([]int, k)
	for _, group := range all {
		length := 0
		for _, i := range group {
			if !IsAuxiliary(docs[i]) {
				length += 1 + len(docs[i].Text)
			}
		}
		fold := -1
		if length > 0 {
			fold = slices.Index(lengths, slices.Min(lengths))
			lengths[fold], used = lengths[fold]+length, max(used, fold+1)
		}
		for _, i := range group {
			folds[i] = fold
		}
	}
	return folds, used
}

func donorsOf(doc *casebook.Document) []string {
	return strings.FieldsFunc(doc.Meta[MetaDonors], func(r rune) bool { return r == '\n' })
}

// foldsOf lists the folds that each document would give away if it were trained on: its own, and its donors'.
func foldsOf(docs []*casebook.Document, folds []int) [][]int {
	byID := map[string]int{}
	for i, doc := range docs {
		byID[doc.ID] = folds[i]
	}
	all := make([][]int, len(docs))
	for i, doc := range docs {
		all[i] = []int{folds[i]}
		for _, donor := range donorsOf(doc) {
			if fold, found := byID[donor]; found && IsAuxiliary(doc) {
				all[i] = append(all[i], fold)
			}
		}
		all[i] = slices.DeleteFunc(all[i], func(fold int) bool { return fold < 0 })
	}
	return all
}

// HoldOut sets aside one of k folds, and returns it with the documents that give nothing of it away.
func HoldOut(docs []*casebook.Document, k int, seed uint64) (train, held []*casebook.Document) {
	folds, _ := Split(docs, k, seed)
	return apart(docs, foldsOf(docs, folds), 0)
}

func apart(docs []*casebook.Document, in [][]int, fold int) (train, held []*casebook.Document) {
	for i, doc := range docs {
		if !slices.Contains(in[i], fold) {
			train = append(train, doc)
		} else if !IsAuxiliary(doc) {
			held = append(held, doc)
		}
	}
	return train, held
}

// Ties remembers a set of documents, to tell whether another belongs with one of them.
type Ties map[tie]string

// NewTies remembers docs.
func NewTies(docs []*casebook.Document) Ties {
	ties := Ties{}
	for _, doc := range docs {
		for _, t := range tiesOf(doc) {
			ties[t] = cmp.Or(ties[t], doc.ID)
		}
	}
	return ties
}

// Find returns the id of a remembered document that shares an id, source,
// patient or text with doc, and which of those it shares. Both are empty if there is none.
func (ties Ties) Find(doc *casebook.Document) (id, shared string) {
	for _, t := range tiesOf(doc) {
		if id, found := ties[t]; found {
			return id, t.what
		}
	}
	for _, donor := range donorsOf(doc) {
		if id, found := ties[tie{sameID, donor}]; found {
			return id, "entities"
		}
	}
	return "", ""
}

// CheckApart returns an error if a training document is tied to a test document.
func CheckApart(train, test []*casebook.Document) error {
	ties := NewTies(test)
	for _, doc := range train {
		if id, shared := ties.Find(doc); shared != "" {
			return fmt.Errorf("training note %s and test note %s have the same %s: a note on both sides inflates the scores, so remove it from one",
				doc.ID, id, shared)
		}
	}
	return nil
}
