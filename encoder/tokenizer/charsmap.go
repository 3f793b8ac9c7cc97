package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// charsMap is SentencePiece's precompiled normaliser: a double-array trie
// whose values are offsets into a list of replacements that each end in a zero.
type charsMap struct {
	units        []uint32
	replacements string
}

func newCharsMap(data []byte) (normalizer, error) {
	if len(data) < 8 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, errors.New("the precompiled normaliser is damaged")
	}
	size := int(binary.LittleEndian.Uint32(data))
	m := &charsMap{make([]uint32, size/4), string(data[4+size:])}
	_, err := binary.Decode(data[4:], binary.LittleEndian, m.units)
	return m.normalize, err
}

func (m *charsMap) unit(at uint32) uint32 {
	if int64(at) >= int64(len(m.units)) {
		return 1 << 31 // matches no byte
	}
	return m.units[at]
}

// lookup returns the replacement of the shortest prefix of text that has one, as the tokenizers library does.
func (m *charsMap) lookup(text []byte) (replacement string, found bool) {
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(m.unit(0))
	for _, b := range text {
		at ^= uint32(b)
		unit := m.unit(at)
		if b == 0 || unit&(1<<31|0xff) != uint32(b) {
			break
		}
		if at ^= offset(unit); unit&(1<<8) != 0 {
			start := min(int(m.unit(at)&^(1<<31)), len(m.replacements))
			replacement, _, _ = strings.Cut(m.replacements[start:], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// longestCluster is the number of bytes up to which a letter and its marks are looked up together.
const longestCluster = 5

func (m *charsMap) normalize(chars []char) []char {
	text, starts := spell(make([]byte, 0, len(chars)), make([]int, 0, len(chars)+1), chars)
	normal, i := make([]char, 0, len(chars)), 0
	for clusters := graphemes.FromBytes(text); clusters.Next(); {
		next := i
		for starts[next] < clusters.End() {
			next++
		}
		if next > i+1 && len(clusters.Value()) <= longestCluster {
			if replacement, found := m.lookup(clusters.Value()); found {
				normal, i = replace(normal, chars[i:next], replacement), next
			}
		}
		for ; i < next; i++ {
			if replacement, found := m.lookup(text[starts[i]:starts[i+1]]); found {
				normal = replace(normal, chars[i:i+1], replacement)
			} else {
				normal = append(normal, chars[i])
			}
		}
	}
	return normal
}
