package kernel

import (
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func native() []*Kernel {
	if !hasAVX2() {
		return nil
	}
	kernels := []*Kernel{
		{Name: "avx2-fp32", rows: 6, columns: 16, depthUnit: 4, tile: tileFloat32AVX2},
		{Name: "avx2-int16", Precision: Bits16, rows: 6, columns: 16, depthUnit: 16, tile: tileInt16AVX2, left: encodeInt16, right: encodeInt16},
		{
			Name: "avx2-int8", Precision: Bits8, rows: 6, columns: 16, depthUnit: 4 * blockWords, tile: tileInt8AVX2,
			left: encodeNarrowLeft, right: encodeNarrowRight, headers: func(words int) int { return words / blockWords },
			leftColumns: narrowLeft.packLeft, rightColumns: narrowRight.packRight,
		},
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return kernels
	}
	add := func(present bool, k Kernel) {
		if k.rows, k.columns = 12, 32; present {
			kernels = append(kernels, &k)
		}
	}
	add(true, Kernel{Name: "avx512-fp32", depthUnit: 4, tile: tileFloat32AVX512})
	bf16 := Kernel{Name: "avx512-bf16", Precision: Bits16, depthUnit: 16, tile: tileBFloat16AVX512, left: encodeBFloat16, right: encodeBFloat16}
	// Processors with AMX multiply bfloat16 vectors no faster than float32 ones, so int16 is better there.
	add(cpu.X86.HasAVX512BF16 && cpu.X86.HasAMXTile, bf16)
	add(cpu.X86.HasAVX512VNNI, Kernel{Name: "avx512-int16", Precision: Bits16, depthUnit: 16, tile: tileInt16AVX512, left: encodeInt16, right: encodeInt16})
	add(cpu.X86.HasAVX512BF16 && !cpu.X86.HasAMXTile, bf16)
	add(cpu.X86.HasAVX512VNNI, wideInt8())
	return kernels
}

func wideInt8() Kernel {
	return Kernel{
		Name: "avx512-int8", Precision: Bits8, depthUnit: 32, tile: tileInt8AVX512,
		left: encodeUint8, right: encodeInt8, headers: func(int) int { return 1 },
		leftColumns: wideLeft.packLeft, rightColumns: wideRight.packRight,
	}
}

func nativeVectors() *vectorSet {
	if !hasAVX2() {
		return nil
	}
	return &vectorSet{
		add: addAVX2, multiply: multiplyAVX2, affine: affineAVX2, combine: combineAVX2,
		dot: dotAVX2, sum: sumAVX2, greatest: greatestAVX2, exponentials: exponentialsAVX2,
		gelu: geluAVX2, roughGELU: roughGELUAVX2, geluSlope: geluSlopeAVX2, adam: adamAVX2, dropout: dropoutAVX2, transpose: transposeAVX2,
	}
}

// leastUnit keeps the scale of a vector of zeros finite.
const leastUnit = 1e-18

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func encodeBFloat16(dst, x []float32) float32 {
	toBFloat16AVX2(dst, x, 1)
	return 1
}

// encodeInt16 gives a vector a length of under √2³¹. By the Cauchy-Schwarz
// inequality, no product of two such vectors overflows its 32-bit sum.
func encodeInt16(dst, x []float32) float32 {
	const length = 46_000 // with room for rounding
	unit := max(root(dotAVX2(x, x))/length, peakAVX2(x)/math.MaxInt16, leastUnit)
	toInt16AVX2(dst, x, 1/unit)
	return unit
}

// The processor multiplies unsigned bytes by signed ones, so the left factor
// carries an offset. A header in the right factor starts each sum at minus what the offset adds.
const offset = 128

func encodeUint8(dst, x []float32) float32 {
	unit := max(peakAVX2(x)/math.MaxInt8, leastUnit)
	toUint8AVX2(dst, x, 1/unit)
	return unit
}

func encodeInt8(dst, x []float32) float32 {
	unit := max(peakAVX2(x)/math.MaxInt8, leastUnit)
	toInt8AVX2(dst[1:], x, 1/unit)
	total := int32(0)
	for block := range slices.Chunk(dst[1:], blockWords) {
		low, high := pairSums(block)
		total += low + high
	}
	setWideHeader(&dst[0], total)
	return unit
}

func setWideHeader(header *float32, sum int32) { *(*int32)(unsafe.Pointer(header)) = -offset * sum }

func setNarrowHeader(header *float32, low, high int32) {
	*(*[2]int16)(unsafe.Pointer(header)) = [2]int16{int16(-offset * low), int16(-offset * high)}
}

// AVX2 is twice as fast if it adds up products of bytes in 16 bits, which it
// does for a block of words at a time. The 64 numbers that meet in such a sum
// get lengths whose product, with 4 each for rounding, is under 2¹⁵.
const (
	blockWords        = 32
	narrowLeftLength  = 184
	narrowRightLength = 170
	// narrowRightPeak keeps the sum of two products, offset included, from saturating.
	narrowRightPeak = 64
)

func encodeNarrowLeft(dst, x []float32) float32 {
	unit := max(root(laneSquaresAVX2(x))/narrowLeftLength, peakAVX2(x)/math.MaxInt8, leastUnit)
	toUint8AVX2(dst, x, 1/unit)
	return unit
}

func encodeNarrowRight(dst, x []float32) float32 {
	unit := max(root(laneSquaresAVX2(x))/narrowRightLength, peakAVX2(x)/narrowRightPeak, leastUnit)
	for ; len(x) > 0; dst, x = dst[1+blockWords:], x[4*blockWords:] {
		block := dst[1 : 1+blockWords]
		toInt8AVX2(block, x, 1/unit)
		low, high := pairSums(block)
		setNarrowHeader(&dst[0], low, high)
	}
	return unit
}

// pairSums adds up the first two signed bytes of each word of a block, and the last two.
func pairSums(words []float32) (low, high int32) {
	both := math.Float32bits(pairSumsAVX2(words))
	return int32(int16(both)), int32(both) >> 16
}
