package linear

import (
	"sync"

	"casebook"
)

// Tagger is a trained model. It is safe for concurrent use.
type Tagger struct {
	labels  []string
	reader  *reader
	lexicon *lexicon
	index   *index
	net     *network
	memory  memory
	judge   judge
	workers sync.Pool
}

type worker struct {
	*featurer
	*proposer
	note note
}

// Propose returns the plausible spans of a document in order, each with the probability that it is exactly right.
func (t *Tagger) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	analysis, err := t.reader.analyze(doc)
	if err != nil {
		return nil, err
	}
	w, ok := t.workers.Get().(*worker)
	if !ok {
		w = &worker{featurer: newFeaturer(t.index, false, t.lexicon), proposer: newProposer(t.net, t.memory)}
	}
	defer t.workers.Put(w)
	w.note.Analysis = analysis
	w.list(&w.note)
	return t.spans(&w.note, w.propose(&w.note)), nil
}

func (t *Tagger) spans(n *note, candidates []candidate) []casebook.Span {
	chosen := choose(t.net, t.judge, candidates, len(n.words))
	spans := make([]casebook.Span, len(chosen))
	for i, m := range chosen {
		spans[i] = casebook.Span{
			Label: t.labels[m.label], Start: int(n.Tokens[m.from].Start), End: int(n.Tokens[m.to-1].End),
			Confidence: float64(int(m.p*1000)) / 1000,
		}
	}
	return spans
}
