package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile multiplies a few rows by a panel that is two vectors wide. All number
// formats share it, since each packs its numbers into 32-bit words.
type tile struct {
	name    string
	wide    bool // AVX-512
	integer bool
	// header means that the panel gives the sums their starting values.
	header bool
	// narrow sums are 16 bits wide, and are moved to 32 bits after each block.
	narrow bool
	// fused multiplies and adds in one instruction. Without it, multiply and add take two.
	fused         func(a, b, sum reg.VecPhysical)
	multiply, add func(...Op)
}

const (
	unroll     = 4
	blockWords = 32
)

var tiles = []tile{
	{name: "Float32AVX2", fused: fma},
	{name: "Int16AVX2", integer: true, multiply: VPMADDWD, add: VPADDD},
	{name: "Int8AVX2", integer: true, header: true, narrow: true, multiply: VPMADDUBSW, add: VPADDW},
	{name: "Float32AVX512", wide: true, fused: fma},
	{name: "BFloat16AVX512", wide: true, fused: vdpbf16ps},
	{name: "Int16AVX512", wide: true, integer: true, fused: func(a, b, sum reg.VecPhysical) { VPDPWSSD(b, a, sum) }},
	{name: "Int8AVX512", wide: true, integer: true, header: true, fused: func(a, b, sum reg.VecPhysical) { VPDPBUSD(b, a, sum) }},
}

func fma(a, b, sum reg.VecPhysical) { VFMADD231PS(b, a, sum) }

// vdpbf16ps spells out EVEX.512.F3.0F38.W0 52 /r, which Go's assembler lacks.
func vdpbf16ps(a, b, sum reg.VecPhysical) {
	r, v, m := uint32(sum.PhysicalIndex()), uint32(a.PhysicalIndex()), uint32(b.PhysicalIndex())
	p0 := (^r>>3&1)<<7 | (^m>>4&1)<<6 | (^m>>3&1)<<5 | (^r>>4&1)<<4 | 0b10
	p1 := (^v&15)<<3 | 0b110
	p2 := 0x40 | (^v>>4&1)<<3
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(0x62 | p0<<8 | p1<<16 | p2<<24)}})
	Instruction(&ir.Instruction{Opcode: "WORD", Operands: []Op{U16(0x52 | (0xc0|r&7<<3|m&7)<<8)}})
}

func (t tile) emit() {
	TEXT("tile"+t.name, 0, "func(left *float32, leftStride int, panel *float32, words int, out *float32, outStride int, rowScale, columnScale, bias *float32)")
	Pragma("noescape")
	rows, bytes, size := 6, 32, reg.S256
	if t.wide {
		rows, bytes, size = 12, 64, reg.S512
	}
	vector := func(i int) reg.VecPhysical {
		return reg.Vector.Lookup(reg.Index(i), size).(reg.VecPhysical)
	}
	sum := func(row, half int) reg.VecPhysical { return vector(2*row + half) }
	b, a, spare := [2]reg.VecPhysical{vector(2 * rows), vector(2*rows + 1)}, vector(2*rows+2), vector(2*rows+3)
	eachSum := func(do func(row, half int)) {
		for i := range 2 * rows {
			do(i/2, i%2)
		}
	}

	out, outStride := whole("out"), whole("outStride")
	SHLQ(U8(2), outStride)
	for range rows {
		PREFETCHT0(Mem{Base: out})
		PREFETCHT0(Mem{Base: out, Disp: 2*bytes - 1})
		ADDQ(outStride, out)
	}
	stride, panel, words := whole("leftStride"), whole("panel"), whole("words")
	SHLQ(U8(2), stride)
	triples := []reg.Register{whole("left")}
	for i := 1; i < rows/3; i++ {
		next := GP64()
		LEAQ(Mem{Base: triples[i-1], Index: stride, Scale: 2}, next)
		ADDQ(stride, next)
		triples = append(triples, next)
	}
	var total func(row, half int) Mem
	if t.narrow {
		local := AllocLocal(2 * rows * bytes)
		total = func(row, half int) Mem { return local.Offset((2*row + half) * bytes) }
		VXORPS(spare, spare, spare)
		eachSum(func(row, half int) { VMOVUPS(spare, total(row, half)) })
		Label("block")
	}
	eachSum(func(row, half int) {
		if s := sum(row, half); t.header {
			VMOVUPS(Mem{Base: panel, Disp: half * bytes}, s)
		} else {
			VXORPS(s, s, s)
		}
	})
	if t.header {
		ADDQ(U32(2*bytes), panel)
	}

	Label("step")
	for step := range unroll {
		for half := range b {
			VMOVUPS(Mem{Base: panel, Disp: (2*step + half) * bytes}, b[half])
		}
		for row := range rows {
			word := Mem{Base: triples[row/3], Disp: 4 * step}
			if row%3 > 0 {
				word.Index, word.Scale = stride, uint8(row%3)
			}
			VBROADCASTSS(word, a)
			if t.fused != nil {
				t.fused(a, b[0], sum(row, 0))
				t.fused(a, b[1], sum(row, 1))
				continue
			}
			// Two products and then two sums spread over the pipes better than taking turns.
			t.multiply(b[0], a, spare)
			t.multiply(b[1], a, a)
			t.add(spare, sum(row, 0), sum(row, 0))
			t.add(a, sum(row, 1), sum(row, 1))
		}
	}
	ADDQ(U32(2*unroll*bytes), panel)
	for _, triple := range triples {
		ADDQ(U8(4*unroll), triple)
	}
	SUBQ(U8(unroll), words)
	if t.narrow {
		TESTQ(U32(blockWords-1), words)
	}
	JNZ(LabelRef("step"))

	if t.narrow {
		VMOVUPS(bits(0x00010001), spare)
		eachSum(func(row, half int) {
			s := sum(row, half)
			VPMADDWD(spare, s, s)
			VPADDD(total(row, half), s, s)
			VMOVUPS(s, total(row, half))
		})
		TESTQ(words, words)
		JNZ(LabelRef("block"))
	}

	Comment(fmt.Sprintf("Scale the %d rows, add the bias and store.", rows))
	out = whole("out")
	rowScale, columnScale, bias := whole("rowScale"), whole("columnScale"), whole("bias")
	for half := range b {
		VMOVUPS(Mem{Base: columnScale, Disp: half * bytes}, b[half])
	}
	for row := range rows {
		VBROADCASTSS(Mem{Base: rowScale, Disp: 4 * row}, a)
		for half := range b {
			s := sum(row, half)
			if t.integer {
				VCVTDQ2PS(s, s)
			}
			VMULPS(a, s, s)
			VFMADD213PS(Mem{Base: bias, Disp: half * bytes}, b[half], s)
			VMOVUPS(s, Mem{Base: out, Disp: half * bytes})
		}
		ADDQ(outStride, out)
	}
	leave()
}
