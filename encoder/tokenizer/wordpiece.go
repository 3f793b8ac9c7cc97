package tokenizer

// wordPiece takes the longest piece that fits, again and again.
type wordPiece struct {
	ids         map[string]int32
	prefix      string
	unknown     int32
	longestWord int
}

func (m *wordPiece) encode(pieces []Piece, word []char, continued bool) []Piece {
	if len(word) > m.longestWord {
		return append(pieces, pieceOf(m.unknown, word))
	}
	text, starts := spell(make([]byte, 0, 64), make([]int, 0, 32), word)
	key, before := make([]byte, 0, 64), len(pieces)
	for from, to := 0, len(word); from < len(word); {
		if key = key[:0]; from > 0 || continued {
			key = append(key, m.prefix...)
		}
		key = append(key, text[starts[from]:starts[to]]...)
		if id, found := m.ids[string(key)]; found {
			pieces, from, to = append(pieces, pieceOf(id, word[from:to])), to, len(word)
		} else if to--; to == from {
			return append(pieces[:before], pieceOf(m.unknown, word))
		}
	}
	return pieces
}
