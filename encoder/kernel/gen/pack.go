package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// conversions pack two or four numbers of x, times scale, into each word of dst.
func conversions() {
	convert := func(name string, perWord int, round func(v reg.VecVirtual), join func(v []reg.VecVirtual) reg.VecVirtual) {
		function(name, "(dst, x []float32, scale float32)")
		x, scale := base("x"), spread("scale")
		sweep(1, []string{"dst"}, func(at at, _ int) {
			parts := make([]reg.VecVirtual, perWord)
			for i := range parts {
				parts[i] = apply(VMULPS, Mem{Base: x, Disp: 32 * i}, scale)
				round(parts[i])
			}
			VMOVUPS(join(parts), at("dst"))
			ADDQ(U32(32*perWord), x)
		})
		leave()
	}
	toInteger := func(v reg.VecVirtual) { VCVTPS2DQ(v, v) }
	halves := func(v []reg.VecVirtual) reg.VecVirtual {
		return apply(VPERMQ, U8(0b11011000), apply(VPACKSSDW, v[1], v[0]))
	}
	bytes := func(v []reg.VecVirtual) reg.VecVirtual {
		packed := apply(VPACKSSWB, apply(VPACKSSDW, v[3], v[2]), apply(VPACKSSDW, v[1], v[0]))
		return apply(VPERMD, packed, load(table([8]uint32{0, 4, 1, 5, 2, 6, 3, 7})))
	}
	convert("toInt16", 2, toInteger, halves)
	convert("toBFloat16", 2, func(v reg.VecVirtual) {
		VPADDD(bits(0x8000), v, v)
		VPSRAD(U8(16), v, v)
	}, halves)
	convert("toInt8", 4, toInteger, bytes)
	convert("toUint8", 4, toInteger, func(v []reg.VecVirtual) reg.VecVirtual { return apply(VXORPS, bits(0x80808080), bytes(v)) })
}

// laneSquares finds the greatest sum of squares among the sets of numbers that
// meet in one 16-bit sum: alternate pairs within a block.
func laneSquares() {
	function("laneSquares", "(x []float32) float32")
	x, left, greatest := base("x"), length("x"), zero()
	Label("block")
	sums := []reg.VecVirtual{zero(), zero(), zero(), zero()}
	for i := range 4 * blockWords / 8 {
		v := load(Mem{Base: x, Disp: 32 * i})
		VFMADD231PS(v, v, sums[i%4])
	}
	sum, swapped := apply(VADDPS, apply(VADDPS, sums[0], sums[1]), apply(VADDPS, sums[2], sums[3])), YMM()
	VPERM2F128(U8(1), sum, sum, swapped)
	VADDPS(swapped, sum, sum)
	VHADDPS(sum, sum, sum)
	VMAXPS(sum, greatest, greatest)
	ADDQ(U32(16*blockWords), x)
	SUBQ(U32(4*blockWords), left)
	JG(LabelRef("block"))
	fold(VMAXPS, greatest)
}

// columns work down a matrix, four rows at a time.
func columns() {
	rows := []string{"a", "b", "c", "d"}
	function("measureColumns", "(a, b, c, d, peaks, low, high []float32)")
	mask := load(bits(magnitude))
	sweep(1, append(rows, "peaks", "low", "high"), func(at at, _ int) {
		peak := load(at("peaks"))
		for pair, name := range []string{"low", "high"} {
			squares := load(at(name))
			for _, row := range rows[2*pair:][:2] {
				v := apply(VANDPS, at(row), mask)
				VMAXPS(v, peak, peak)
				VFMADD231PS(v, v, squares)
			}
			VMOVUPS(squares, at(name))
		}
		VMOVUPS(peak, at("peaks"))
	})
	leave()

	function("columnsToBytes", "(a, b, c, d, scales, dst, sums []float32, flip uint32)")
	flip, ones := spread("flip"), load(bits(0x01010101))
	byColumn := load(table([8]uint32{0x0c080400, 0x0d090501, 0x0e0a0602, 0x0f0b0703, 0x0c080400, 0x0d090501, 0x0e0a0602, 0x0f0b0703}))
	sweep(1, append(rows, "scales", "dst", "sums"), func(at at, _ int) {
		scales := load(at("scales"))
		var v [4]reg.VecVirtual
		for i, row := range rows {
			v[i] = apply(VMULPS, at(row), scales)
			VCVTPS2DQ(v[i], v[i])
		}
		words := apply(VPSHUFB, byColumn, apply(VPACKSSWB, apply(VPACKSSDW, v[3], v[2]), apply(VPACKSSDW, v[1], v[0])))
		VMOVUPS(apply(VPADDW, at("sums"), apply(VPMADDUBSW, words, ones)), at("sums"))
		VMOVUPS(apply(VXORPS, flip, words), at("dst"))
	})
	leave()

	function("pairSums", "(words []float32) float32")
	ones, total := load(bits(0x01010101)), zero()
	sweep(1, []string{"words"}, func(at at, _ int) { VPADDW(apply(VPMADDUBSW, at("words"), ones), total, total) })
	fold(VPADDW, total)
}

// transpose turns eight rows of a multiple of eight columns.
func transpose() {
	function("transpose", "(dst *float32, dstStride int, src *float32, srcStride, columns int)")
	dst, dstStride, src, srcStride, columns := whole("dst"), whole("dstStride"), whole("src"), whole("srcStride"), whole("columns")
	SHLQ(U8(2), dstStride)
	SHLQ(U8(2), srcStride)
	Label("block")
	var rows, pairs, fours [8]reg.VecVirtual
	row := GP64()
	MOVQ(src, row)
	for i := range rows {
		rows[i] = load(Mem{Base: row})
		PREFETCHT0(Mem{Base: row, Index: srcStride, Scale: 8})
		ADDQ(srcStride, row)
	}
	for i := 0; i < 8; i += 2 {
		pairs[i], pairs[i+1] = apply(VUNPCKLPS, rows[i+1], rows[i]), apply(VUNPCKHPS, rows[i+1], rows[i])
	}
	for i, first := range []int{0, 1, 4, 5} {
		fours[2*i], fours[2*i+1] = apply(VUNPCKLPD, pairs[first+2], pairs[first]), apply(VUNPCKHPD, pairs[first+2], pairs[first])
	}
	for i := range 8 {
		column := YMM()
		VPERM2F128([]U8{0x20, 0x31}[i/4], fours[4+i%4], fours[i%4], column)
		VMOVUPS(column, Mem{Base: dst})
		ADDQ(dstStride, dst)
	}
	ADDQ(U8(32), src)
	SUBQ(U8(8), columns)
	JG(LabelRef("block"))
	leave()
}
