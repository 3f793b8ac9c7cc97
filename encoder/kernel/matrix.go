package kernel

// Matrix is a view of numbers stored row by row.
type Matrix struct {
	Data                  []float32
	Rows, Columns, Stride int
}

// Dense views data as a matrix without gaps between its rows.
func Dense(data []float32, rows, columns int) Matrix {
	return Matrix{data[:rows*columns], rows, columns, columns}
}

// Resize makes m a dense matrix with any content, in its old memory if that is enough.
func (m *Matrix) Resize(rows, columns int) Matrix {
	*m = Dense(grow(m.Data, rows*columns), rows, columns)
	return *m
}

// Row returns a row, which shares the matrix's memory.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Columns] }

// Part views a rectangle of the matrix.
func (m Matrix) Part(row, rows, column, columns int) Matrix {
	return Matrix{m.Data[row*m.Stride+column:], rows, columns, m.Stride}
}

// Vectors is a factor of a product: the rows of a matrix, or its columns.
type Vectors struct {
	matrix  Matrix
	columns bool
}

// ByRow takes the rows as vectors.
func (m Matrix) ByRow() Vectors { return Vectors{m, false} }

// ByColumn takes the columns as vectors.
func (m Matrix) ByColumn() Vectors { return Vectors{m, true} }

func (v Vectors) size() (count, depth int) {
	if v.columns {
		return v.matrix.Columns, v.matrix.Rows
	}
	return v.matrix.Rows, v.matrix.Columns
}

func (v Vectors) inWholeLanes() bool { return v.columns && v.matrix.Columns%lanes == 0 }

// copyRows writes some of the vectors as the rows of dst.
func (v Vectors) copyRows(dst Matrix, first, count int) {
	if v.columns {
		transpose(dst, v.matrix.Part(0, v.matrix.Rows, first, count))
		return
	}
	for i := range count {
		copy(dst.Row(i), v.matrix.Row(first+i))
	}
}

// copyColumns writes some of the vectors as the columns of dst.
func (v Vectors) copyColumns(dst Matrix, first, count int) {
	if !v.columns {
		transpose(dst, v.matrix.Part(first, count, 0, v.matrix.Columns))
		return
	}
	for i := range v.matrix.Rows {
		copy(dst.Row(i), v.matrix.Row(i)[first:first+count])
	}
}

func transpose(dst, src Matrix) {
	rows, columns := head(src.Rows), head(src.Columns)
	for i := 0; i < rows && columns > 0; i += lanes {
		simd.transpose(&dst.Data[i], dst.Stride, &src.Data[i*src.Stride], src.Stride, columns)
	}
	for i := range src.Rows {
		j := 0
		if i < rows {
			j = columns
		}
		for ; j < src.Columns; j++ {
			dst.Data[j*dst.Stride+i] = src.Data[i*src.Stride+j]
		}
	}
}

// grow leaves some room, so that sizes which creep up do not allocate every time.
func grow(s []float32, n int) []float32 {
	switch {
	case n <= cap(s):
		return s[:n]
	case s == nil:
		return Make(n)
	}
	return Make(n + n/8)[:n]
}

// Make returns n zeros, in memory that suits a large matrix.
func Make(n int) []float32 {
	x := make([]float32, n)
	preferHugePages(x)
	return x
}
