package tokenizer

import (
	"container/heap"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// bpe joins neighbours in the order in which their pairs were learned.
type bpe struct {
	ids    map[string]int32
	merges map[[2]int32]merge
}

type merge struct{ rank, id, at int32 }

func newBPE(ids map[string]int32, merges []jsontext.Value) (*bpe, error) {
	m := &bpe{ids, make(map[[2]int32]merge, len(merges))}
	for rank, value := range merges {
		var pair [2]string
		var err error
		if value.Kind() == '"' {
			err = json.Unmarshal(value, &pair[0])
			pair[0], pair[1], _ = strings.Cut(pair[0], " ")
		} else {
			err = json.Unmarshal(value, &pair)
		}
		left, hasLeft := ids[pair[0]]
		right, hasRight := ids[pair[1]]
		both, hasBoth := ids[pair[0]+pair[1]]
		if err != nil || !hasLeft || !hasRight || !hasBoth {
			return nil, fmt.Errorf("merge %d does not fit the vocabulary", rank+1)
		}
		m.merges[[2]int32{left, right}] = merge{rank: int32(rank), id: both}
	}
	for _, letter := range byteLetters {
		if _, found := ids[string(letter)]; !found {
			return nil, unsupported("model", "BPE that is not byte-level")
		}
	}
	return m, nil
}

// mergeQueue puts the earliest rank first, and then the leftmost place.
type mergeQueue []merge

func (q mergeQueue) Len() int      { return len(q) }
func (q mergeQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *mergeQueue) Push(x any)   { *q = append(*q, x.(merge)) }
func (q mergeQueue) Less(i, j int) bool {
	return q[i].rank < q[j].rank || q[i].rank == q[j].rank && q[i].at < q[j].at
}

func (q *mergeQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (m *bpe) encode(pieces []Piece, word []char, _ bool) []Piece {
	type symbol struct{ id, previous, next int32 }
	const gone = -1
	symbols, end := make([]symbol, len(word)), int32(len(word))
	for i := range end {
		symbols[i] = symbol{m.ids[string(word[i].r)], i - 1, i + 1}
	}
	mergeAt := func(at int32) (found merge, ok bool) {
		if at >= 0 && symbols[at].next < end {
			found, ok = m.merges[[2]int32{symbols[at].id, symbols[symbols[at].next].id}]
		}
		found.at = at
		return found, ok
	}
	queue := make(mergeQueue, 0, len(word))
	offer := func(at int32) {
		if found, ok := mergeAt(at); ok {
			queue = append(queue, found)
			heap.Fix(&queue, len(queue)-1)
		}
	}
	for at := range end {
		offer(at)
	}
	for len(queue) > 0 {
		first := queue[0]
		heap.Pop(&queue)
		if current, ok := mergeAt(first.at); !ok || current != first {
			continue
		}
		left := &symbols[first.at]
		right := &symbols[left.next]
		left.id, left.next, right.id = first.id, right.next, gone
		if left.next < end {
			symbols[left.next].previous = first.at
		}
		offer(left.previous)
		offer(first.at)
	}
	for at := int32(0); at < end; at = symbols[at].next {
		pieces = append(pieces, pieceOf(symbols[at].id, word[at:symbols[at].next]))
	}
	return pieces
}
