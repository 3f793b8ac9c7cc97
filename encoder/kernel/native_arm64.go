package kernel

//go:noescape
func tileFloat32NEON(left *float32, leftStride int, panel *float32, words int, out *float32, outStride int, rowScale, columnScale, bias *float32)

func native() []*Kernel {
	return []*Kernel{{Name: "neon-fp32", rows: 6, columns: 16, depthUnit: 1, tile: tileFloat32NEON}}
}

func nativeVectors() *vectorSet { return nil }
