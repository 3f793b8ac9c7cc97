package kernel

import "sync"

const (
	// group is the number of vectors that a core packs or multiplies at a time: a multiple of every panel's width.
	group = 64
	// bandRows of the left factor stay in the cache while a group passes: a multiple of every tile's height.
	bandRows = 264
	// worthSharing is the number of values from which packing or a result goes to several cores.
	worthSharing = 1 << 15
	// skew keeps rows from starting in the same cache set.
	skew = 16
)

// Packed is the right factor of a product in a kernel's own layout: panels of
// a few vectors each, word by word. Its zero value is ready for [Packed.Pack].
type Packed struct {
	kernel             *Kernel
	count, depth       int
	panelWords         int
	data, scales, bias []float32
}

// scratch is the memory of one core's packing.
type scratch struct{ numbers, words Matrix }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// padded returns some of the vectors as rows of a depth that may be greater than theirs.
func (s *scratch) padded(v Vectors, first, count, depth int) Matrix {
	_, own := v.size()
	if !v.columns && own == depth {
		return v.matrix.Part(first, count, 0, depth)
	}
	rows := s.numbers.Resize(count, depth+skew).Part(0, count, 0, depth)
	v.copyRows(rows, first, count)
	for i := range count {
		clear(rows.Row(i)[own:])
	}
	return rows
}

// Pack replaces the content of p. The bias, which may be nil, has a number for
// each vector, which is added to all its products.
func (p *Packed) Pack(k *Kernel, v Vectors, bias []float32) {
	p.kernel = k
	p.count, p.depth = v.size()
	p.panelWords = k.words(p.depth)
	if k.headers != nil {
		p.panelWords += k.headers(p.panelWords)
	}
	width := roundUp(p.count, k.columns)
	p.data, p.scales, p.bias = grow(p.data, width*p.panelWords), grow(p.scales, width), grow(p.bias, width)
	clear(p.bias[copy(p.bias, bias):])
	if k.rightColumns != nil && v.inWholeLanes() {
		k.rightColumns(p, v.matrix)
		return
	}
	ranges(p.count*p.depth >= worthSharing, p.count, group, func(from, to int) {
		source, first := v, from
		if k.right != nil {
			s := scratches.Get().(*scratch)
			defer scratches.Put(s)
			rows := s.padded(v, from, to-from, roundUp(p.depth, k.depthUnit))
			words := s.words.Resize(to-from, p.panelWords+skew).Part(0, to-from, 0, p.panelWords)
			for i := range rows.Rows {
				p.scales[from+i] = k.right(words.Row(i), rows.Row(i))
			}
			source, first = words.ByRow(), 0
		} else {
			fill(p.scales[from:to], 1)
		}
		_, filled := source.size()
		for j := from; j < to; j += k.columns {
			panel := Dense(p.data[j*p.panelWords:], p.panelWords, k.columns)
			if to-j < k.columns {
				clear(panel.Data)
			}
			clear(panel.Data[filled*k.columns:])
			source.copyColumns(panel, first+j-from, min(k.columns, to-j))
		}
	})
}

// Multiplier holds the memory that products need. It serves one goroutine at a time.
type Multiplier struct {
	left   Matrix
	scales []float32
	right  Packed
}

// Product sets out[i][j] to the dot product of vector i of left and vector j of right, plus bias[j].
func (m *Multiplier) Product(k *Kernel, out Matrix, left, right Vectors, bias []float32) {
	m.right.Pack(k, right, bias)
	m.ProductPacked(out, left, &m.right)
}

// ProductPacked is [Multiplier.Product] with a right factor that was packed before.
func (m *Multiplier) ProductPacked(out Matrix, left Vectors, right *Packed) {
	m.ProductOfMapped(out, left, nil, right)
}

// ProductOfMapped is [Multiplier.ProductPacked] of what change, if it is set, makes of each row of left.
// That is never stored whole, which saves a trip through memory. It is called from several goroutines.
func (m *Multiplier) ProductOfMapped(out Matrix, left Vectors, change func(dst, row []float32), right *Packed) {
	count, depth := left.size()
	if depth != right.depth || depth == 0 || out.Rows != count || out.Columns != right.count || change != nil && left.columns {
		panic("kernel: the sizes of a product do not agree")
	}
	k := right.kernel
	m.packLeft(k, left, change)
	groups, bands := (right.count+group-1)/group, (count+bandRows-1)/bandRows
	if bands == 0 {
		return
	}
	height := roundUp((count+bands-1)/bands, k.rows)
	ranges(count*right.count*depth >= 128*worthSharing, groups*bands, 1, func(task, _ int) {
		top, first := task/groups*height, task%groups*group
		for j := first; j < min(first+group, right.count); j += k.columns {
			for i := top; i < min(top+height, count); i += k.rows {
				m.tile(out, right, i, j)
			}
		}
	})
}

func (m *Multiplier) packLeft(k *Kernel, v Vectors, change func(dst, row []float32)) {
	count, depth := v.size()
	words, height := k.words(depth), roundUp(count, k.rows)
	left := m.left.Resize(height, words+skew).Part(0, height, 0, words)
	m.scales = grow(m.scales, height)
	clear(m.left.Data[count*left.Stride:])
	if k.leftColumns != nil && v.inWholeLanes() {
		k.leftColumns(left, m.scales, v.matrix)
		return
	}
	ranges(count*depth >= worthSharing, count, group, func(from, to int) {
		if k.left == nil {
			v.copyRows(left.Part(from, to-from, 0, words), from, to-from)
			for i := from; i < to; i++ {
				if clear(left.Row(i)[depth:]); change != nil {
					change(left.Row(i)[:depth], v.matrix.Row(i))
				}
			}
			fill(m.scales[from:to], 1)
			return
		}
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		rows := s.padded(v, from, to-from, roundUp(depth, k.depthUnit))
		changed := s.words.Resize(1, rows.Columns).Data
		clear(changed)
		for i := from; i < to; i++ {
			row := rows.Row(i - from)
			if change != nil {
				change(changed[:depth], row[:depth])
				row = changed
			}
			m.scales[i] = k.left(left.Row(i), row)
		}
	})
}

// tile computes the results from row i and column j. A tile that would pass the edge goes through a spare one.
func (m *Multiplier) tile(out Matrix, right *Packed, i, j int) {
	k := right.kernel
	run := func(to *float32, stride int) {
		k.tile(&m.left.Data[i*m.left.Stride], m.left.Stride, &right.data[j*right.panelWords], m.left.Stride-skew,
			to, stride, &m.scales[i], &right.scales[j], &right.bias[j])
	}
	if i+k.rows <= out.Rows && j+k.columns <= out.Columns {
		run(&out.Data[i*out.Stride+j], out.Stride)
		return
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	spare := s.words.Resize(k.rows, k.columns)
	run(&spare.Data[0], spare.Stride)
	for row := i; row < min(i+k.rows, out.Rows); row++ {
		copy(out.Row(row)[j:], spare.Row(row-i))
	}
}

func fill(x []float32, value float32) {
	for i := range x {
		x[i] = value
	}
}
