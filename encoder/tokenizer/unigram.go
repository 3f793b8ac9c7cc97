package tokenizer

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// unigram finds the cut of a word whose pieces are likeliest together.
type unigram struct {
	ids          map[string]int32
	scores       []float64
	unknown      int32
	unknownScore float64
	longest      int // in characters
}

// unknownPenalty is how far SentencePiece puts an unknown character below the rarest piece.
const unknownPenalty = 10

// newUnigram reads the pairs of piece and score token by token, since there can be a quarter of a million.
func newUnigram(f modelFile) (model, int, error) {
	m := &unigram{ids: make(map[string]int32, bytes.Count(f.Vocab, []byte("],")))}
	pieces := 0
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(f.Vocab)); ; {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			break // the file's syntax has been checked
		}
		switch token.Kind() {
		case '"':
			piece := token.String()
			m.ids[piece], m.longest = int32(pieces), max(m.longest, utf8.RuneCountInString(piece))
			pieces++
		case '0':
			score, _ := strconv.ParseFloat(token.String(), 64)
			m.scores = append(m.scores, score)
		}
	}
	if pieces != len(m.scores) || f.UnknownID == nil || *f.UnknownID < 0 || int(*f.UnknownID) >= pieces {
		return nil, 0, errors.New("its vocabulary lacks scores or an unknown token")
	}
	m.unknown, m.unknownScore = *f.UnknownID, slices.Min(m.scores)-unknownPenalty
	return m, pieces, nil
}

func (m *unigram) encode(pieces []Piece, word []char, _ bool) []Piece {
	type path struct {
		score    float64
		from, id int32
	}
	text, starts := spell(make([]byte, 0, 64), make([]int, 0, 32), word)
	best := make([]path, 1, 32) // the best way to each end
	for to := 1; to <= len(word); to++ {
		here := path{score: math.Inf(-1)}
		for from := max(to-max(m.longest, 1), 0); from < to; from++ {
			id, score := m.unknown, m.unknownScore
			if known, found := m.ids[string(text[starts[from]:starts[to]])]; found {
				id, score = known, m.scores[known]
			} else if from < to-1 {
				continue
			}
			if score += best[from].score; score > here.score || math.IsInf(here.score, -1) {
				here = path{score, int32(from), id}
			}
		}
		best = append(best, here)
	}
	before := len(pieces)
	for to := int32(len(word)); to > 0; to = best[to].from {
		piece := pieceOf(best[to].id, word[best[to].from:to])
		if last := len(pieces) - 1; last >= before && piece.ID == m.unknown && pieces[last].ID == m.unknown {
			pieces[last].Start = piece.Start
		} else {
			pieces = append(pieces, piece)
		}
	}
	slices.Reverse(pieces[before:])
	return pieces
}
