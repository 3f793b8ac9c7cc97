package kernel

import (
	"math"
	"unsafe"
)

// byteFormat encodes the columns of a matrix in bytes, to the words that they would get as rows, without turning it first.
type byteFormat struct {
	// length bounds the numbers that meet in a 16-bit sum, and peak each number.
	length, peak float32
	// flip turns signed bytes into ones with the offset.
	flip uint32
}

const (
	blockRows = 4 * blockWords
	// stripColumns make rows long enough for the processor to fetch ahead.
	stripColumns = 768
	unbounded    = math.MaxFloat32
	signBits     = 0x80808080
)

var (
	narrowLeft  = byteFormat{narrowLeftLength, math.MaxInt8, signBits}
	narrowRight = byteFormat{narrowRightLength, narrowRightPeak, 0}
	wideLeft    = byteFormat{unbounded, math.MaxInt8, signBits}
	wideRight   = byteFormat{unbounded, math.MaxInt8, 0}

	zeros [stripColumns]float32
)

// strip is a block of rows in some of the columns.
type strip struct {
	Matrix
	block, from, to int
}

func eachStrip(m Matrix, do func(strip)) {
	across, blocks := (m.Columns+stripColumns-1)/stripColumns, (m.Rows+blockRows-1)/blockRows
	ranges(m.Rows*m.Columns >= worthSharing, across*blocks, 1, func(task, _ int) {
		from := task % across * stripColumns
		do(strip{m, task / across, from, min(from+stripColumns, m.Columns)})
	})
}

// four returns the rows whose numbers share a word. Past the last they are zeros.
func (s *strip) four(word int) (a, b, c, d []float32) {
	row := func(i int) []float32 {
		if i >= s.Rows {
			return zeros[:s.to-s.from]
		}
		return s.Row(i)[s.from:s.to]
	}
	return row(4 * word), row(4*word + 1), row(4*word + 2), row(4*word + 3)
}

// encode sets what a unit of each column is worth, and hands each part of a row of words to put. It returns, for each
// block and column, the sums of the first two signed bytes of the words and of the last two.
func (f byteFormat) encode(m Matrix, words int, units []float32, memory *Matrix, put func(word, from int, part []float32)) (sums Matrix) {
	blocks := (m.Rows + blockRows - 1) / blockRows
	all := memory.Resize(blocks+1, m.Columns)
	eachStrip(m, func(s strip) {
		var peaks, low, high [stripColumns]float32
		for word := s.block * blockWords; word < (s.block+1)*blockWords && 4*word < m.Rows; word++ {
			a, b, c, d := s.four(word)
			measureColumnsAVX2(a, b, c, d, peaks[:], low[:], high[:])
		}
		for j := range s.to - s.from {
			all.Row(s.block)[s.from+j] = max(root(max(low[j], high[j]))/f.length, peaks[j]/f.peak, leastUnit)
		}
	})
	inverses := all.Row(blocks)
	for j := range m.Columns {
		units[j] = 0
		for block := range blocks {
			units[j] = max(units[j], all.Data[block*m.Columns+j])
		}
		inverses[j] = 1 / units[j]
	}
	eachStrip(m, func(s strip) {
		scratch := scratches.Get().(*scratch)
		defer scratches.Put(scratch)
		part, total := scratch.numbers.Resize(1, s.to-s.from).Data, all.Row(s.block)[s.from:s.to]
		clear(total)
		for word := s.block * blockWords; word < min((s.block+1)*blockWords, words); word++ {
			a, b, c, d := s.four(word)
			columnsToBytesAVX2(a, b, c, d, inverses[s.from:], part, total, f.flip)
			put(word, s.from, part)
		}
	})
	return all.Part(0, blocks, 0, m.Columns)
}

// packLeft makes each column a row of left.
func (f byteFormat) packLeft(left Matrix, units []float32, m Matrix) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	words := s.words.Resize(left.Columns, m.Columns+skew)
	f.encode(m, words.Rows, units, &s.numbers, func(word, from int, part []float32) { copy(words.Row(word)[from:], part) })
	ranges(m.Rows*m.Columns >= worthSharing, m.Columns, group, func(from, to int) {
		words.ByColumn().copyRows(left.Part(from, to-from, 0, left.Columns), from, to-from)
	})
}

// packRight fills the panels, which have a header before each block if the sums are narrow, and else one in all.
func (f byteFormat) packRight(p *Packed, m Matrix) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	width, narrow := p.kernel.columns, f.length != unbounded
	at := func(word, column int) []float32 {
		return p.data[column/width*width*p.panelWords+word*width+column%width:]
	}
	clear(at(0, m.Columns/width*width))
	sums := f.encode(m, p.kernel.words(m.Rows), p.scales, &s.numbers, func(word, from int, part []float32) {
		if narrow {
			word += word / blockWords
		}
		for to := at(word+1, from); ; to, part = to[width*p.panelWords:], part[width:] {
			if copy(to[:width], part); len(part) <= width {
				break
			}
		}
	})
	for j := range m.Columns {
		header, total := at(0, j), int32(0)
		for block := range sums.Rows {
			pair := *(*[2]int16)(unsafe.Pointer(&sums.Row(block)[j]))
			if total += int32(pair[0]) + int32(pair[1]); narrow {
				setNarrowHeader(&header[block*(1+blockWords)*width], int32(pair[0]), int32(pair[1]))
			}
		}
		if !narrow {
			setWideHeader(&header[0], total)
		}
	}
}
