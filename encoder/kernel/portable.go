package kernel

import "unsafe"

// tilePortable computes 2 × 4 results, whose sums fit the registers of any processor.
func tilePortable(left *float32, leftStride int, panel *float32, words int, out *float32, outStride int, _, _, bias *float32) {
	rows, columns := unsafe.Slice(left, leftStride+words), unsafe.Slice((*[4]float32)(unsafe.Pointer(panel)), words)
	upper, lower := rows[:words], rows[leftStride:][:words]
	var u0, u1, u2, u3, l0, l1, l2, l3 float32
	for i := range columns {
		u, l, c := upper[i], lower[i], &columns[i]
		u0, u1, u2, u3 = u0+u*c[0], u1+u*c[1], u2+u*c[2], u3+u*c[3]
		l0, l1, l2, l3 = l0+l*c[0], l1+l*c[1], l2+l*c[2], l3+l*c[3]
	}
	results, b := unsafe.Slice(out, outStride+4), unsafe.Slice(bias, 4)
	*(*[4]float32)(results) = [4]float32{u0 + b[0], u1 + b[1], u2 + b[2], u3 + b[3]}
	*(*[4]float32)(results[outStride:]) = [4]float32{l0 + b[0], l1 + b[1], l2 + b[2], l3 + b[3]}
}
