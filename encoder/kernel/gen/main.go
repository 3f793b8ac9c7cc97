// Command gen writes the x86 assembly of package kernel. It is a module of its
// own, so that avo is no dependency of Casebook.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	for _, t := range tiles {
		t.emit()
	}
	arithmetic()
	reductions()
	activations()
	adam()
	dropout()
	conversions()
	laneSquares()
	columns()
	transpose()
	Generate()
}

var constants = map[[8]uint32]Mem{}

// table is a read-only vector of eight words.
func table(words [8]uint32) Mem {
	if _, made := constants[words]; !made {
		constants[words] = GLOBL(fmt.Sprintf("constant%d", len(constants)), RODATA|NOPTR)
		for i := 0; i < 8; i += 2 {
			DATA(4*i, U64(uint64(words[i+1])<<32|uint64(words[i])))
		}
	}
	return constants[words]
}

func bits(w uint32) Mem    { return table([8]uint32{w, w, w, w, w, w, w, w}) }
func number(f float32) Mem { return bits(math.Float32bits(f)) }

func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }
func whole(name string) reg.Register  { return Load(Param(name), GP64()) }

// spread fills a vector with a 32-bit parameter.
func spread(name string) reg.VecVirtual {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := YMM()
	VBROADCASTSS(parameter.Addr, v)
	return v
}

func load(from Op) reg.VecVirtual {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

func zero() reg.VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

// apply returns op(a, b) in a new register, with the operands in the assembler's order.
func apply(op func(...Op), a, b Op) reg.VecVirtual {
	v := YMM()
	op(a, b, v)
	return v
}

func leave() {
	VZEROUPPER()
	RET()
}
