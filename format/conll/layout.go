package conll

import (
	"cmp"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// layout says what the columns of a file are.
type layout struct {
	token   int
	offsets int // the first of two columns, or zero
	tags    []int
}

// survey is what the rows of a file have shown so far.
type survey struct {
	widths map[int]*width
	common int // the width that most rows have
	// The rest is of the rows that are as wide as the first, since a file with any other is refused.
	columns    []column
	number     int // in the first column of the latest row
	unnumbered bool
}

type width struct{ rows, firstLine int }

type column struct {
	tags    int
	oddLine int  // the first that holds no tag
	chunks  bool // it has the noun phrases that CoNLL-2003 files have before their entities
	// notOffsets is set if this column and the next are not the bounds of a token in the first column, or in the second.
	notOffsets [2]bool
}

func (s *survey) add(rows []row) {
	for _, r := range rows {
		n := len(r.columns)
		if s.widths == nil {
			s.widths, s.columns, s.common = map[int]*width{}, make([]column, n), n
		}
		if s.widths[n] == nil {
			s.widths[n] = &width{firstLine: r.line}
		}
		if s.widths[n].rows++; s.widths[n].rows > s.widths[s.common].rows {
			s.common = n
		}
		if n != len(s.columns) {
			continue
		}
		if !s.unnumbered {
			number, err := strconv.Atoi(r.columns[0])
			s.number, s.unnumbered = number, err != nil || number != s.number+1 && (!r.opens || number > 1)
		}
		for i := 1; i < n; i++ {
			s.columns[i].add(r, i)
		}
	}
}

func (c *column) add(r row, i int) {
	if cell := r.columns[i]; isTag(cell) {
		c.tags, c.chunks = c.tags+1, c.chunks || cell[1:] == "-NP"
	} else {
		c.oddLine = cmp.Or(c.oddLine, r.line)
	}
	for token := range c.notOffsets {
		c.notOffsets[token] = c.notOffsets[token] || i+1 == len(r.columns) || !bounds(r.columns[token], r.columns[i], r.columns[i+1])
	}
}

func bounds(token, from, to string) bool {
	start, badStart := strconv.Atoi(from)
	end, badEnd := strconv.Atoi(to)
	return badStart == nil && badEnd == nil && end-start == utf8.RuneCountInString(token)
}

func (s *survey) layout() (l layout, err error) {
	if len(s.widths) == 0 {
		return l, nil
	}
	odd := 0
	for n, w := range s.widths {
		if n != s.common && (odd == 0 || w.firstLine < s.widths[odd].firstLine) {
			odd = n
		}
	}
	if odd > 0 {
		return l, fmt.Errorf("line %d has %d columns, but most lines have %d", s.widths[odd].firstLine, odd, s.common)
	}
	if s.common > 2 && !s.unnumbered {
		l.token = 1
	}
	all := s.widths[s.common]
	for i := l.token + 1; i < s.common; i++ {
		switch c := s.columns[i]; {
		case c.oddLine == 0:
			l.tags = append(l.tags, i)
		case 2*c.tags > all.rows:
			return l, fmt.Errorf("line %d, column %d: not a tag such as O, B-Label or I-Label", c.oddLine, i+1)
		case l.offsets == 0 && !c.notOffsets[l.token]:
			l.offsets = i
		}
	}
	if len(l.tags) == 0 {
		return l, fmt.Errorf("line %d: no column holds tags such as O, B-Label and I-Label", all.firstLine)
	}
	if len(l.tags) > 1 && s.columns[l.tags[0]].chunks {
		l.tags = l.tags[1:]
	}
	return l, nil
}
