package linear

import (
	"runtime"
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

	// Idle workers keep their caches, which a sync.Pool would keep losing to the garbage collector.
	mutex sync.Mutex
	idle  []*worker
}

type worker struct {
	*featurer
	*proposer
	note note
}

func (t *Tagger) hire() *worker {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if last := len(t.idle) - 1; last >= 0 {
		w := t.idle[last]
		t.idle = t.idle[:last]
		return w
	}
	return &worker{featurer: newFeaturer(t.index, false, t.lexicon), proposer: newProposer(t.net, t.memory)}
}

// maxIdleTokens keeps the buffers of one huge note from being held for good.
const maxIdleTokens = 100_000

func (t *Tagger) release(w *worker) {
	if w.note.Analysis = nil; len(w.note.words) > maxIdleTokens {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.idle) < runtime.GOMAXPROCS(0) {
		t.idle = append(t.idle, w)
	}
}

// Propose returns the plausible spans of a document in order, each with the probability that it is exactly right.
func (t *Tagger) Propose(doc *casebook.Document) ([]casebook.Span, error) {
	analysis, err := t.reader.analyze(doc)
	if err != nil {
		return nil, err
	}
	w := t.hire()
	defer t.release(w)
	w.note.Analysis = analysis
	w.list(&w.note)
	return t.spans(t.judge, &w.note, w.propose(&w.note)), nil
}

func (t *Tagger) spans(j judge, n *note, candidates []candidate) []casebook.Span {
	chosen := choose(t.net, j, candidates, len(n.words))
	spans := make([]casebook.Span, len(chosen))
	for i, m := range chosen {
		spans[i] = casebook.Span{
			Label: t.labels[m.label], Start: int(n.Tokens[m.from].Start), End: int(n.Tokens[m.to-1].End),
			Confidence: float64(int(m.p*1000)) / 1000,
		}
	}
	return spans
}
