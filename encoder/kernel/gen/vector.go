package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// at gives the current eight numbers of a slice parameter.
type at func(name string) Mem

// sweep runs body over slices whose length, that of the first, is a multiple
// of eight. It takes up to `together` vectors a turn, and numbers them for body.
func sweep(together int, names []string, body func(at at, slot int)) {
	bases, left, i := map[string]reg.Register{}, length(names[0]), GP64()
	for _, name := range names {
		bases[name] = base(name)
	}
	XORQ(i, i)
	loop := func(name string, vectors int) {
		Label(name)
		CMPQ(left, U8(8*vectors))
		JL(LabelRef(name + "Done"))
		for slot := range vectors {
			body(func(name string) Mem { return Mem{Base: bases[name], Index: i, Scale: 4, Disp: 32 * slot} }, slot)
		}
		ADDQ(U8(8*vectors), i)
		SUBQ(U8(8*vectors), left)
		JMP(LabelRef(name))
		Label(name + "Done")
	}
	if together > 1 {
		loop("many", together)
	}
	loop("one", 1)
}

func function(name, signature string) {
	TEXT(name+"AVX2", NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func arithmetic() {
	for _, f := range []struct {
		name string
		op   func(...Op)
	}{{"add", VADDPS}, {"multiply", VMULPS}} {
		function(f.name, "(dst, x []float32)")
		sweep(4, []string{"dst", "x"}, func(at at, _ int) { VMOVUPS(apply(f.op, at("x"), load(at("dst"))), at("dst")) })
		leave()
	}

	function("affine", "(dst, x, scale, shift []float32)")
	sweep(4, []string{"dst", "x", "scale", "shift"}, func(at at, _ int) {
		v := load(at("x"))
		VFMADD213PS(at("shift"), load(at("scale")), v)
		VMOVUPS(v, at("dst"))
	})
	leave()

	function("combine", "(dst, x, y []float32, a, b, c float32)")
	a, b, c := spread("a"), spread("b"), spread("c")
	sweep(4, []string{"dst", "x", "y"}, func(at at, _ int) {
		v := load(at("x"))
		VFMADD213PS(c, a, v)
		VFMADD231PS(at("y"), b, v)
		VMOVUPS(v, at("dst"))
	})
	leave()
}

// fold combines all lanes of the vectors with op, and returns that from the function.
func fold(op func(...Op), vectors ...reg.VecVirtual) {
	v, other := vectors[0], XMM()
	for _, next := range vectors[1:] {
		op(next, v, v)
	}
	VEXTRACTF128(U8(1), v, other)
	op(other, v.AsX(), v.AsX())
	for _, order := range []U8{0b01001110, 0b10110001} {
		VPERMILPS(order, v.AsX(), other)
		op(other, v.AsX(), v.AsX())
	}
	VZEROUPPER()
	Store(v.AsX(), ReturnIndex(0))
	RET()
}

const magnitude = 0x7fffffff

func reductions() {
	reduce := func(start float32, op func(...Op), names []string, step func(at at, total reg.VecVirtual)) {
		totals := make([]reg.VecVirtual, 4)
		for i := range totals {
			totals[i] = load(number(start))
		}
		sweep(len(totals), names, func(at at, slot int) { step(at, totals[slot]) })
		fold(op, totals...)
	}
	x := []string{"x"}
	function("dot", "(x, y []float32) float32")
	reduce(0, VADDPS, []string{"x", "y"}, func(at at, total reg.VecVirtual) { VFMADD231PS(at("y"), load(at("x")), total) })
	function("sum", "(x []float32) float32")
	reduce(0, VADDPS, x, func(at at, total reg.VecVirtual) { VADDPS(at("x"), total, total) })
	function("greatest", "(x []float32) float32")
	reduce(-math.MaxFloat32, VMAXPS, x, func(at at, total reg.VecVirtual) { VMAXPS(at("x"), total, total) })
	function("peak", "(x []float32) float32")
	mask := load(bits(magnitude))
	reduce(0, VMAXPS, x, func(at at, total reg.VecVirtual) { VMAXPS(apply(VANDPS, at("x"), mask), total, total) })
}

// polynomial takes its coefficients from the highest power down.
func polynomial(x reg.VecVirtual, coefficients ...float32) reg.VecVirtual {
	p := load(number(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(number(c), x, p)
	}
	return p
}

// exponential is for x ≤ 0, which it overwrites. It stops at e^-40, so that
// later products never become subnormal, which is slow.
func exponential(x reg.VecVirtual) reg.VecVirtual {
	const rounder = 3 << 22 // adding it leaves the nearest integer in the low bits
	VMAXPS(number(-40), x, x)
	shifted := load(number(rounder))
	VFMADD231PS(number(math.Log2E), x, shifted)
	VFNMADD231PS(number(math.Ln2), apply(VSUBPS, number(rounder), shifted), x)
	p := polynomial(x, 1./720, 1./120, 1./24, 1./6, 1./2, 1, 1)
	VPSLLD(U8(23), shifted, shifted)
	VPADDD(shifted, p, p)
	return p
}

// normal returns the normal distribution function, by formula 26.2.17 of
// Abramowitz and Stegun, and e^(-x²/2).
func normal(x reg.VecVirtual) (below, bell reg.VecVirtual) {
	const density = 0.3989422804014327
	bell = exponential(apply(VMULPS, x, apply(VMULPS, number(-0.5), x)))
	t := apply(VDIVPS, polynomial(apply(VANDPS, bits(magnitude), x), 0.2316419, 1), load(number(1)))
	tail := polynomial(t, 1.330274429*density, -1.821255978*density, 1.781477937*density, -0.356563782*density, 0.319381530*density)
	VMULPS(apply(VMULPS, t, bell), tail, tail)
	below = apply(VSUBPS, tail, load(number(1)))
	VBLENDVPS(x, tail, below, below)
	return below, bell
}

func activations() {
	function("exponentials", "(x []float32, scale, shift float32) float32")
	scale, shift, total := spread("scale"), spread("shift"), zero()
	sweep(1, []string{"x"}, func(at at, _ int) {
		e := exponential(apply(VMULPS, scale, apply(VADDPS, at("x"), shift)))
		VMOVUPS(e, at("x"))
		VADDPS(e, total, total)
	})
	fold(VADDPS, total)

	function("gelu", "(dst, x []float32)")
	sweep(1, []string{"dst", "x"}, func(at at, _ int) {
		x := load(at("x"))
		below, _ := normal(x)
		VMOVUPS(apply(VMULPS, x, below), at("dst"))
	})
	leave()

	// An odd polynomial, fitted to the normal distribution function, that reaches 0 and 1 at its bounds.
	function("roughGELU", "(dst, x []float32)")
	const bound = 3.75
	sweep(4, []string{"dst", "x"}, func(at at, _ int) {
		x := apply(VMAXPS, at("x"), load(number(-bound))) // in this order, NaN stays
		within := apply(VMINPS, number(bound), x)
		below := polynomial(apply(VMULPS, within, within), -4.66905682e-07, 2.60123227e-05, -0.000605268382, 0.00777240557, -0.0623843408, 0.396303926)
		VFMADD213PS(number(0.5), within, below)
		VMOVUPS(apply(VMULPS, x, below), at("dst"))
	})
	leave()

	function("geluSlope", "(dst, x, slope []float32)")
	sweep(1, []string{"dst", "x", "slope"}, func(at at, _ int) {
		x := load(at("x"))
		below, bell := normal(x)
		VMOVUPS(apply(VMULPS, x, below), at("dst"))
		VFMADD231PS(apply(VMULPS, number(float32(1/math.Sqrt(2*math.Pi))), x), bell, below)
		VMOVUPS(below, at("slope"))
	})
	leave()
}

func adam() {
	function("adam", "(w, g, m, v []float32, clip, beta1, beta2, rate, epsilon, keep float32)")
	clip, beta1, beta2 := spread("clip"), spread("beta1"), spread("beta2")
	rate, epsilon, keep := spread("rate"), spread("epsilon"), spread("keep")
	sweep(1, []string{"w", "g", "m", "v"}, func(at at, _ int) {
		average := func(name string, beta, latest reg.VecVirtual) reg.VecVirtual {
			mean := apply(VSUBPS, latest, load(at(name)))
			VFMADD213PS(latest, beta, mean)
			VMOVUPS(mean, at(name))
			return mean
		}
		g := apply(VMULPS, at("g"), clip)
		square := load(number(1e-30))
		VFMADD231PS(g, g, square)
		m, v := average("m", beta1, g), average("v", beta2, square)
		VSQRTPS(v, v)
		w := apply(VMULPS, at("w"), keep)
		VFNMADD231PS(rate, apply(VDIVPS, apply(VADDPS, epsilon, v), m), w)
		VMOVUPS(w, at("w"))
	})
	leave()
}

func dropout() {
	function("dropout", "(x []float32, key uint32, threshold int32, scale float32)")
	counter := apply(VPADDD, table([8]uint32{0, 1, 2, 3, 4, 5, 6, 7}), spread("key"))
	threshold, scale := spread("threshold"), spread("scale")
	sweep(1, []string{"x"}, func(at at, _ int) {
		h := counter
		for _, round := range [][2]uint32{{16, 0x7feb352d}, {15, 0x846ca68b}} {
			h = apply(VPMULLD, bits(round[1]), apply(VXORPS, h, apply(VPSRLD, U8(round[0]), h)))
		}
		VPCMPGTD(threshold, h, h)
		VMOVUPS(apply(VANDPS, h, apply(VMULPS, at("x"), scale)), at("x"))
		VPADDD(bits(8), counter, counter)
	})
	leave()
}
