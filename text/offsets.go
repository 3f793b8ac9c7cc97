package text

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

// Unit is what an offset counts outside Go.
type Unit uint8

// The units.
const (
	CodePoints Unit = iota // Casebook's files, brat, Python
	UTF16                  // UIMA, browsers
)

// Offsets converts positions in one text between bytes and another unit.
type Offsets struct {
	length int
	// wide lists the characters of more than one byte; between them both units advance together.
	wide []wideChar
}

type wideChar struct {
	byteEnd, unitEnd int32
	units            uint8
}

// NewOffsets prepares conversions for s.
func NewOffsets(s string, unit Unit) *Offsets {
	o := &Offsets{length: len(s)}
	surplus := 0
	for i := 0; i < len(s); i++ {
		if s[i] < utf8.RuneSelf {
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		units := 1
		if unit == UTF16 {
			units = utf16.RuneLen(r)
		}
		surplus += size - units
		o.wide = append(o.wide, wideChar{int32(i + size), int32(i + size - surplus), uint8(units)})
		i += size - 1
	}
	return o
}

// FromBytes converts a byte offset that lies on a character boundary.
func (o *Offsets) FromBytes(offset int) int {
	n := sort.Search(len(o.wide), func(i int) bool { return int(o.wide[i].byteEnd) > offset })
	if n == 0 {
		return offset
	}
	return offset - int(o.wide[n-1].byteEnd-o.wide[n-1].unitEnd)
}

// ToBytes converts an offset to bytes. It reports false if the offset is
// outside the text or splits a surrogate pair.
func (o *Offsets) ToBytes(offset int) (int, bool) {
	n := sort.Search(len(o.wide), func(i int) bool { return int(o.wide[i].unitEnd) > offset })
	splits := n < len(o.wide) && offset > int(o.wide[n].unitEnd)-int(o.wide[n].units)
	if n > 0 {
		offset += int(o.wide[n-1].byteEnd - o.wide[n-1].unitEnd)
	}
	return offset, !splits && offset >= 0 && offset <= o.length
}

// Len is the length of the text in the other unit.
func (o *Offsets) Len() int { return o.FromBytes(o.length) }
